"""The proxy as an ASGI app."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from starlette.requests import ClientDisconnect, Request
from starlette.routing import Router
from starlette.types import Receive, Scope, Send

from toolstep.core.config import home
from toolstep.core.text import Text, ToolstepError
from toolstep.proxy.capture_worker import CaptureWorker
from toolstep.proxy.memory import Memory
from toolstep.proxy.parsing import RecentRequests
from toolstep.proxy.relay import CLIENT_LEFT, Relay, while_connected
from toolstep.proxy.upstream import Upstream


def create_app(upstream: Upstream, log: Callable[[Text], None], repair: bool = True) -> Router:
    """The app has no guard of its own: `toolstep proxy` puts one in front of it."""
    memory = Memory(home() / "proxy-reasoning.db", log) if repair else None
    worker, recent = CaptureWorker(log), RecentRequests()

    @asynccontextmanager
    async def lifespan(_: object) -> AsyncIterator[None]:
        async with upstream.transport:
            yield
            await asyncio.to_thread(worker.close)

    async def proxy(scope: Scope, receive: Receive, send: Send) -> None:
        relay, clock = Relay.routed(Request(scope, receive), upstream), time.perf_counter()
        flow = relay.flow
        try:
            with worker.giving_way():
                await relay.read(memory, recent)
                if relay.repair:
                    relay.repair.restore()
            await while_connected(relay.forward(send), receive)
        except ClientDisconnect:
            if not flow.response.finished:  # Clients hang up on a stream's last event.
                flow.cause, flow.trouble = "stopped", CLIENT_LEFT
        except ToolstepError as error:
            await relay.refuse(413, error.text, send)
        finally:
            flow.seconds = time.perf_counter() - clock
            worker.submit(flow)

    return Router(default=proxy, lifespan=lifespan)
