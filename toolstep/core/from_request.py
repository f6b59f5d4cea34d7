"""Turning a request from elsewhere, pasted or captured, into the run that would send it again."""

from dataclasses import replace

from toolstep.core.branch import Branch
from toolstep.core.config import configured_url
from toolstep.core.json import Json, as_list, as_text
from toolstep.core.patch import found_at
from toolstep.core.profiles import PROFILES, Profile
from toolstep.core.run import Origin, Run, title_for
from toolstep.core.setup import Setup, ToolSpec
from toolstep.core.steps import Message, Settings, Step
from toolstep.core.wire import CHOICE_MODES, WIRES, WireFormat


def run_from(messages: list[Message], setup: Setup, origin: Origin, started: float) -> Run:
    """A new run of these messages, titled with the first question."""
    question = next((each.view.text for each in messages if each.view.role == "user"), "")
    run = Run(title=title_for(question), origin=origin)
    for step in steps_after(Branch(), messages, setup, started):
        run.add(replace(step, parent=run.cursor))
        run.cursor = step.id
    return run


def steps_after(
    branch: Branch, messages: list[Message], setup: Setup, started: float
) -> list[Step]:
    """Return the steps that add `messages` to a branch, after a settings step if one is needed."""
    opening = [] if branch.steps and branch.has(setup) else [Settings(setup=setup)]
    steps: list[Step] = [*opening, *messages]
    return [replace(step, started=started) for step in steps]


def messages_from(request: Json, wire: WireFormat, *, last: int | None = None) -> list[Message]:
    """Return the request's messages, or the `last` few. The system prompt goes in the setup."""
    messages = wire.split(request)[1]
    start = 0 if last is None else max(len(messages) - last, 0)
    return [Message(api=wire.api, items=items) for items in messages[start:]]


def setup_from(request: Json, profile: Profile, base_url: str) -> Setup:
    """The setup under which the exact client sends `messages_from(request)` as this request."""
    wire, model = WIRES[profile.api], as_text(request.get("model"))
    tools = as_list(request.get("tools"))
    usable = all(isinstance(tool, dict) for tool in tools)
    specs = tuple(ToolSpec(tool, manual=True, api=wire.api) for tool in tools if usable)
    choice = _choice(request, wire) if specs else None
    thinking, effort = _thinking(request, profile, model)
    stream = _stream(request, wire)
    opening = {wire.keys.history: as_list(request.get(wire.keys.history))[:1]}
    system = wire.split(request | opening)[0]  # No later message can be the system prompt.

    covered = {"model": model} | profile.thinking_fields(model, thinking, effort)
    covered |= wire.conversation(system, []) | ({} if stream is None else wire.streaming(stream))
    if specs:
        covered["tools"] = tools
    if choice:
        covered["tool_choice"] = request["tool_choice"]
    extra = {
        name: value
        for name, value in request.items()
        if name != wire.keys.history and (name, value) not in covered.items()
    }
    extra |= {name: None for name in profile.required_fields(model) if name not in request}
    provider = _provider(profile, base_url)
    return Setup(
        provider=provider,
        model=model,
        base_url=base_url if provider == "custom" else "",
        borrowed=profile.name if provider == "custom" else Setup().borrowed,
        api=wire.api,
        tools=specs,
        tool_choice=choice,
        keep_forcing=choice not in (None, "auto", "none"),
        thinking=thinking,
        effort=effort,
        system=system,
        stream=stream,
        extra=extra,
    )


def _stream(request: Json, wire: WireFormat) -> bool | None:
    """Return the `stream` setting that reproduces the request's fields, or None if none does."""
    stream, sent = request.get("stream"), request.keys() & wire.streaming(True)
    return stream if isinstance(stream, bool) and sent == wire.streaming(stream).keys() else None


def _choice(request: Json, wire: WireFormat) -> str | None:
    """Return the `tool_choice` setting that reproduces the request's, or None if none does."""
    sent = request.get("tool_choice")
    candidates = [*CHOICE_MODES, as_text(found_at(sent, wire.keys.choice_name))]
    return next(
        (c for c in candidates if c not in ("", "any") and wire.write_choice(c) == sent), None
    )


def _thinking(request: Json, profile: Profile, model: str) -> tuple[bool | None, str]:
    """Return the thinking and effort settings that the request's fields stand for."""
    settings = [(False, ""), *((True, effort) for effort in profile.efforts), (True, "")]
    for thinking, effort in settings:
        fields = profile.thinking_fields(model, thinking, effort)
        if fields and fields.items() <= request.items():
            return thinking, effort
    return None, ""


def _provider(profile: Profile, base_url: str) -> str:
    """Return the provider. An unconfigured address is `custom`, so that it gets no saved key."""
    if base_url == PROFILES["simulator"].base_url:
        return "simulator"
    typed, configured = (
        profile.url_at(url.rstrip("/").removesuffix("/v1"))
        for url in (base_url, configured_url(profile.name))
    )
    return profile.name if not base_url or typed == configured else "custom"
