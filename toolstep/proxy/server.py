"""The proxy as an ASGI app."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass

import httpx2
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from toolstep.core import limits
from toolstep.core.settings import home
from toolstep.core.steps import kept_headers
from toolstep.core.text import Text, ToolstepError
from toolstep.core.wire import as_object, as_text, error_body, loads
from toolstep.doctor.rule import Case
from toolstep.proxy.caller import Caller
from toolstep.proxy.chat import Chat
from toolstep.proxy.memory import Memory
from toolstep.proxy.passage import NOT_CAPTURED, Passage
from toolstep.proxy.recorder import Recorder
from toolstep.proxy.upstream import Upstream, end_to_end

_CLIENT_LEFT = Text("The connection to the client closed.", "与客户端的连接已断开。")
_UNREAD = Text("Forwarded as it was, and not captured.", "已原样转发，未捕获。")


def create_app(upstream: Upstream, log: Callable[[Text], None], repair: bool = True) -> Starlette:
    """The app has no guard of its own: `toolstep proxy` puts one in front of it."""
    memory = Memory(home() / "proxy-reasoning.db", log) if repair else None
    recorder = Recorder(log)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with upstream.transport:
            yield
            await asyncio.to_thread(recorder.close)

    proxy = _Proxy(upstream, memory, recorder)
    return Starlette(routes=[Route("/{path:path}", proxy)], lifespan=lifespan)


@dataclass(frozen=True, slots=True)
class _Proxy:
    upstream: Upstream
    memory: Memory | None
    recorder: Recorder

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, clock = Request(scope, receive), time.perf_counter()
        path = re.sub(r"^/v1(?=/|$)", "", scope["raw_path"].decode("latin-1"))
        passage = Passage(request.method, self.upstream.base_url, path, Caller.of(request))
        chat = None
        try:
            body = await _read(request)
            if chat := self._chat(passage, body):
                body = chat.forwarded
            await _while_connected(self._forward(request, body, passage, chat, send), receive)
        except ClientDisconnect:
            if not (chat and chat.reader.finished):  # Clients hang up on a stream's last event.
                passage.cause, passage.trouble = "stopped", _CLIENT_LEFT
        except ToolstepError as error:
            await _refuse(413, error.text, passage, request, send)
        finally:
            passage.seconds = time.perf_counter() - clock
            passage.response = bytes(chat.reader.body) if chat and passage.provider else b""
            self.recorder.submit(passage)

    def _chat(self, passage: Passage, body: bytes) -> Chat | None:
        if passage.method != "POST" or not passage.path.rstrip("/").endswith("/chat/completions"):
            return None
        try:
            request = as_object(loads(body))
        except ToolstepError as error:
            passage.trouble = error.text + _UNREAD
            return None
        profile = self.upstream.profile_for(as_text(request.get("model")))
        chat = Chat(Case(request, profile, passage.base_url), passage.caller, body, self.memory)
        passage.provider, passage.notes = profile.name, chat.notes
        passage.sent, passage.forwarded = body, chat.forwarded
        return chat

    async def _forward(
        self, request: Request, body: bytes, passage: Passage, chat: Chat | None, send: Send
    ) -> None:
        query = request.scope["query_string"].decode("latin-1")
        target = f"{passage.path}?{query}" if query else passage.path
        try:
            response = await self.upstream.send(request.method, target, request.headers.raw, body)
            async with aclosing(response):
                await _relay(response, passage, chat, send)
            await send({"type": "http.response.body"})
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            why, url = f"{type(error).__name__}: {error}", self.upstream.base_url
            if passage.status:
                # Leaving the response unfinished cuts the client off, as the upstream did us.
                passage.cause = "broken_reply"
                passage.trouble = Text(f"The reply broke off ({why}).", f"回复中途断开（{why}）。")
            else:
                passage.cause = "no_connection"
                unreachable = Text(
                    f"toolstep proxy cannot reach {url} ({why}). Check --upstream and the network.",
                    f"toolstep 代理无法连接 {url}（{why}），请检查 --upstream 和网络。",
                )
                await _refuse(502, unreachable, passage, request, send)


async def _read(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        limits.REQUEST.check_size(len(body))
    return bytes(body)


async def _while_connected(work: Coroutine[None, None, None], receive: Receive) -> None:
    """With the body read, the only message still to come is that the client has gone."""
    working, watching = asyncio.create_task(work), asyncio.ensure_future(receive())
    try:
        await asyncio.wait([working, watching], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        working.result()
    finally:
        working.cancel()
        watching.cancel()


async def _relay(
    response: httpx2.Response, passage: Passage, chat: Chat | None, send: Send
) -> None:
    """Pass each piece on as it came, once the chat has heard it."""
    passage.status = response.status_code
    passage.headers = kept_headers(response.headers)
    headers = end_to_end(response.headers.raw)
    await send({"type": "http.response.start", "status": passage.status, "headers": headers})
    length = response.headers.get("content-length")

    async def pieces() -> AsyncIterator[bytes]:
        last = b""
        async for piece in response.aiter_raw():
            if chat:
                yield piece
            if length == str(response.num_bytes_downloaded):
                last = piece  # It would tell the client that the reply is whole.
            else:
                await send({"type": "http.response.body", "body": piece, "more_body": True})
        if chat:
            chat.hear_end()
        await send({"type": "http.response.body", "body": last, "more_body": True})

    # A second response undoes any compression for the chat, while the client gets the raw bytes.
    encoding = {"content-encoding": response.headers.get("content-encoding", "identity")}
    async for data in httpx2.Response(200, headers=encoding, content=pieces()).aiter_bytes():
        try:
            if chat:
                chat.hear(data)
        except ToolstepError as too_big:  # The rest passes unheard.
            chat, passage.provider, passage.trouble = None, "", too_big.text + NOT_CAPTURED


async def _refuse(status: int, why: Text, passage: Passage, request: Request, send: Send) -> None:
    passage.status, passage.trouble = status, why
    kind = "upstream_unreachable" if status == 502 else "invalid_request_error"
    body = error_body(passage.caller.hide(f"{why.en} {why.zh}"), kind)
    await JSONResponse(body, status)(request.scope, request.receive, send)
