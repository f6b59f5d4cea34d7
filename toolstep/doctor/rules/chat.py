"""The shape of a Chat Completions request, and the rules that only this format has."""

from collections.abc import Iterator, Sequence
from typing import Any

from toolstep.core.json import Json, as_list, as_object, as_text
from toolstep.core.patch import Path, drop, found_at, put, value_at
from toolstep.core.text import Text
from toolstep.doctor.misfits import (
    BOOLEAN,
    EFFORT,
    FUNCTION,
    NAMED,
    NUMBER,
    STRING,
    TEXT_PART,
    Fields,
    Misfit,
    Shape,
    anything,
    list_of,
    one_of,
    string_or,
    struct,
    tagged,
    thinking,
    unsigned,
)
from toolstep.doctor.rule import CheckedRequest, Fix, Violation, dropped, fix, rule

_SKIP_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}
_TYPE = {"type": one_of("function")}
_TOOL = struct("ChatCompletionTool", _TYPE | {"function": FUNCTION})
_NAMED_CHOICE = struct("", _TYPE | {"function": NAMED})
_CALLED = struct("ChatCompletionFunctionCall", {"name": STRING, "arguments": STRING})
_CALL = struct("ChatCompletionToolCall", {"id": STRING, **_TYPE, "function": _CALLED})
_PARTS = {
    "text": TEXT_PART,
    "image_url": struct("", {"image_url": struct("ChatCompletionImageUrl", {"url": STRING})}),
    "file": anything,
}


def _choice(value: Any) -> Sequence[Misfit]:
    fits = value in ("none", "auto", "required") or not _NAMED_CHOICE(value)
    return () if fits else [Misfit("expected one of `none`, `auto`, `required` or a tool")]


def _roles(*, other_parts: bool, call: Shape) -> dict[str, Shape]:
    part = tagged("ChatCompletionRequestContentBlock", "type", _PARTS, closed=not other_parts)
    content = string_or(list_of(part), "content should be a string or a list")
    spoken = struct("", {"content": content}, name=STRING)
    return {
        "system": spoken,
        "user": spoken,
        "assistant": struct(
            "", {}, content=content, name=STRING, reasoning_content=STRING, tool_calls=list_of(call)
        ),
        "tool": struct("", {"content": content, "tool_call_id": STRING}),
    }


def _request(roles: Fields, **fields: Shape) -> Shape:
    messages = list_of(tagged("ChatCompletionRequestMessage", "role", roles))
    return struct(
        "ChatCompletionRequest",
        {"model": STRING, "messages": messages},
        stream=BOOLEAN,
        stream_options=struct("ChatCompletionStreamOptions", {}, include_usage=BOOLEAN),
        stop=string_or(list_of(STRING), "expected a string or a list"),
        logprobs=BOOLEAN,
        temperature=NUMBER,
        top_p=NUMBER,
        frequency_penalty=NUMBER,
        presence_penalty=NUMBER,
        **fields,
    )


def _or_custom(shape: Shape) -> Shape:
    """OpenAI has other kinds of tool beside functions."""
    return tagged("ChatCompletionTool", "type", {"function": shape}, closed=False)


_FORMATS = {
    "json_object": anything,
    "json_schema": struct("", {"json_schema": anything}),
    "regex": struct("", {"regex": STRING}),
    "text": anything,
}

SHAPES = {
    "deepseek": _request(
        _roles(other_parts=False, call=_CALL)
        | {"latest_reminder": struct("", {"content": STRING})},
        tools=list_of(_TOOL),
        tool_choice=_choice,
        thinking=thinking("ChatCompletionThinking"),
        reasoning_effort=EFFORT,
        response_format=tagged("ChatCompletionResponseFormat", "type", _FORMATS),
        max_tokens=unsigned(32),
        n=unsigned(8),
        top_logprobs=unsigned(8),
        seed=unsigned(64),
    ),
    "original": _request(
        _roles(other_parts=True, call=_or_custom(_CALL))
        | {"developer": anything, "function": anything},
        tools=list_of(_or_custom(_TOOL)),
        tool_choice=lambda v: (_or_custom(_choice) if isinstance(v, dict) else _choice)(v),
    ),
}


def reshape(request: CheckedRequest, path: Path, value: object) -> Fix | None:
    """The fix for a value that does not fit, where it is particular to this format."""
    match path:
        case ("messages", _, "content", _, "type") if value in ("reasoning", "thinking"):
            return _reasoning_block(request, path[:4])
        case ("messages", _, "content", _, "type") if _repeats_a_call(request, path[:4]):
            return fix(
                "Dropped a block that repeats a call.", "删除了重复调用的内容块。", drop(path[:4])
            )
    return None


def _repeats_a_call(request: CheckedRequest, block: Path) -> bool:
    calls = as_list(found_at(request.body, (*block[:2], "tool_calls")))
    return found_at(request.body, (*block, "id")) in [as_object(c).get("id", "") for c in calls]


def _reasoning_block(request: CheckedRequest, path: Path) -> Fix:
    message, block = value_at(request.body, path[:2]), value_at(request.body, path)
    if message.get("reasoning_content"):
        return fix("Dropped the reasoning block.", "删除了思考内容块。", drop(path))
    return fix(
        "Moved the reasoning block's text to reasoning_content.",
        "把思考内容块的文本移到了 reasoning_content。",
        drop(path),
        put((*path[:2], "reasoning_content"), as_text(block.get(block["type"], block.get("text")))),
    )


@rule(
    Text("This model does not read images.", "该模型不支持图片输入。"),
    Text(
        "Send text only, or use a model that reads images.", "请只发送文本，或改用支持图片的模型。"
    ),
)
def image_input(request: CheckedRequest) -> Iterator[Violation]:
    for path, part in request.parts:
        if part.get("type") == "image_url":
            yield Violation(path, dropped(path))


def _assistants(request: CheckedRequest, start: int = 0) -> list[tuple[Path, Json]]:
    return [(path, item) for path, item in request.items[start:] if item.get("role") == "assistant"]


@rule(
    Text("tool_calls is an empty array.", "tool_calls 是空数组。"),
    Text("Leave the field out when there are no calls.", "没有工具调用时，请不要带这个字段。"),
)
def tool_calls_empty(request: CheckedRequest) -> Iterator[Violation]:
    for path, message in _assistants(request):
        if message.get("tool_calls") == []:
            yield Violation((*path, "tool_calls"), dropped((*path, "tool_calls")))


@rule(
    Text(
        "An assistant message has neither content nor tool calls.",
        "assistant 消息既没有 content，也没有工具调用。",
    ),
    Text(
        "A reply that ended while the model was still thinking is often saved like this. "
        'Skip it, or send "" as its content.',
        '回复在思考阶段就中断时，常会被存成这样。请跳过它，或把 content 设为 ""。',
    ),
)
def assistant_empty(request: CheckedRequest) -> Iterator[Violation]:
    for path, message in _assistants(request):
        if message.get("content") is None and not message.get("tool_calls"):
            edit = put((*path, "content"), "")
            yield Violation(path, fix('Set content to "".', '把 content 设为 ""。', edit))


@rule(
    Text("An assistant message holds nothing at all.", "assistant 消息没有任何内容。"),
    Text(
        "A reply that failed or was filtered is often saved like this. Leave it out.",
        "失败或被过滤的回复常会被存成这样，请不要发送它。",
    ),
)
def assistant_blank(request: CheckedRequest) -> Iterator[Violation]:
    for path, message in _assistants(request):
        if not any(map(message.get, ("content", "tool_calls", "reasoning_content", "partial"))):
            yield Violation(path, dropped(path))


@rule(
    Text(
        "The first call of an assistant message lacks its thought signature.",
        "assistant 消息的第一个工具调用缺少 thought signature。",
    ),
    Text(
        "Send each call back whole, with extra_content.google.thought_signature. "
        "LangChain's ChatOpenAI drops it.",
        "请完整回传每个调用，包括 extra_content.google.thought_signature。"
        "LangChain 的 ChatOpenAI 会丢掉它。",
    ),
)
def signature_missing(request: CheckedRequest) -> Iterator[Violation]:
    for at, _ in _assistants(request, request.turn_start):
        call = found_at(request.body, path := (*at, "tool_calls", 0))
        signature = found_at(call, ("extra_content", "google", "thought_signature"))
        if isinstance(call, dict) and not signature:
            skipped = fix(
                "Invented a signature that tells Google to skip the check. "
                "The model loses its earlier reasoning.",
                "虚构了一个让 Google 跳过校验的签名，模型会丢失之前的思考内容。",
                put((*path, "extra_content"), _SKIP_SIGNATURE),
            )
            yield Violation(path, skipped)


@rule(
    Text(
        "An assistant message with tool calls lacks its reasoning_details.",
        "带工具调用的 assistant 消息缺少 reasoning_details。",
    ),
    Text(
        "Send the field back unchanged. It is signed, so it cannot be made up. "
        "LangChain's ChatOpenAI drops it.",
        "请原样回传该字段。它带有签名，无法伪造；LangChain 的 ChatOpenAI 会丢掉它。",
    ),
)
def reasoning_details_missing(request: CheckedRequest) -> Iterator[Violation]:
    for path, message in _assistants(request, request.turn_start):
        if as_list(message.get("tool_calls")) and not message.get("reasoning_details"):
            yield Violation(path)
