"""DeepSeek's HTTP API with no socket: a request's bytes in, a response's bytes out."""

import random
import string
from collections import OrderedDict
from dataclasses import dataclass, replace
from threading import Lock
from uuid import uuid4

from toolstep.core import limits
from toolstep.core.json import Json, dumps, loads
from toolstep.core.patch import found_at
from toolstep.core.profiles import DEEPSEEK
from toolstep.core.text import ToolstepError
from toolstep.core.wire import WIRES, MessageView, WireFormat, error_body, wire_at
from toolstep.doctor.check import refusal
from toolstep.doctor.rule import OWN_TOOLS, CheckedRequest
from toolstep.simulator.planner import plan
from toolstep.simulator.reply import response_to

REMEMBERED_IDS = 50_000
MODELS = (DEEPSEEK.default_model, "deepseek-v4-pro")

_RANDOM = random.SystemRandom()


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    content_type: str
    chunks: list[bytes]


def _json(body: Json, status: int = 200, content_type: str = "application/json") -> Response:
    return Response(status, content_type, [dumps(body).encode()])


def _refused(message: str) -> Response:
    """DeepSeek labels a body that it cannot read as JSON, and its other refusals as bytes."""
    if message.startswith("Failed to "):
        return _json(error_body(message), 400)
    body = error_body(f"{message} (request_id: {uuid4()})")
    return _json(body, 400, "application/octet-stream")


def _planned(body: Json, wire: WireFormat) -> MessageView:
    """The planner's reply to an accepted request. It is offered no built-in tool."""
    request = CheckedRequest(body, DEEPSEEK.speaking(wire.api))
    tools = [tool for tool in request.named_tools if request.type_of(tool) in OWN_TOOLS]
    view = replace(request.view, tools=tools)
    if request.thinks and view.choice == "required":  # Only Messages takes this, and ignores it.
        view = replace(view, choice="auto")
    wants_json = found_at(body, (*wire.keys.output_format, "type")) == "json_object"
    planned = plan(view, as_json=wants_json)
    return planned if request.thinks else planned._replace(reasoning=None)


class Simulator:
    """Safe to share between threads. It takes any key, or none."""

    def __init__(self, remember_ids: bool = False) -> None:
        self._remember_ids = remember_ids
        self._issued: OrderedDict[str, None] = OrderedDict()
        self._lock = Lock()

    def respond(self, method: str, path: str, body: bytes) -> Response:
        try:
            limits.REQUEST.check(body)
        except ToolstepError as error:
            return _json(error_body(str(error)), 413)
        path = path.rstrip("/")
        wire, lists = wire_at(path), path.endswith("/models")
        if wire and method == "POST":
            return self._complete(body, wire, path)
        if lists and method == "GET":
            models = [{"id": name, "object": "model", "owned_by": "deepseek"} for name in MODELS]
            return _json({"object": "list", "data": models})
        posts = ", ".join(wire.path for wire in WIRES.values())
        served = f"The simulator serves POST {posts} and GET /models."
        return _json(error_body(served), 405 if wire or lists else 404)

    def _complete(self, body: bytes, wire: WireFormat, path: str) -> Response:
        try:
            request = loads(body)
        except ToolstepError as error:
            return _refused(f"Failed to parse the request body as JSON: {error}")
        if not isinstance(request, dict):
            return _refused(
                "Failed to deserialize the JSON body into the target type: expected an object"
            )
        if message := refusal(request, path, self._issued.__contains__, wire.api):
            return _refused(message)
        response = response_to(request, wire, _planned(request, wire), self._issue_id)
        if request.get("stream"):
            return Response(200, "text/event-stream; charset=utf-8", list(wire.events(response)))
        return _json(response)

    def _issue_id(self, index: int) -> str:
        call_id = f"call_{index:02}_" + "".join(
            _RANDOM.choices(string.ascii_letters + string.digits, k=24)
        )
        if self._remember_ids:
            with self._lock:
                self._issued[call_id] = None
                if len(self._issued) > REMEMBERED_IDS:
                    self._issued.popitem(last=False)
        return call_id
