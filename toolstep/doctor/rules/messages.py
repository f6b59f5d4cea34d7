"""The shape of a Messages request, and the rules that only this format has."""

from collections.abc import Iterator
from itertools import groupby

from toolstep.core.json import as_list, as_object, as_text
from toolstep.core.patch import Path, drop, found_at, put, value_at
from toolstep.core.text import Text
from toolstep.doctor.misfits import (
    BOOLEAN,
    EFFORT,
    NAMED,
    NUMBER,
    OBJECT,
    STRING,
    TEXT_PART,
    Fields,
    Shape,
    anything,
    either,
    list_of,
    refused,
    refusing,
    string_or,
    struct,
    tagged,
    thinking,
    unsigned,
)
from toolstep.doctor.rule import (
    OWN_TOOLS,
    CheckedRequest,
    Fix,
    Violation,
    becomes,
    dropped,
    fix,
    forgotten,
    moved,
    replaced,
    rule,
)
from toolstep.doctor.rules.options import to_auto

_THOUGHTS = ("thinking", "redacted_thinking")
_OWNERS = {"tool_result": "user"} | dict.fromkeys(("tool_use", *_THOUGHTS), "assistant")
_SOURCED = struct("", {"source": OBJECT})
_PARTS = {"text": TEXT_PART, "image": _SOURCED, "document": _SOURCED, "tool_reference": anything}
_OTHERS_PARTS = dict.fromkeys(
    ("image_url", "input_text", "output_text", "input_image", "reasoning"),
    struct("", {"type": refused("a block type of another format")}),
)
_LEAST_BUDGET = 1024


def _blocks(variants: Fields, *, closed: bool = True) -> Shape:
    variants = variants if closed else {**variants, **_OTHERS_PARTS}
    block = tagged("MessagesContentBlock", "type", variants, closed=closed)
    return string_or(list_of(block), "expected a string or a list")


def _request(required: Fields, arguments: Shape, *, closed: bool, **fields: Shape) -> Shape:
    """Anthropic keeps adding kinds of block, so only DeepSeek's list is `closed`."""
    result = _blocks(_PARTS, closed=closed)
    # What streams, SDKs and other formats leave behind. DeepSeek overlooks it.
    strays = (
        {} if closed else refusing("index", "partial_json", "parsed_output", "id", "name", "text")
    )
    blocks = _PARTS | {
        "text": struct("", {"text": STRING}, **strays),
        "thinking": struct("", {"thinking": STRING}, signature=STRING, **strays),
        "tool_use": struct("", {"id": STRING, "name": STRING, "input": arguments}, **strays),
        "tool_result": struct(
            "", {"tool_use_id": STRING}, content=result, is_error=BOOLEAN, **strays
        ),
        **dict.fromkeys(("server_tool_use", "web_search_tool_result", "tool_addition"), anything),
    }
    message = struct("", {"content": _blocks(blocks, closed=closed)}, **strays)
    roles = dict.fromkeys(("user", "assistant", "system"), message)
    tool = either(
        # Anthropic takes a null type for none.
        lambda value: "type" in as_object(value) and (closed or value["type"] is not None),
        struct("", {"type": STRING}),
        struct("MessagesTool", {"name": STRING}, description=STRING),
    )
    mode = struct("", {}, disable_parallel_tool_use=BOOLEAN)
    choices = {"auto": mode, "any": mode, "tool": NAMED, "none": anything}
    return struct(
        "MessagesRequest",
        {
            "model": STRING,
            "messages": list_of(tagged("MessagesMessage", "role", roles)),
            **required,
        },
        system=_blocks({"text": TEXT_PART}),
        temperature=NUMBER,
        top_p=NUMBER,
        stop_sequences=list_of(STRING),
        stream=BOOLEAN,
        tools=list_of(tool),
        tool_choice=tagged("MessagesToolChoice", "type", choices),
        output_config=struct("MessagesOutputConfig", {}, effort=EFFORT),
        metadata=struct("MessagesMetadata", {}, user_id=STRING),
        **fields,
    )


SHAPES = {
    "deepseek": _request(
        {}, anything, closed=True, max_tokens=unsigned(32), thinking=thinking("MessagesThinking")
    ),
    "original": _request(
        {"max_tokens": unsigned(32)}, OBJECT, closed=False, thinking=struct("", {"type": STRING})
    ),
}


def reshape(request: CheckedRequest, path: Path, value: object) -> Fix | None:
    """The fix for a value that does not fit, where it is particular to this format."""
    default = request.profile.required.get("max_tokens")
    match path:
        case ("max_tokens",) if default and not as_text(value).isdigit():
            return becomes(path, request.body.get("max_completion_tokens") or default)
        case ("messages", _, "content", _, "type") if value == "redacted_thinking":
            return forgotten(path[:4])
    return None


def _in_messages(request: CheckedRequest) -> bool:
    """False for the lint, which gives Anthropic's rules tools written in Chat Completions."""
    return request.wire.api == "messages"


def _thinking_type(request: CheckedRequest) -> object:
    return found_at(request.body, ("thinking", "type"))


@rule(
    Text("A tool has a type that is not offered here.", "工具的 type 在这里不受支持。"),
    Text(
        "Leave type out of your own tools. Gateways sometimes add it.",
        "自己定义的工具不要带 type。有些网关会自动加上它。",
    ),
)
def tool_type(request: CheckedRequest) -> Iterator[Violation]:
    for tool in request.tools if _in_messages(request) else ():
        path, kind = (*tool.path, "type"), request.type_of(tool)
        unknown = request.to_deepseek and not kind.startswith("web_search")
        if kind and (unknown or kind == "function"):
            yield Violation(path, dropped(path) if kind in OWN_TOOLS else None, {"kind": kind})


@rule(
    Text("A tool has no input_schema.", "工具缺少 input_schema。"),
    Text(
        'For a tool without parameters, send {"type": "object"}.',
        '没有参数的工具请发送 {"type": "object"}。',
    ),
)
def schema_missing(request: CheckedRequest) -> Iterator[Violation]:
    for tool in request.named_tools if _in_messages(request) else ():
        if tool.parameters is None and request.type_of(tool) in OWN_TOOLS:
            path, unread = request.parameters_path(tool), not request.offers_tools
            mend = becomes(path, {"type": "object"})
            yield Violation(path, mend, {"name": tool.name}, tolerated=unread)


@rule(
    Text("The conversation opens with a system message.", "对话以 system 消息开头。"),
    Text("Send the system prompt in the field system.", "请把系统提示词放在 system 字段中。"),
)
def system_message(request: CheckedRequest) -> Iterator[Violation]:
    for path, message in request.items[:1]:
        if message.get("role") == "system":
            edits = request.wire.put_instruction(request.body, request.wire.message([message]).text)
            yield Violation(path, fix("Moved it to system.", "移到了 system。", drop(path), *edits))


@rule(
    Text("A block is in a message of the wrong role.", "内容块所在消息的 role 不对。"),
    Text(
        "thinking and tool_use belong to the assistant, and tool_result to the user.",
        "thinking 和 tool_use 属于 assistant 消息，tool_result 属于 user 消息。",
    ),
)
def block_misplaced(request: CheckedRequest) -> Iterator[Violation]:
    for path, message in request.items:
        role, content = message.get("role"), as_list(message.get("content"))
        kinds = [as_text(as_object(block).get("type")) for block in content]
        owners = [_OWNERS.get(kind, role) for kind in kinds]
        for n in [n for n, owner in enumerate(owners) if owner != role][:1]:
            runs = groupby(zip(owners, content, strict=True), lambda pair: pair[0])
            split = [{"role": owner, "content": [b for _, b in run]} for owner, run in runs]
            mend = fix(
                "Gave each block a message of its own role.",
                "把各内容块放进了对应 role 的消息。",
                *replaced(path, split),
            )
            yield Violation((*path, "content", n), mend, {"kind": kinds[n], "role": owners[n]})


@rule(
    Text("A text block is empty or only spaces.", "text 块为空或只有空白。"),
    Text(
        "A reply with only calls is often saved like this. Leave the block out.",
        "只有工具调用的回复常会被存成这样，请不要发送这个块。",
    ),
)
def text_blank(request: CheckedRequest) -> Iterator[Violation]:
    for path, block in request.parts:
        if block.get("type") == "text" and not as_text(block.get("text")).strip():
            yield Violation(path, dropped(path), tolerated=bool(block.get("text")))


@rule(
    Text("A message has no content.", "消息没有任何内容。"),
    Text(
        "An empty reply was saved, or a filter removed every block. Leave the message out.",
        "可能是保存了空回复，或过滤时删掉了所有内容块。请不要发送这条消息。",
    ),
)
def content_empty(request: CheckedRequest) -> Iterator[Violation]:
    for path, message in request.items:
        role, content = message.get("role"), message.get("content")
        prefill = role == "assistant" and path == request.items[-1][0]
        empty = content == [] if request.to_deepseek else content in ([], "") and not prefill
        if empty and role != "system":
            yield Violation((*path, "content"), dropped(path))


@rule(
    Text(
        "One reply's results are spread over several messages.",
        "同一条回复的工具结果分散在多条消息中。",
    ),
    Text(
        "Put all the tool_result blocks in one user message.",
        "请把所有 tool_result 块放进同一条 user 消息。",
    ),
)
def results_split(request: CheckedRequest) -> Iterator[Violation]:
    for group in request.pairing.groups:
        results = [result for result in group.following if len(result.path) > 2]
        first = [result for result in results if result.position == results[0].position]
        if later := results[len(first) :]:
            blocks = [value_at(request.body, result.path) for result in later]
            gathered = fix(
                "Moved the results into one message.",
                "把工具结果移到了同一条消息中。",
                *(drop(result.path) for result in later),
                *request.wire.put_results(first[-1], blocks),
            )
            facts = {"index": group.reply.position, "ids": ", ".join(r.call_id for r in later)}
            yield Violation(later[0].path, gathered, facts)


_SIGNED = Text(
    "Send thinking blocks back whole and in order. They are signed, so they cannot be made up, "
    "edited or brought from another provider.",
    "请按原顺序完整回传 thinking 块。它们带有签名，无法伪造、修改或从其他服务商带入。",
)


@rule(Text("A thinking block has no signature.", "thinking 块缺少 signature。"), _SIGNED)
def thinking_unsigned(request: CheckedRequest) -> Iterator[Violation]:
    for path, block in request.parts:
        if block.get("type") == "thinking" and not block.get("signature"):
            yield Violation(path, forgotten(path))


@rule(
    Text(
        "Thinking is enabled, but the reply that began this turn does not start with its thinking.",
        "思考模式已开启，但本轮的第一条回复没有以 thinking 块开头。",
    ),
    _SIGNED,
)
def thinking_dropped(request: CheckedRequest) -> Iterator[Violation]:
    turn = [reply for reply in request.replies if reply.position >= request.turn_start]
    if _thinking_type(request) != "enabled" or not (turn and turn[0].calls):
        return
    path = (*turn[0].path, "content")
    kinds = [as_object(block).get("type") for block in value_at(request.body, path)]
    if kinds[0] not in _THOUGHTS:
        mend = fix(
            "Turned thinking off, because a signed block cannot be invented.",
            "关闭了思考模式，因为带签名的内容块无法虚构。",
            put(("thinking",), {"type": "disabled"}),
        )
        if later := [n for n, kind in enumerate(kinds) if kind in _THOUGHTS]:
            mend = moved(request, (*path, later[0]), (*path, 0))
        yield Violation(path, mend, {"kind": kinds[0]})


@rule(
    Text("This model does not take this type of thinking.", "该模型不接受这种 thinking 类型。"),
    Text(
        "Claude 4.5 and earlier take enabled with budget_tokens, and 4.7 onwards take adaptive. "
        "Some of the newest cannot turn thinking off.",
        "Claude 4.5 及更早的模型使用 enabled 和 budget_tokens，4.7 起使用 adaptive。"
        "部分最新模型无法关闭思考模式。",
    ),
)
def thinking_type(request: CheckedRequest) -> Iterator[Violation]:
    kind, profile, model = _thinking_type(request), request.profile, request.model
    switch = profile.required_fields(model) | profile.thinking_fields(
        model, kind not in ("disabled", "between_tools")
    )
    if "thinking" in switch and kind not in (None, switch["thinking"]["type"]):
        mend = becomes(("thinking",), switch["thinking"])
        yield Violation(("thinking", "type"), mend, {"kind": kind})


@rule(
    Text(
        "budget_tokens must be at least 1024, and less than max_tokens.",
        "budget_tokens 至少为 1024，且必须小于 max_tokens。",
    ),
    Text(
        "Thinking counts toward max_tokens, so leave room for the answer too.",
        "思考内容计入 max_tokens，请同时为回答留出余量。",
    ),
)
def thinking_budget(request: CheckedRequest) -> Iterator[Violation]:
    path, most = ("thinking", "budget_tokens"), request.body.get("max_tokens")
    if _thinking_type(request) == "enabled":
        budget = found_at(request.body, path)
        if not isinstance(budget, int) or budget < _LEAST_BUDGET:
            yield Violation(path, becomes(path, _LEAST_BUDGET))
        elif isinstance(most, int) and most <= budget:
            yield Violation(("max_tokens",), becomes(("max_tokens",), budget + most))


@rule(
    Text(
        "A tool call cannot be forced while thinking has a budget.",
        "thinking 为 enabled 时不能强制调用工具。",
    ),
    Text(
        "Use tool_choice auto, adaptive thinking if the model has it, or no thinking.",
        "请改用 tool_choice auto、改用 adaptive 思考（如果模型支持），或关闭思考模式。",
    ),
)
def forced_choice_budget(request: CheckedRequest) -> Iterator[Violation]:
    if _thinking_type(request) == "enabled" and request.view.choice in ("required", "named"):
        yield Violation(("tool_choice",), to_auto(request))
