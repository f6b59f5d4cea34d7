"""ASGI middleware that keeps a server to this machine, or to the one host of shared mode."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from toolstep.core.text import Text
from toolstep.core.wire import error_body

_FORWARDING = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")

_LOCAL_ONLY = Text(
    "toolstep answers only direct requests from this machine. To share its page, set "
    "TOOLSTEP_SHARED_HOST to the host name that visitors will use.",
    "toolstep 只接受来自本机的直接请求。"
    "如需共享页面，请把 TOOLSTEP_SHARED_HOST 设为访客使用的主机名。",
)
_WRONG_HOST = Text(
    "This is not the host named in TOOLSTEP_SHARED_HOST.",
    "该主机名与 TOOLSTEP_SHARED_HOST 不一致。",
)
_FOREIGN_ORIGIN = Text("Requests from other web pages are refused.", "已拒绝来自其他网页的请求。")


def is_loopback(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def _host_name(authority: str) -> str:
    try:
        return urlsplit(authority if "//" in authority else f"//{authority}").hostname or ""
    except ValueError:
        return ""


class Guard:
    """Refuses a foreign peer, `Host` or `Origin`, for HTTP and WebSocket alike."""

    def __init__(self, app: ASGIApp, shared_host: str = "") -> None:
        self.app = app
        self.shared_host = _host_name(shared_host)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        reason = None if scope["type"] == "lifespan" else self._refusal(scope)
        if reason is None:
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            body = error_body(f"{reason.en} {reason.zh}", "permission_error")
            await JSONResponse(body, 403)(scope, receive, send)

    def _refusal(self, scope: Scope) -> Text | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        peer = (scope.get("client") or [""])[0]
        forwarded = any(name in headers for name in _FORWARDING)
        local = is_loopback(peer) and is_loopback(_host_name(host)) and not forwarded
        if not self.shared_host and not local:
            return _LOCAL_ONLY
        if not local and _host_name(host) != self.shared_host:
            return _WRONG_HOST
        origin = headers.get("origin")
        if origin is not None and origin.lower().partition("://")[2] != host:
            return _FOREIGN_ORIGIN
        return None
