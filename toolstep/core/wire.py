"""Chat Completions JSON, and tolerant views of it. Messages stay dicts, so no field is lost."""

from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json, to_json

from toolstep.core.limits import JSON_DEPTH
from toolstep.core.text import ToolstepError

Json = dict[str, Any]


def loads(data: str | bytes) -> Any:
    """Parse strict JSON: nothing is repaired or completed."""
    try:
        return from_json(data, allow_inf_nan=False)
    except (ValueError, TypeError) as error:
        if "recursion limit" in str(error):
            raise too_deep() from error
        raise not_json(error) from error


def too_deep() -> ToolstepError:
    return ToolstepError(
        f"The JSON is nested deeper than the limit of {JSON_DEPTH} levels.",
        f"JSON 的嵌套超过了 {JSON_DEPTH} 层的上限。",
    )


def not_json(error: Exception) -> ToolstepError:
    return ToolstepError(f"Not valid JSON: {error}.", f"不是合法的 JSON：{error}。")


def parsed(text: str) -> object:
    """JSON where the text is JSON, and otherwise the text itself."""
    try:
        return loads(text)
    except ToolstepError:
        return text


def dumps(value: object, *, indent: int | None = None) -> str:
    """JSON text with Chinese left as it is. Compact unless indented."""
    return to_json(value, indent=indent).decode()


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: object) -> str:
    """A string as it is, null as nothing, and anything else as JSON."""
    if isinstance(value, str):
        return value
    return "" if value is None else dumps(value)


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """As the model wrote them, which need not be valid JSON."""

    def parsed(self) -> Json | None:
        """The arguments, if they are a whole JSON object."""
        arguments = parsed(self.arguments)
        return arguments if isinstance(arguments, dict) else None

    def to_wire(self) -> Json:
        function = {"name": self.name, "arguments": self.arguments}
        return {"id": self.id, "type": "function", "function": function}


def calls_of(message: Json) -> list[ToolCall]:
    calls = []
    for call in map(as_object, as_list(message.get("tool_calls"))):
        function = as_object(call.get("function"))
        name, arguments = as_text(function.get("name")), as_text(function.get("arguments"))
        calls.append(ToolCall(as_text(call.get("id")), name, arguments))
    return calls


def content_of(message: Json) -> str:
    """The message's text, whether its content is a string or a list of parts."""
    content = message.get("content")
    if isinstance(content, list):
        return "".join(as_text(as_object(part).get("text", part)) for part in content)
    return as_text(content)


def reasoning_of(message: Json) -> str | None:
    """The reasoning under either of its names. Empty reasoning is not absent reasoning."""
    for key in ("reasoning_content", "reasoning"):
        if isinstance(message.get(key), str):
            return str(message[key])
    return None


def error_body(message: str, kind: str = "invalid_request_error") -> Json:
    """An error in OpenAI's format, as DeepSeek fills it in."""
    return {"error": {"message": message, "type": kind, "param": None, "code": kind}}
