"""Running one of toolstep's HTTP servers on this machine."""

import socket
from argparse import ArgumentParser

import uvicorn
from starlette.types import ASGIApp

from toolstep.cli.terminal import note, t
from toolstep.core.guard import Guard
from toolstep.core.text import ToolstepError


def add_port(parser: ArgumentParser, default: int) -> None:
    about = t(
        f"the port on 127.0.0.1 (default: {default})",
        f"监听 127.0.0.1 的哪个端口（默认 {default}）",
    )
    parser.add_argument("--port", type=int, default=default, help=about)


def serve(app: ASGIApp, port: int) -> None:
    """Serve on loopback until interrupted, and print the base URL. Port 0 is any free port."""
    with _listen(port) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        note(t(f"Base URL: {url} (Ctrl+C stops it)", f"Base URL：{url}（按 Ctrl+C 停止）"))
        # With proxy headers on, uvicorn would let a request name its own peer for the guard.
        config = uvicorn.Config(
            Guard(app),
            proxy_headers=False,
            date_header=False,
            server_header=False,
            log_level="warning",
            timeout_graceful_shutdown=2,
        )
        uvicorn.Server(config).run([listener])


def _listen(port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise ToolstepError(
            f"--port must be from 0 to 65535, not {port}.",
            f"--port 必须在 0 到 65535 之间，不能是 {port}。",
        )
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise ToolstepError(
            f"Cannot listen on port {port}: {cause}. Choose another with --port.",
            f"无法监听端口 {port}：{cause}。请用 --port 换一个端口。",
        ) from error
    # asyncio skips this for a socket made here, and each reply would wait 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
