"""Injected faults. They enter where real ones do, so the same code has to cope with them."""

from collections.abc import Iterator
from dataclasses import replace
from threading import Event

import httpx2

from toolstep.core.branch import Branch
from toolstep.core.patch import patched, put
from toolstep.core.setup import FaultKind
from toolstep.core.steps import Exchange, Failure, Step, ToolResult
from toolstep.core.text import Language, Text
from toolstep.core.wire import WIRES, ToolCall, error_body
from toolstep.toolbox.execute import Outcome

_PROVIDER: set[FaultKind] = {"provider_429", "provider_503", "stream_cut"}
_MODEL: set[FaultKind] = {"unknown_tool", "malformed_arguments"}
_TOOL: set[FaultKind] = {"tool_raises", "tool_hangs"}


class FaultInjector:
    """Injects a setup's faults in order, one into each attempt, until the turn has had them all."""

    def __init__(self, branch: Branch) -> None:
        self._branch = branch
        self._attempts = 0

    def broken_route(self, route: httpx2.BaseTransport) -> httpx2.BaseTransport | None:
        spent = sum(isinstance(step, Failure) and step.call is None for step in self._injected())
        match self._next(_PROVIDER, spent):
            case "provider_429":
                return _refusing(429, "Too many requests.", {"retry-after": "1"})
            case "provider_503":
                return _refusing(503, "Service is too busy.", {})
            case "stream_cut":
                return httpx2.MockTransport(lambda request: _cut(route.handle_request(request)))
        return None

    def spoil(self, step: Exchange | Failure) -> Exchange | Failure:
        """Break the reply's first call, as a model might. The capture keeps the real reply."""
        kind = self._due(_MODEL, sum(isinstance(step, Exchange) for step in self._injected()))
        if kind is None or isinstance(step, Failure) or not step.view.calls:
            return step
        wire, call, path = WIRES[step.api], step.view.calls[0], step.view.call_paths[0]
        if kind == "unknown_tool":
            edits = [put((*path, *wire.keys.call_name), f"{call.name}_v2")]
        else:
            edits = wire.put_arguments(path, call.arguments.rstrip("} \n") or "{")
        return replace(step, items=patched(step.items, edits), langchain=None, injected=True)

    def failed_tool(self, call: ToolCall, cancel: Event, language: Language) -> Outcome | None:
        """Return the injected failure for this call, if one is due. Each tool is counted apart."""
        calls = [step.call for step in self._injected() if isinstance(step, ToolResult | Failure)]
        spent = sum(earlier is not None and earlier.name == call.name for earlier in calls)
        match self._next(_TOOL, spent):
            case "tool_raises":
                why = Text(
                    "ConnectionError: the service is unavailable", "ConnectionError: 服务不可用"
                )
            case "tool_hangs":
                timeout = self._branch.setup.protection.tool_timeout
                cancel.wait(timeout)
                why = Text(
                    f"the tool did not finish within {timeout:g} s.",
                    f"工具未能在 {timeout:g} 秒内完成。",
                )
            case _:
                return None
        return Outcome.failed(why).in_language(language)

    def _injected(self) -> Iterator[Step]:
        return (step for step in self._branch.turn if step.injected)

    def _next(self, kinds: set[FaultKind], spent: int) -> FaultKind | None:
        self._attempts += 1
        return self._due(kinds, spent + self._attempts - 1)

    def _due(self, kinds: set[FaultKind], spent: int) -> FaultKind | None:
        for fault in self._branch.setup.simulation.faults:
            if fault.kind in kinds and (spent := spent - fault.times) < 0:
                return fault.kind
        return None


def _refusing(status: int, message: str, headers: dict[str, str]) -> httpx2.BaseTransport:
    body = error_body(message, "injected_fault")
    return httpx2.MockTransport(lambda _: httpx2.Response(status, headers=headers, json=body))


def _cut(response: httpx2.Response) -> httpx2.Response:
    def first_half() -> Iterator[bytes]:
        body = response.read()
        yield body[: len(body) // 2]
        raise httpx2.RemoteProtocolError("peer closed connection without sending complete message")

    kind = {"content-type": response.headers.get("content-type", "")}
    return httpx2.Response(response.status_code, headers=kind, content=first_half())
