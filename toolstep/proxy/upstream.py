"""Where requests go: a provider's address, or the simulator."""

import asyncio
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

import httpx2

from toolstep.clients.transport import proxy_for
from toolstep.core.config import check_address
from toolstep.core.json import Json, as_text, dumps
from toolstep.core.profiles import DEEPSEEK, PROFILES, Profile
from toolstep.core.text import ToolstepError
from toolstep.core.wire import WIRES, Api, WireFormat, wire_at
from toolstep.doctor.infer import chosen_profile
from toolstep.proxy.body import decompressed, read_request
from toolstep.simulator.protocol import Response, Simulator

Headers = list[tuple[bytes, bytes]]

_HOP_BY_HOP = frozenset(
    b"connection keep-alive proxy-authenticate proxy-authorization proxy-connection "
    b"te trailer transfer-encoding upgrade".split()
)
# How long to wait for a reply is the client's decision: when it leaves, the call is cancelled.
_TIMEOUT = {"timeout": httpx2.Timeout(None, connect=10).as_dict()}
_SIMULATOR = PROFILES["simulator"]
_chosen_profile = lru_cache(maxsize=64)(chosen_profile)


@dataclass(frozen=True, slots=True)
class Upstream:
    base_url: str
    transport: httpx2.AsyncBaseTransport
    """An httpx client would add headers, and send one caller's cookies with the next call."""
    provider: str | None
    """Whose rules apply. None leaves it to the address and to each request's model."""
    stands_for: str = ""
    """The address that requests were meant for, if the simulator answers in its place."""

    @staticmethod
    def standing_in_for(address: str) -> "Upstream":
        """The simulator, answering for any model that the app asks for at this address."""
        return Upstream(_SIMULATOR.base_url, _Simulated(any_model=True), None, address)

    @staticmethod
    def at(address: str, profile: Profile | None = None) -> "Upstream":
        provider = profile.name if profile else None
        if address.lower() == "simulator":
            return Upstream(_SIMULATOR.base_url, _Simulated(), provider or _SIMULATOR.name)
        check_address(address)
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=32)
        transport = httpx2.AsyncHTTPTransport(proxy=proxy_for(address), limits=limits)
        base_url, wire = address.rstrip("/"), wire_at(address)
        base_url = base_url.removesuffix(wire.path) if wire else base_url
        return Upstream(base_url, transport, provider)

    def profile(self, model: str, api: Api) -> Profile:
        return _chosen_profile(self.provider, self.stands_for or self.base_url, model, api)

    def route(self, path: str, from_anthropic_sdk: bool) -> tuple[str, str]:
        """The address and the path under it, for a path that a client asked the proxy for.

        Base URLs end in `/v1`, except that Anthropic's clients add it themselves.
        """
        path = re.sub(r"^/v1(?=/|$)", "", path)
        rest = re.sub(r"^(/anthropic)?(/v1)?(?=/)", "", path)
        if not (from_anthropic_sdk or rest.startswith("/messages")):
            return self.base_url, path
        url = self.profile("", "messages").url_at(self.base_url)
        root = url.removesuffix(WIRES["messages"].path)
        if path.startswith("/anthropic/"):
            root = root.removesuffix("/anthropic") + "/anthropic"
        return root, f"/v1{rest}"

    async def send(self, method: str, url: str, headers: Headers, body: bytes) -> httpx2.Response:
        headers = end_to_end(headers, b"host", b"content-length", b"expect", b"accept-encoding")
        # The client may accept a compression that the proxy cannot read.
        headers.append((b"accept-encoding", b"identity"))
        request = httpx2.Request(method, url, headers=headers, content=body, extensions=_TIMEOUT)
        return await self.transport.handle_async_request(request)


def end_to_end(headers: Iterable[tuple[bytes, bytes]], *also_dropped: bytes) -> Headers:
    """The headers that are not about one connection."""
    lowered = [(name.lower(), value) for name, value in headers]
    named = b",".join(value for name, value in lowered if name == b"connection")
    dropped = _HOP_BY_HOP.union(also_dropped, map(bytes.strip, named.lower().split(b",")))
    return [header for header in lowered if header[0] not in dropped]


class _Simulated(httpx2.AsyncBaseTransport):
    def __init__(self, any_model: bool = False) -> None:
        self._simulator, self._any_model = Simulator(), any_model

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        reply = await asyncio.to_thread(self._respond, request)
        body = httpx2.ByteStream(b"".join(reply.chunks))
        headers = {"content-type": reply.content_type}
        return httpx2.Response(reply.status, headers=headers, stream=body)

    def _respond(self, request: httpx2.Request) -> Response:
        content, path = request.content, request.url.path
        with suppress(ToolstepError):  # The simulator then refuses it as it is.
            content = decompressed(content, request.headers)
            if self._any_model and (wire := wire_at(path)):
                asked = read_request(content)
                if "deepseek" not in as_text(asked.get("model")).lower():
                    return self._play_other_model(asked, wire)
        return self._simulator.respond(request.method, path, content)

    def _play_other_model(self, request: Json, wire: WireFormat) -> Response:
        """Answer without DeepSeek's thinking or item ids, which would cause false findings."""
        deepseek = DEEPSEEK.speaking(wire.api)
        asked = {name: value for name, value in request.items() if name != deepseek.effort_path[0]}
        asked |= {"model": deepseek.default_model} | deepseek.thinking_off
        reply = self._simulator.respond("POST", wire.path, dumps(asked).encode())
        if reply.status != 200 or wire.api != "responses":
            return reply
        message = wire.message(wire.read_reply(b"".join(reply.chunks)).items)
        response = wire.typed_response(deepseek.default_model, message, [])
        chunks = wire.events(response) if request.get("stream") else [dumps(response).encode()]
        return replace(reply, chunks=list(chunks))
