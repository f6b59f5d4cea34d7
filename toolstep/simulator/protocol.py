"""DeepSeek's HTTP API with no socket: a request's bytes in, a response's bytes out."""

import random
import re
import string
from collections import OrderedDict
from dataclasses import dataclass
from threading import Lock
from uuid import uuid4

from toolstep.core import limits
from toolstep.core.profiles import DEEPSEEK
from toolstep.core.text import ToolstepError
from toolstep.core.wire import Json, dumps, error_body, loads
from toolstep.doctor.check import refusal
from toolstep.simulator.completion import Completion
from toolstep.simulator.planner import plan

REMEMBERED_IDS = 50_000
MODELS = (DEEPSEEK.default_model, "deepseek-v4-pro")

_ROUTE = re.compile(r"(.*?)/(chat/completions|models)/?")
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
        route = _ROUTE.fullmatch(path)
        if route and (method, route[2]) == ("POST", "chat/completions"):
            return self._complete(body, DEEPSEEK.base_url + route[1])
        if route and (method, route[2]) == ("GET", "models"):
            models = [{"id": name, "object": "model", "owned_by": "deepseek"} for name in MODELS]
            return _json({"object": "list", "data": models})
        served = "The simulator serves POST /chat/completions and GET /models."
        return _json(error_body(served), 405 if route else 404)

    def _complete(self, body: bytes, base_url: str) -> Response:
        try:
            request = loads(body)
        except ToolstepError as error:
            return _refused(f"Failed to parse the request body as JSON: {error}")
        if not isinstance(request, dict):
            return _refused(
                "Failed to deserialize the JSON body into the target type: expected an object"
            )
        if message := refusal(request, base_url, self._issued.__contains__):
            return _refused(message)
        completion = Completion.of(request, plan(request), DEEPSEEK.thinks(request), self._issue_id)
        if request.get("stream"):
            return Response(200, "text/event-stream; charset=utf-8", completion.events())
        return _json(completion.whole())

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
