"""The simulator as an ASGI app."""

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from toolstep.core import limits
from toolstep.simulator.protocol import Simulator


def create_app(remember_ids: bool = False) -> Starlette:
    """The app has no guard of its own: `toolstep simulate` puts one in front of it."""
    simulator = Simulator(remember_ids)

    async def respond(request: Request) -> Response:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > limits.REQUEST.size:  # Enough has arrived for it to be refused.
                break
        path = request.url.path
        reply = await run_in_threadpool(simulator.respond, request.method, path, bytes(body))
        return Response(b"".join(reply.chunks), reply.status, {"content-type": reply.content_type})

    return Starlette(routes=[Route("/{path:path}", respond, methods=["GET", "POST"])])
