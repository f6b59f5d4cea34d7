"""Running one of toolstep's HTTP servers on this machine."""

import gc
import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
import webbrowser
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from starlette.types import ASGIApp

from toolstep.cli.terminal import note, t
from toolstep.core.config import shared_host
from toolstep.core.text import ToolstepError

if TYPE_CHECKING:
    import uvicorn


def add_port(parser: ArgumentParser, default: int) -> None:
    about = t(
        f"the port on 127.0.0.1 (default: {default})",
        f"监听 127.0.0.1 的哪个端口（默认 {default}）",
    )
    parser.add_argument("--port", type=int, default=default, help=about)


def serve(app: ASGIApp, port: int) -> None:
    """Serve on loopback until interrupted, and print the base URL. Port 0 is any free port."""
    with listen(port) as listener:
        announce(listener)
        server = _server(app, lifespan=True)
        # Requests make many objects and few cycles, and a client waits through each collection.
        gc.freeze()
        gc.set_threshold(20_000)
        sys.setswitchinterval(0.0005)  # How long a request can wait for the saving thread.
        server.run([listener])


@contextmanager
def serving(app: ASGIApp, listener: socket.socket) -> Iterator[None]:
    """Serve on a thread until the block ends."""
    server = _server(app, lifespan=False)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()


@contextmanager
def interruptible() -> Iterator[None]:
    """Take a request to terminate, or a closed terminal, as Ctrl+C, so that all is cleaned up."""
    signals = [getattr(signal, n) for n in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, n)]
    before = {each: signal.signal(each, signal.default_int_handler) for each in signals}
    try:
        yield
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)


def wait_for_interrupt() -> None:
    while True:
        time.sleep(1)  # On Windows, Ctrl+C does not end a wait on a lock.


def check_not_shared() -> None:
    if shared_host():
        raise ToolstepError(
            "A shared server shows no held request. Unset TOOLSTEP_SHARED_HOST to debug.",
            "共享模式下不显示暂停的请求。如需调试，请取消 TOOLSTEP_SHARED_HOST。",
        )


@contextmanager
def page(launch: str) -> Iterator[None]:
    """Run the page in a process of its own until the block ends, and open it at a launch."""
    with listen(0) as probe:
        address, url = probe.getsockname(), f"{url_of(probe)}/?launch={launch}"
    flags = ["--server.port", str(address[1]), "--server.headless", "true"]
    command = [sys.executable, "-P", "-m", "toolstep", "ui", *flags]
    env, null = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}, subprocess.DEVNULL
    with subprocess.Popen(command, env=env, stdin=null, stdout=null) as process:
        try:
            note(t(f"toolstep: {url} (Ctrl+C stops it)", f"toolstep：{url}（按 Ctrl+C 停止）"))
            threading.Thread(target=_open_when_up, args=(address, url), daemon=True).start()
            yield
        finally:
            process.kill()  # It has saved all that it was given.


def _open_when_up(address: tuple[str, int], url: str) -> None:
    # With no display, `webbrowser` would start a text browser in the app's terminal.
    screen = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    while screen and os.environ.get("STREAMLIT_SERVER_HEADLESS", "").lower() not in ("1", "true"):
        with socket.socket() as probe:
            if probe.connect_ex(address) == 0:
                webbrowser.open(url)
                return
        time.sleep(0.1)


def url_of(listener: socket.socket) -> str:
    return f"http://127.0.0.1:{listener.getsockname()[1]}"


def announce(listener: socket.socket) -> None:
    url = f"{url_of(listener)}/v1"
    note(t(f"Base URL: {url} (Ctrl+C stops it)", f"Base URL：{url}（按 Ctrl+C 停止）"))


def _server(app: ASGIApp, *, lifespan: bool) -> "uvicorn.Server":
    import uvicorn  # Late, so that `toolstep debug` starts the user's app first.

    from toolstep.core.guard import Guard

    config = uvicorn.Config(
        Guard(app),
        lifespan="auto" if lifespan else "off",
        ws="none",
        proxy_headers=False,  # With them, a request could name its own peer for the guard.
        date_header=False,
        server_header=False,
        log_level="warning",
        timeout_graceful_shutdown=2,
    )
    # A response is left unfinished on purpose, to cut it.
    logging.getLogger("uvicorn.error").addFilter(lambda r: "without completing" not in str(r.msg))
    return uvicorn.Server(config)


def listen(port: int) -> socket.socket:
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
