"""One request to a provider, as a step."""

import time
from collections import deque
from contextlib import suppress
from dataclasses import replace
from importlib import import_module

import httpx2

from toolstep.clients.request import exact_request
from toolstep.clients.transport import OPENAI_ACCOUNT, Tap, route_to
from toolstep.core.branch import Branch
from toolstep.core.config import Endpoint
from toolstep.core.delta import Delta
from toolstep.core.json import Json, as_list, as_object, as_text, dumps, loads, parsed
from toolstep.core.outcome import outcome_of
from toolstep.core.profiles import DEEPSEEK, PROFILES, Profile
from toolstep.core.redact import looks_random, redact
from toolstep.core.setup import Setup
from toolstep.core.steps import Capture, Exchange, Failure, MessageStep
from toolstep.core.text import ToolstepError
from toolstep.core.variables import variable
from toolstep.core.wire import WIRES
from toolstep.store.redaction import redact_step

_HEADERS = {
    "accept": "application/json",
    "content-type": "application/json",
    "user-agent": "toolstep",
}

# A page previews the same request on every rerun, and LangChain is slow to build one.
_previews: deque[tuple[Setup, list[MessageStep], str]] = deque(maxlen=8)


def send(branch: Branch, tap: Tap, body: str | None = None) -> Exchange | Failure:
    """Send the branch's next request, or `body` in its place."""
    branch.setup.check_client()
    if branch.setup.client != "exact":
        import_module("toolstep.clients.drivers")  # A slow import, so do it before timing.
    started, clock = time.time(), time.perf_counter()
    langchain, crash = None, None
    try:
        langchain = _drive(branch, tap, body)
    except Exception as error:  # The tap holds what really happened, whatever was raised.
        crash = error
    if isinstance(tap.error, ToolstepError):
        raise tap.error
    step = outcome_at(tap)
    if crash and not tap.error and (isinstance(step, Exchange) or not tap.url):
        step = Failure(cause="client_crashed", detail=_describe(crash), capture=step.capture)
    elif isinstance(step, Exchange) and not step.fresh_ids and _can_be_saved(langchain):
        step = replace(step, langchain=langchain)
    if (key := tap.endpoint.key) and not looks_random(key):  # The store may not know of this one.
        step = redact_step(step, [key])
    return replace(step, started=started, seconds=time.perf_counter() - clock)


def outcome_at(tap: Tap) -> Exchange | Failure:
    """Return the reply or the failure that a tap saw."""
    capture = Capture(
        url=tap.url,
        request=Delta.whole(tap.request.decode()),
        status=tap.status,
        headers=tap.headers,
        response=tap.reader.body.decode(errors="replace"),
    )
    step = outcome_of(capture, tap.reader.finish(), tap.wire, with_key=bool(tap.endpoint.key))
    if tap.error and isinstance(step, Failure) and tap.status in {0, 200}:
        return _network_failure(tap.error, capture)
    return step


def preview(branch: Branch) -> str:
    """The body that the client would send next, or "" if it cannot. Nothing leaves the process."""
    if branch.setup.client == "exact":
        return dumps(exact_request(branch))
    for setup, messages, body in list(_previews):
        if messages == branch.message_steps and setup == branch.setup:
            return body
    # A refusal ends the client's work as soon as the tap has seen the request.
    nowhere = httpx2.MockTransport(lambda _: httpx2.Response(400))
    tap = Tap(Endpoint("preview", "http://preview.invalid"), nowhere, wire=branch.setup.wire)
    with suppress(Exception):
        branch.setup.check_client()
        _drive(branch, tap, None)
    _previews.append((branch.setup, branch.message_steps, body := tap.request.decode()))
    return body


def list_models(endpoint: Endpoint, profile: Profile | None = None) -> list[str]:
    """The ids that the provider lists. `profile` says which format a custom address speaks."""
    profile = profile or PROFILES.get(endpoint.provider, DEEPSEEK)
    if profile.path_prefix and profile.root_at(endpoint.base_url).endswith(profile.path_prefix):
        profile = profile.speaking(profile.apis[0])  # No list is served under the prefix.
    wire = WIRES[profile.api]
    tap = Tap(endpoint, route_to(endpoint, Setup()), wire=wire)
    url = profile.root_at(endpoint.base_url) + wire.models_path
    try:
        tap.fetch("GET", url, {})
        listing = parsed(tap.reader.body.decode(errors="replace"))
        if tap.status == 200 and isinstance(listing, dict):
            return [as_text(as_object(model).get("id")) for model in as_list(listing.get("data"))]
        reason = f"HTTP {tap.status} {tap.reader.finish().error}".strip()
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        reason = _describe(error)
    reason = redact(reason, [endpoint.key])
    raise ToolstepError(
        f"Could not list the models ({reason}). Type a model's id instead.",
        f"无法获取模型列表（{reason}），请直接输入模型 id。",
    )


def _drive(branch: Branch, tap: Tap, body: str | None) -> Json | None:
    """Send the request. Return the message that a LangChain client made of the reply."""
    root = branch.setup.profile.root_at(tap.endpoint.base_url)
    if body is None and branch.setup.client != "exact":
        from toolstep.clients.drivers import send_as_a_tutorial_does

        with tap.listening():
            return send_as_a_tutorial_does(branch, root)
    content = (dumps(exact_request(branch)) if body is None else body).encode()
    url, headers = root + tap.wire.path, _HEADERS
    if tap.endpoint.provider == "openai":
        account = {key: value for key, name in OPENAI_ACCOUNT.items() if (value := variable(name))}
        headers = headers | account
    tap.fetch("POST", url, headers, content)
    return None


def _can_be_saved(langchain: Json | None) -> bool:
    """Whether the message is strict JSON. LangChain accepts lone surrogates and deep nesting."""
    try:
        return loads(dumps(langchain)) is not None
    except (ToolstepError, ValueError):
        return False


def _network_failure(error: Exception, capture: Capture) -> Failure:
    failure = Failure(cause="broken_reply", detail=_describe(error), capture=capture)
    if isinstance(error, httpx2.ReadTimeout):
        return replace(failure, cause="timeout")
    return failure if capture.status else replace(failure, cause="no_connection")


def _describe(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"
