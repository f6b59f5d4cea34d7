"""The HTTP transport under every client. It captures the wire, and it alone holds the key."""

import math
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx2

from toolstep.core.config import Endpoint, timeout
from toolstep.core.guard import is_loopback
from toolstep.core.limits import REQUEST
from toolstep.core.setup import Setup
from toolstep.core.steps import kept_headers
from toolstep.core.text import ToolstepError
from toolstep.core.wire import CHAT, ReplyReader, WireFormat

# The SDK adds headers from the environment that were meant for OpenAI alone, so only these pass.
_SENT = ("accept", "content-type", "user-agent")
OPENAI_ACCOUNT = {"openai-organization": "OPENAI_ORG_ID", "openai-project": "OPENAI_PROJECT_ID"}
"""The headers that name an OpenAI account, and the variable that sets each."""
_SLICE = 0.1
"""Seconds between the checks for Stop while a provider is silent."""


@dataclass
class Tap:
    """Sends one request with the endpoint's key, and records it and its response."""

    endpoint: Endpoint
    route: httpx2.BaseTransport
    cancel: threading.Event = field(default_factory=threading.Event)
    wire: WireFormat = CHAT
    url: str = ""
    request: bytes = b""
    status: int = 0
    headers: dict[str, str] = field(default_factory=dict)
    error: Exception | None = None

    @cached_property
    def reader(self) -> ReplyReader:
        return self.wire.reader()

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Send this thread's requests through the tap."""
        token = _tap.set(self)
        try:
            yield
        finally:
            _tap.reset(token)

    def fetch(self, method: str, url: str, headers: Mapping[str, str], body: bytes = b"") -> None:
        """Send a request, and read all of its response into `reader`."""
        for _ in self._relay(self._open(method, url, headers, body)):
            pass

    def send(self, request: httpx2.Request) -> httpx2.Response:
        """Send an SDK's request. The response goes into `reader` as the SDK reads it."""
        response = self._open(request.method, str(request.url), request.headers, request.read())
        return httpx2.Response(self.status, headers=self.headers, content=self._relay(response))

    def _open(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes
    ) -> httpx2.Response:
        self.url, self.request = url, body
        _cancel.set(self.cancel)
        with self._noting_errors():
            REQUEST.check(body)
            patience = httpx2.Timeout(timeout(), connect=10).as_dict()
            request = httpx2.Request(
                method,
                url,
                headers=self._credentialed(headers),
                content=body,
                extensions={"timeout": patience, "trace": _make_stoppable},
            )
            response = self.route.handle_request(request)
        response.request = request
        self.status, self.headers = response.status_code, kept_headers(response.headers)
        return response

    def _credentialed(self, headers: Mapping[str, str]) -> dict[str, str]:
        is_openai = urlsplit(self.url).hostname == "api.openai.com"
        names = [*_SENT, *OPENAI_ACCOUNT] if is_openai else _SENT
        passed = {name: headers[name] for name in names if name in headers}
        return passed | self.wire.headers(self.endpoint.key, self.url)

    def _relay(self, response: httpx2.Response) -> Iterator[bytes]:
        try:
            with self._noting_errors():
                for data in response.iter_bytes():
                    if self.cancel.is_set():
                        return
                    self.reader.feed(data)
                    yield data
        finally:
            response.close()

    @contextmanager
    def _noting_errors(self) -> Iterator[None]:
        """Keep the real error, which the SDK and LangChain each wrap in their own."""
        try:
            yield
        except Exception as error:
            self.error = error
            raise


_tap: ContextVar[Tap] = ContextVar("tap")
_cancel: ContextVar[threading.Event] = ContextVar("cancel")
"""The current request's Stop event. A pooled connection outlives a request, so cannot hold it."""


def _make_stoppable(event: str, info: dict[str, Any]) -> None:
    """Make each new connection wait in slices, since no other thread can interrupt a read."""
    if not event.endswith(("connect_tcp.complete", "start_tls.complete")):
        return
    stream = info["return_value"]
    read_once = stream.read

    def read(max_bytes: int, timeout: float | None = None) -> Any:
        deadline = time.monotonic() + (timeout or math.inf)
        while True:
            try:
                return read_once(max_bytes, _SLICE)
            except Exception as error:  # Once one gets out, the pool closes the connection.
                silent = isinstance(error.__cause__, TimeoutError)
                cancel = _cancel.get(None)
                if not silent or time.monotonic() > deadline or (cancel and cancel.is_set()):
                    raise

    stream.read = read


class _Tapped(httpx2.BaseTransport):
    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        return _tap.get().send(request)


@cache
def http_clients() -> tuple[httpx2.Client, httpx2.AsyncClient]:
    """Return the HTTP clients that all models share. The async one can send nothing at all."""
    return (
        httpx2.Client(transport=_Tapped()),
        httpx2.AsyncClient(transport=httpx2.AsyncBaseTransport()),
    )


def route_to(endpoint: Endpoint, setup: Setup) -> httpx2.BaseTransport:
    if endpoint.provider == "simulator":
        return _simulator(setup.simulation.remember_ids, setup.simulation.pace)
    return _network(proxy_for(endpoint.base_url))


def proxy_for(url: str) -> str | None:
    """The user's proxy for a remote address. This machine is always reached directly."""
    parts = urlsplit(url)
    host = parts.hostname or ""
    if is_loopback(host) or proxy_bypass(host) or proxy_bypass(parts.netloc):
        return None
    proxies = getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if proxy is None:
        return None
    # Proxy programs export both of these spellings, and httpx2 takes neither.
    proxy = proxy.replace("socks://", "socks5://") if "://" in proxy else f"http://{proxy}"
    try:
        httpx2.Proxy(proxy)
    except (ValueError, httpx2.InvalidURL) as error:
        raise ToolstepError(
            "HTTPS_PROXY or ALL_PROXY must be an http, https or socks5 address.",
            "HTTPS_PROXY 或 ALL_PROXY 必须是 http、https 或 socks5 地址。",
        ) from error
    return proxy


@cache
def _network(proxy: str | None) -> httpx2.HTTPTransport:
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=64)
    return httpx2.HTTPTransport(proxy=proxy, limits=limits)


@cache
def _simulator(remember_ids: bool, pace: float) -> httpx2.BaseTransport:
    from toolstep.simulator.transport import SimulatorTransport  # Not needed for the first paint.

    return SimulatorTransport(remember_ids=remember_ids, pace=pace)
