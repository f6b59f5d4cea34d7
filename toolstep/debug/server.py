"""The proxy of one launch, as an ASGI app that can hold flows."""

import asyncio
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache

from starlette.requests import ClientDisconnect, Request
from starlette.types import Receive, Scope, Send

from toolstep.core.config import check_address, home
from toolstep.core.text import ToolstepError
from toolstep.core.wire import wire_at
from toolstep.debug import answers
from toolstep.debug.intercept import Intercept
from toolstep.debug.state import LaunchState
from toolstep.proxy.flow import Flow
from toolstep.proxy.memory import Memory
from toolstep.proxy.parsing import RecentRequests
from toolstep.proxy.relay import Relay, while_connected
from toolstep.proxy.upstream import Upstream

_RETRY_SECONDS = 120
"""How long a released response waits for the retry of a client that gave up."""


class HoldingProxy:
    def __init__(self, state: LaunchState, relay_for: Callable[[Request], Relay]) -> None:
        self.state, self._relay_for = state, relay_for
        # Reasoning is remembered in any case, so that a repair at a pause has the real text.
        self._memory = Memory(home() / "proxy-reasoning.db" if state.repairs else None, state.log)
        self._recent = RecentRequests()
        self._intercepts: list[Intercept] = []
        self._loop: asyncio.AbstractEventLoop | None = None
        self.credentials: frozenset[str] | None = None
        """Those that the app has sent, to be masked in its output. None before its first call."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._loop = asyncio.get_running_loop()
        try:
            relay = self._relay_for(Request(scope, receive))
        except ToolstepError as error:
            return await answers.refusal(403, error.text).send_to(send)
        with suppress(ClientDisconnect):
            try:
                await relay.read(self._memory, self._recent)
            except ToolstepError as error:
                return await relay.refuse(413, error.text, send)
            if relay.flow.captured:
                return await self._intercept(relay, receive, send)
            await while_connected(relay.forward(send), receive)
            self.state.log(relay.flow.line())
        return None

    def end_flows(self) -> None:
        """From another thread: abandon the open flows, and return once they are saved."""

        async def end() -> None:
            tasks = [intercept.task for intercept in self._intercepts]
            self._intercepts = []
            for task in tasks:
                if not task.cancelling():
                    task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await self.state.saving(lambda: None)

        if self._loop:
            asyncio.run_coroutine_threadsafe(end(), self._loop).result()

    async def _intercept(self, relay: Relay, receive: Receive, send: Send) -> None:
        self.credentials = frozenset(relay.flow.caller.credentials).union(self.credentials or ())
        left = (each for each in self._intercepts if each.awaits_retry)
        intercept = next((each for each in left if _same(each.flow, relay.flow)), None)
        if intercept is None:
            self._intercepts.append(intercept := Intercept(self.state, relay))
        try:
            await while_connected(intercept.deliver(send), receive)
        except ClientDisconnect:
            await intercept.client_left()
        finally:
            delay = _RETRY_SECONDS if intercept.awaits_retry else 0
            later = asyncio.get_running_loop().call_later
            intercept.task.add_done_callback(lambda _: later(delay, self._forget, intercept))

    def _forget(self, intercept: Intercept) -> None:
        with suppress(ValueError):
            self._intercepts.remove(intercept)


def _same(one: Flow, other: Flow) -> bool:
    return (one.url, one.request.data, one.caller) == (other.url, other.request.data, other.caller)


def rerouted(token: str, simulate: bool) -> Callable[[Request], Relay]:
    """Relays for the hook's requests, each to the address that the app meant it for."""
    upstream_at = cache(Upstream.standing_in_for if simulate else Upstream.at)

    def relay_for(request: Request) -> Relay:
        given = request.headers.get("x-toolstep-token", "")
        wire = wire_at(path := request.scope["raw_path"].decode("latin-1"))
        if not (secrets.compare_digest(given.encode(), token.encode()) and wire):
            raise ToolstepError(
                "This port serves only the app that toolstep debug started.",
                "这个端口只服务于 toolstep debug 启动的应用。",
            )
        check_address(origin := request.headers.get("x-toolstep-origin", ""))
        upstream, start = upstream_at(origin), path.rindex(wire.path)
        if not simulate:
            upstream = replace(upstream, base_url=origin + path[:start])
        return Relay(request, upstream, upstream.base_url, path[start:])

    return relay_for
