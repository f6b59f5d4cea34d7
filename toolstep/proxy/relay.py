"""Carrying one request from a client to the upstream, and its response back."""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from contextlib import aclosing

import httpx2
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import Receive, Send

from toolstep.core.json import as_text
from toolstep.core.steps import kept_headers
from toolstep.core.text import Text, ToolstepError
from toolstep.core.wire import error_body, wire_at
from toolstep.proxy.body import decompressed, read_body
from toolstep.proxy.caller import Caller
from toolstep.proxy.flow import NOT_CAPTURED, Flow
from toolstep.proxy.memory import Memory
from toolstep.proxy.parsing import RecentRequests
from toolstep.proxy.reasoning import ReasoningRepair
from toolstep.proxy.upstream import Upstream, end_to_end

CLIENT_LEFT = Text("The connection to the client closed.", "与客户端的连接已断开。")
_FOR_TOOLSTEP = (b"x-toolstep-origin", b"x-toolstep-token")
"""The debugger's hook adds these, and puts `x-toolstep-app-` before some of the app's own."""
_UNREAD = Text("Forwarded as it was, and not captured.", "已原样转发，未捕获。")


class Relay:
    """Call `read` and then `forward`. Both fill in `flow`."""

    def __init__(self, request: Request, upstream: Upstream, root: str, path: str) -> None:
        self._request, self._upstream, self._body = request, upstream, b""
        self.flow = Flow(request.method, upstream.base_url, path, Caller.of(request), root)
        self.repair: ReasoningRepair | None = None

    @staticmethod
    def routed(request: Request, upstream: Upstream) -> "Relay":
        """For a client whose base URL is the proxy."""
        path = request.scope["raw_path"].decode("latin-1")
        route = upstream.route(path, "anthropic-version" in request.headers)
        return Relay(request, upstream, *route)

    async def read(self, memory: Memory | None, recent: RecentRequests) -> None:
        """Read the body, and parse it if it is a model call. Raises if it is too big."""
        flow, self._body = self.flow, await read_body(self._request)
        if flow.method != "POST" or (wire := wire_at(flow.path)) is None:
            return
        try:
            request = recent.parse(decompressed(self._body, self._request.headers), wire)
        except ToolstepError as error:
            flow.trouble = error.text + _UNREAD
            return
        flow.capture(request, self._upstream.profile(as_text(request.body.get("model")), wire.api))
        if isinstance(key := request.body.get("api_key"), str):
            flow.caller = Caller((*flow.caller.credentials, key))
        self.repair = ReasoningRepair(memory, flow) if memory else None

    async def forward(self, send: Send) -> None:
        flow, body = self.flow, self._body
        headers = [
            (name.removeprefix(b"x-toolstep-app-"), value)
            for name, value in self._request.headers.raw
            if name not in _FOR_TOOLSTEP
        ]
        if flow.changed:
            body, headers = flow.forwarded, end_to_end(headers, b"content-encoding")
        query = self._request.scope["query_string"].decode("latin-1")
        url = f"{flow.url}?{query}" if query else flow.url
        try:
            response = await self._upstream.send(flow.method, url, headers, body)
            async with aclosing(response):
                await self._pass_on(response, send)
            await send({"type": "http.response.body"})
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            why, url = f"{type(error).__name__}: {error}", flow.base_url
            if flow.status:
                # The response is left unfinished, so that the client sees the same break.
                flow.cause = "broken_reply"
                flow.trouble = Text(f"The reply broke off ({why}).", f"回复中途断开（{why}）。")
            else:
                flow.cause = "no_connection"
                unreachable = Text(
                    f"toolstep cannot reach {url} ({why}). Check the address and the network.",
                    f"toolstep 无法连接 {url}（{why}），请检查地址和网络。",
                )
                await self.refuse(502, unreachable, send)

    async def refuse(self, status: int, why: Text, send: Send) -> None:
        self.flow.status, self.flow.trouble = status, why
        kind = "upstream_unreachable" if status == 502 else "invalid_request_error"
        body = error_body(self.flow.caller.hide(f"{why.en} {why.zh}"), kind)
        await JSONResponse(body, status)(self._request.scope, self._request.receive, send)

    async def _pass_on(self, response: httpx2.Response, send: Send) -> None:
        """Stream the response to the client, and remember its reasoning before the next request."""
        flow, repair = self.flow, self.repair
        flow.status = response.status_code
        flow.headers = kept_headers(response.headers)
        headers = end_to_end(response.headers.raw)
        await send({"type": "http.response.start", "status": flow.status, "headers": headers})
        length = response.headers.get("content-length")

        async def pieces() -> AsyncIterator[bytes]:
            last = b""
            async for piece in response.aiter_raw():
                if flow.captured:
                    yield piece
                if length == str(response.num_bytes_downloaded):
                    last = piece  # Once it has this, the client may send its next request.
                else:
                    await send({"type": "http.response.body", "body": piece, "more_body": True})
            if repair and flow.captured:
                flow.response.finish()
            await send({"type": "http.response.body", "body": last, "more_body": True})
            if repair and flow.captured:
                repair.remember()  # It does not await, so no request can overtake it.

        readable = pieces()
        if encoding := response.headers.get("content-encoding"):
            # A second response undoes the compression for the reader. The client gets raw bytes.
            headers = [(b"content-encoding", encoding.encode())]
            readable = httpx2.Response(200, headers=headers, content=readable).aiter_bytes()
        async for data in readable:
            try:
                before = flow.response.finished_choices
                flow.response.feed(data)
                if repair and flow.response.finished and flow.response.finished_choices > before:
                    repair.remember()
            except ToolstepError as too_big:  # The rest passes unread.
                flow.captured, flow.response = False, flow.wire.reader()
                flow.trouble = too_big.text + NOT_CAPTURED


async def while_connected(work: Awaitable[None], receive: Receive) -> None:
    """Do the work, but cancel it if the client disconnects. The body must have been read."""
    working, watching = asyncio.ensure_future(work), asyncio.ensure_future(receive())
    try:
        await asyncio.wait([working, watching], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        working.result()
    finally:
        working.cancel()
        watching.cancel()
