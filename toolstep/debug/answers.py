"""Responses that come from no provider: a reply that the user wrote, a fault, or a recording."""

from dataclasses import dataclass, replace

from starlette.types import Send

from toolstep.core.json import Json, as_text, dumps
from toolstep.core.profiles import PLACEHOLDER
from toolstep.core.redact import MASK
from toolstep.core.steps import Exchange, Failure, Message
from toolstep.core.text import Text
from toolstep.core.wire import MessageView, WireFormat, error_body
from toolstep.debug.edits import unmasked
from toolstep.proxy.body import read_request
from toolstep.proxy.flow import Flow
from toolstep.store.launches import Decision

_JSON = {"content-type": "application/json"}
_EVENTS = {"content-type": "text/event-stream; charset=utf-8"}


@dataclass(frozen=True, slots=True)
class Answer:
    status: int
    headers: dict[str, str]
    body: bytes
    cut: bool = False
    """Whether the connection drops after the body, as if there were more to come."""

    async def send_to(self, send: Send) -> None:
        headers = [(name.encode(), value.encode()) for name, value in self.headers.items()]
        await send({"type": "http.response.start", "status": self.status, "headers": headers})
        await send({"type": "http.response.body", "body": self.body, "more_body": self.cut})


def refusal(status: int, why: Text) -> Answer:
    return Answer(status, _JSON, dumps(error_body(f"{why.en} {why.zh}")).encode())


def halved(flow: Flow) -> Answer:
    body = flow.response.body
    return Answer(flow.status, flow.headers, bytes(body[: len(body) // 2]), cut=True)


def injected(status: int) -> Answer:
    message = "Too many requests." if status == 429 else "Internal server error."
    headers = _JSON | ({"retry-after": "1"} if status == 429 else {})
    return Answer(status, headers, dumps(error_body(message, "injected_fault")).encode())


def typed(flow: Flow, held: Exchange | Failure | None, decision: Decision) -> Answer:
    """The user's reply. It keeps the reasoning of a held one, and the secrets that they left."""
    wire, profile, real = flow.wire, flow.profile, []
    message = MessageView("assistant", decision.text, decision.calls)
    if isinstance(held, Exchange):
        real = flow.response.finish().items
        text, *arguments = unmasked(*map(_words, (message, held.view, wire.message(real))))
        pairs = zip(message.calls, arguments, strict=True)
        message = MessageView("assistant", text, tuple(replace(c, arguments=a) for c, a in pairs))
    thinks = profile.needs_reasoning_back and profile.thinks(read_request(flow.forwarded))
    if thinks and not profile.signs_reasoning and wire.message(real).reasoning is None:
        # Without any, the provider would refuse the next request through no fault of the app's.
        message = message._replace(reasoning=PLACEHOLDER)
    return _written(wire, flow.request.body, message, real)


def _words(message: MessageView) -> list[str]:
    return [message.text, *(call.arguments for call in message.calls)]


def _written(wire: WireFormat, request: Json, message: MessageView, real: list[Json]) -> Answer:
    """A reply, streamed if the request asks for that, with the reasoning of the `real` items."""
    response = wire.typed_response(as_text(request.get("model")), message, real)
    if request.get("stream"):
        return Answer(200, _EVENTS, b"".join(wire.events(response)))
    return Answer(200, _JSON, dumps(response).encode())


def recorded(step: Exchange | Failure | Message, wire: WireFormat, request: Json) -> Answer:
    """The recorded bytes, unless they are lost or not in the form that the request asks for."""
    if isinstance(step, Message) or step.capture is None:
        assert not isinstance(step, Failure)
        return _written(wire, request, step.view._replace(reasoning=None), step.items_for(wire))
    capture, reader = step.capture, wire.reader()
    answer = Answer(capture.status, capture.headers, capture.response.encode())
    reader.feed(answer.body)
    if isinstance(step, Failure):
        if not capture.status:
            return refusal(502, Text("No response was recorded.", "录制时没有收到响应。"))
        return replace(answer, cut=capture.status < 300 and not (reader.streamed and reader.error))
    # An injected fault is in the step's items, and not in the bytes.
    if step.injected or capture.response == MASK or reader.streamed != bool(request.get("stream")):
        return _written(wire, request, step.view._replace(reasoning=None), step.items)
    return answer
