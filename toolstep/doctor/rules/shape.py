"""The rule on a request's JSON shape, and the repair of a value that does not fit it."""

from collections.abc import Iterator

from toolstep.core.json import as_object, as_text, parsed
from toolstep.core.patch import Path, drop, found_at
from toolstep.core.text import Text
from toolstep.core.wire import CHOICE_MODES, WIRES
from toolstep.doctor.misfits import UNKNOWN_FIELD, Misfit
from toolstep.doctor.rule import CheckedRequest, Fix, Violation, aside, becomes, fix, rule, without
from toolstep.doctor.rules import chat, messages, responses

_SHAPES = {"chat": chat.SHAPES, "responses": responses.SHAPES, "messages": messages.SHAPES}
_RESHAPE = {"chat": chat.reshape, "responses": responses.reshape, "messages": messages.reshape}
_EFFORTS: dict[str, object] = {"off": "none", "disabled": "none"}
_SYNONYMS: dict[str, dict[str, object]] = {
    "role": {
        "developer": "system",
        "human": "user",
        "ai": "assistant",
        "model": "assistant",
        "function": "tool",
    },
    "reasoning_effort": _EFFORTS,
    "effort": _EFFORTS,
    "thinking": {
        word: {"type": state}
        for state, words in {"enabled": ("true", "on"), "disabled": ("false", "off")}.items()
        for word in (state, *words)
    },
}
_CHOICES = {"any": "required", "true": "required", "false": "none"}
_BLANKS: dict[str, object] = {
    **dict.fromkeys(("content", "output", "thinking", "tool_call_id", "tool_use_id"), ""),
    "arguments": "{}",
    "input": {},
    "summary": [],
}
"""What stands in for a required value that is missing."""
_IDENTIFIERS = ("type", "name", "model", "signature", "encrypted_content")
"""Strings that the JSON of some other value cannot stand in for."""


@rule(
    Text(
        "A value does not have the shape that the API expects.", "某个值的结构不符合 API 的要求。"
    ),
    Text(
        "Objects were probably put in the request without being converted. Content and arguments "
        "are strings (use json.dumps), and roles are system, user, assistant and tool.",
        "多半是把对象未经转换就放进了请求。content 和 arguments 应为字符串（用 json.dumps 转换），"
        "role 应为 system、user、assistant 或 tool。",
    ),
    responses=Text(
        "In Responses, tools are flat, arguments and output are strings, and text parts are "
        "input_text, or output_text for the assistant. There is no tool role.",
        "在 Responses 中，工具定义不嵌套，arguments 和 output 是字符串，文本块的类型是 input_text"
        "（assistant 用 output_text），也没有 tool 角色。",
    ),
    messages=Text(
        "In Messages, tool_choice and a call's input are objects, a result's content is a string "
        "or blocks, and Anthropic requires max_tokens. There is no tool role.",
        "在 Messages 中，tool_choice 和调用的 input 是对象，结果的 content 是字符串或内容块，"
        "Anthropic 还要求 max_tokens，也没有 tool 角色。",
    ),
)
def request_shape(request: CheckedRequest) -> Iterator[Violation]:
    for misfit in _SHAPES[request.wire.api][request.profile.dialect](request.body):
        place = _place(misfit)
        facts = {"problem": f"{place}: {misfit.problem}" if place else misfit.problem}
        mend = _reshape(request, misfit)
        yield Violation(misfit.path, mend, facts, aside(misfit.problem), noticed_at=0)


def _place(misfit: Misfit) -> str:
    """Where DeepSeek says that a misfit is. It does not look inside a message, but for its role."""
    path = misfit.path[:-1] if misfit.problem.startswith("missing field") else misfit.path
    if path[:1] == ("messages",) and path[2:] != ("role",):
        path = path[:2]
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path)[1:]


def _reshape(request: CheckedRequest, misfit: Misfit) -> Fix | None:
    """Turn the value into what was plainly meant. Only failing that, drop it if it is optional."""
    path, value = misfit.path, found_at(request.body, misfit.path)
    dropped = fix("Dropped the value.", "删除了该值。", drop(path))
    if misfit.problem == UNKNOWN_FIELD:
        return dropped
    if mend := _RESHAPE[request.wire.api](request, path, value):
        return mend
    match path:
        case ("model",) if request.profile.default_model:
            return becomes(path, request.profile.default_model)
        case ("tools", _, "type") | (_, _, "tool_calls", _, "type"):
            return becomes(path, "function")
        case (_, index, _, n, "id") if value is None:
            return becomes(path, f"call_{index}_{n}")
        case (*_, "content" | "system") if as_object(value).get("type") == "text":
            return becomes(path, [value])
        case (*_, "content" | "output" | "system", int()):
            return _text_part(request, path)
        case (*_, "content" | "output" | "system", int(), "type" | "text"):
            return _text_part(request, path[:-1])
        case ("tool_choice", *_) if path[-1] != "disable_parallel_tool_use":
            return _choice(request)
    for meant in _readings(str(path[-1]), value):
        # A misfit further inside is left for the repair's next round.
        if all(inner.path for inner in misfit.expected(meant)):
            return becomes(path, meant)
    if misfit.optional:
        return dropped
    return without(str(path[0])) if path[0] in ("thinking", "response_format", "text") else None


def _readings(key: str, value: object) -> Iterator[object]:
    """What a value of the wrong type or spelling could stand for, the likeliest first."""
    text = as_text(value)
    if text.lower() in _SYNONYMS.get(key, {}):
        yield _SYNONYMS[key][text.lower()]
    if not text and key in _BLANKS:
        yield _BLANKS[key]
    if text.isalpha() and isinstance(value, str):
        yield parsed(text.lower())  # "User", or "True"
    if text and key not in _IDENTIFIERS:
        yield from (text, parsed(text))  # json.dumps was left out, or called twice
    if value and isinstance(value, dict | str):
        yield [value]


def _text_part(request: CheckedRequest, path: Path) -> Fix | None:
    """A string or plain data becomes text. A block of another type, such as an image, cannot."""
    part, kind = found_at(request.body, path), "text"
    if request.wire.api == "responses":
        said = found_at(request.body, (*path[:2], "role")) == "assistant"
        kind = "output_text" if said else "input_text"
    if "text" in as_object(part):
        return becomes(path, part | {"type": kind, "text": as_text(part["text"])})
    if as_object(part).get("type") not in (None, "json"):
        return None
    return becomes(path, {"type": kind, "text": as_text(part)})


def _choice(request: CheckedRequest) -> Fix:
    """The same choice in this format's words, in whichever format's it was written."""
    sent, names = request.body["tool_choice"], [tool.name for tool in request.named_tools]
    views = [wire.view({"tool_choice": sent}) for wire in WIRES.values()]
    meant = [*(view.chosen for view in views), *(view.choice for view in views)]
    for choice in (*meant, _CHOICES.get(as_text(sent).lower())):
        if choice in CHOICE_MODES or choice in names:
            return becomes(("tool_choice",), request.wire.write_choice(str(choice)))
    return without("tool_choice")
