"""The tools of an MCP server, over stdio or streamable HTTP, through the official package."""

import asyncio
import atexit
import os
import shlex
import tempfile
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import AsyncExitStack, suppress
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, TextIO, TypeVar
from urllib.parse import urlsplit

from toolstep.core.config import check_address
from toolstep.core.guard import is_loopback
from toolstep.core.install import install_command
from toolstep.core.json import Json, dumps, loads
from toolstep.core.redact import redact
from toolstep.core.setup import ToolSpec
from toolstep.core.text import ToolstepError
from toolstep.toolbox.arguments import validate
from toolstep.toolbox.execute import explain, timed_out
from toolstep.toolbox.sources.declared import wire_schema
from toolstep.toolbox.sources.mcp_values import Values, resolve
from toolstep.toolbox.tool import Catalog, Invocation, Outcome, Tool

if TYPE_CHECKING:
    from mcp import Client
    from mcp.types import CallToolResult

CONNECT_TIMEOUT = 60.0
T = TypeVar("T")


class Server:
    """An MCP server. The first request connects, and the connection is kept for later ones."""

    def __init__(self, target: str, folder: str, values: Values) -> None:
        """`target` is a URL, with `values` as headers, or a command, with them as variables."""
        self.target, self.folder, self.values = target, folder, values
        self._lock = threading.Lock()
        self._connection: _Connection | None = None
        self._closed = False

    def list_tools(self) -> list[Json]:
        return self._request(_list_tools, CONNECT_TIMEOUT)

    def catalog(self, schemas: list[Json]) -> Catalog:
        tools = (
            Tool(spec, "mcp", dumps(spec.schema, indent=2), runner=partial(self._call, spec))
            for spec in map(ToolSpec, schemas)
        )
        return Catalog({tool.name: tool for tool in tools})

    def disconnect(self) -> None:
        """Stop the server's process, if it has one. The next request starts it again."""
        with self._lock:
            if self._connection:
                self._connection.close()

    def close(self) -> None:
        """Disconnect for good, so that a run which still holds its tools cannot start it."""
        self._closed = True
        self.disconnect()

    def _call(self, spec: ToolSpec, call: Invocation) -> Outcome:
        validate(call.arguments, spec.parameters)
        return self._request(partial(_call_tool, spec.name, call.arguments), call.timeout)

    def _request(self, send: Callable[["Client"], Awaitable[T]], timeout: float) -> T:
        async def limited(client: "Client") -> T:
            return await asyncio.wait_for(send(client), timeout)

        connection = self._connect()
        try:
            client, loop = connection.opened.result(CONNECT_TIMEOUT)
            return asyncio.run_coroutine_threadsafe(limited(client), loop).result(timeout + 1)
        except Exception as error:
            if isinstance(error, TimeoutError) and connection.opened.done():
                raise ToolstepError.of(timed_out(timeout)) from error
            connection.close()  # The next request starts afresh.
            reason = redact(" ".join([explain(error), *getattr(error, "__notes__", [])]))
            raise ToolstepError(
                f"The MCP server {self.target} did not answer. Check that it runs, and that it "
                f"has the variables or headers that it needs. {reason}",
                f"MCP 服务器 {self.target} 没有响应。请确认它能正常运行，"
                f"并且已提供所需的环境变量或请求头。{reason}",
            ) from error

    def _connect(self) -> "_Connection":
        if not find_spec("mcp"):
            command = install_command("mcp>=2.4.1,<3")
            raise ToolstepError(
                f"MCP needs an extra package. Run this, then try again: {command}",
                f"使用 MCP 需要额外安装一个包。请运行以下命令后重试：{command}",
            )
        with self._lock:
            if self._closed:
                raise ToolstepError(
                    f"The MCP server {self.target} was removed or replaced.",
                    f"MCP 服务器 {self.target} 已被删除或替换。",
                )
            if self._connection is None or not self._connection.thread.is_alive():
                self._connection = _Connection(partial(self._transport, resolve(self.values)))
            return self._connection

    def _transport(self, values: dict[str, str], stack: AsyncExitStack, log: TextIO) -> Any:
        import httpx2
        from mcp.client.stdio import StdioServerParameters, stdio_client
        from mcp.client.streamable_http import streamable_http_client

        if is_url(self.target):
            check_address(self.target)
            local = is_loopback(urlsplit(self.target).hostname or "")
            timeout = httpx2.Timeout(30, read=None)
            http = httpx2.AsyncClient(headers=values, trust_env=not local, timeout=timeout)
            stack.push_async_callback(http.aclose)
            return streamable_http_client(self.target, http_client=http)
        # Backslashes are part of a path on Windows, not escapes.
        line = self.target.replace("\\", "\\\\") if os.name == "nt" else self.target
        command, *args = shlex.split(line)
        process = StdioServerParameters(command=command, args=args, env=values, cwd=self.folder)
        return stdio_client(process, log)


class _Connection:
    """A client held open on a thread of its own, until `close` or until Python exits."""

    def __init__(self, transport: Callable[[AsyncExitStack, TextIO], Any]) -> None:
        self.opened: Future[tuple[Client, asyncio.AbstractEventLoop]] = Future()
        self._wanted: Future[None] = Future()
        self.thread = threading.Thread(
            target=asyncio.run, args=[self._hold(transport)], daemon=True
        )
        self.thread.start()
        # The SDK starts a server in a session of its own, which Ctrl+C does not reach.
        atexit.register(self.close)

    def close(self) -> None:
        """Return once the server's process has ended. The SDK kills one that lingers."""
        self._wanted.cancel()
        self.thread.join()
        atexit.unregister(self.close)

    async def _hold(self, transport: Callable[[AsyncExitStack, TextIO], Any]) -> None:
        import anyio
        from mcp import Client

        # Unlike Task.cancel, a cancel scope lets the SDK finish stopping the process.
        with (
            tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log,
            anyio.CancelScope() as scope,
        ):
            asyncio.wrap_future(self._wanted).add_done_callback(lambda _: scope.cancel())
            try:
                async with AsyncExitStack() as stack:
                    client = await stack.enter_async_context(Client(transport(stack, log)))
                    self.opened.set_result((client, asyncio.get_running_loop()))
                    await anyio.sleep_forever()
            except Exception as error:
                if not self.opened.done():
                    log.seek(0)
                    error.add_note(redact(log.read())[-500:].strip())
                    self.opened.set_exception(error)
        self.opened.cancel()  # Wakes a request that was still waiting to connect.


async def _list_tools(client: "Client") -> list[Json]:
    tools: dict[str, Json] = {}
    cursor, seen = None, set[str | None]()
    # An empty cursor is a cursor. Some servers send one on the last page, and then start over.
    while cursor not in seen:
        seen.add(cursor)
        page = await client.list_tools(cursor=cursor)
        tools |= {t.name: t.model_dump(by_alias=True, exclude_none=True) for t in page.tools}
        cursor = page.next_cursor
    return list(map(wire_schema, tools.values()))


async def _call_tool(name: str, arguments: Json, client: "Client") -> Outcome:
    """Call a tool. Raises only if the connection is lost."""
    try:
        result = await client.call_tool(name, arguments)
    except Exception as error:  # The server's own error, or a result that breaks its schema.
        # The SDK reports a lost connection with codes that servers use too, so ask once more.
        await client.list_tools(cache_mode="refresh")
        return Outcome(f"Error: {str(error)[:2000]}", ok=False)
    text = _result_text(result)
    return Outcome(f"Error: {text}" if result.is_error else text, ok=not result.is_error)


def _result_text(result: "CallToolResult") -> str:
    """Return the result's blocks as text, then its structured content unless they repeat it."""
    texts = list(map(_text_of, result.content))
    parsed: list[object] = []
    for text in texts:
        with suppress(ToolstepError):
            parsed.append(loads(text))
    # The Python SDK wraps a plain value as {"result": …}, and sends a block for each list item.
    plain = [*texts, *parsed, texts, parsed]
    repeats = [*parsed, *({"result": value} for value in plain)]
    structured = result.structured_content
    if structured is not None and not (texts and structured in repeats):
        texts.append(dumps(structured))
    return "\n".join(texts)


def is_url(target: str) -> bool:
    return target.lower().startswith(("http://", "https://"))


def _text_of(block: Any) -> str:
    """A tool message holds only text, so an image or the like is named, not sent."""
    text = getattr(getattr(block, "resource", block), "text", None)
    return text if isinstance(text, str) else f"[{block.type}] {getattr(block, 'uri', '')}".strip()
