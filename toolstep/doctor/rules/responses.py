"""The shape of a Responses request, and the rules that only this format has."""

from collections.abc import Iterator
from itertools import pairwise

from toolstep.core.json import Json, as_object, as_text
from toolstep.core.patch import Path, found_at, value_at
from toolstep.core.text import Text
from toolstep.core.wire import MessageView
from toolstep.core.wire.responses import is_reference
from toolstep.doctor.misfits import (
    BOOLEAN,
    EFFORT,
    FUNCTION,
    NAMED,
    NUMBER,
    STRING,
    TEXT_PART,
    Fields,
    Shape,
    anything,
    either,
    list_of,
    one_of,
    refused,
    refusing,
    string_or,
    struct,
    tagged,
    unsigned,
)
from toolstep.doctor.rule import (
    CheckedRequest,
    Fix,
    Violation,
    becomes,
    dropped,
    forgotten,
    moved,
    rule,
)

_INPUT_PARTS = {"input_text": TEXT_PART, "input_image": anything, "input_file": anything}
_ID_PREFIXES = {
    "function_call": "fc",
    "function_call_output": "fc",
    "message": "msg",
    "reasoning": "rs",
}


def _parts(name: str, variants: Fields) -> Shape:
    problem = f"{name} should be a string or a list of content blocks"
    return string_or(list_of(tagged("ResponsesContentBlock", "type", variants)), problem)


def _input(said: Fields, heard: Fields, strays: Fields, *, stores: bool, **items: Shape) -> Shape:
    """`said` are the parts of the assistant's messages, and `heard` those of the others.

    `strays` are the fields that a message or a call must not have. A provider that `stores` items
    takes references to them.
    """
    roles = {
        role: struct(
            "", {"content": _parts("content", said if role == "assistant" else heard)}, **strays
        )
        for role in ("user", "assistant", "system", "developer")
    }
    message = tagged("ResponsesInputMessage", "role", roles)
    call = struct("", {"arguments": STRING, "call_id": STRING, "name": STRING}, **strays)
    custom = struct("", {"input": STRING, "call_id": STRING, "name": STRING})
    variants = {"message": message, "function_call": call, "custom_tool_call": custom, **items}
    variants["custom_tool_call_output"] = items["function_call_output"]
    typed = tagged("ResponsesInputItem", "type", variants, closed=False)
    item = either(lambda value: "type" in as_object(value), typed, message)
    if stores:
        item = either(lambda value: is_reference(as_object(value)), anything, item)
    return string_or(list_of(item), "input should be a string or a list of input items")


def _request(required: Fields, choices: Shape, **fields: Shape) -> Shape:
    tool = tagged("ResponsesTool", "type", {"function": FUNCTION, "custom": NAMED}, closed=False)
    modes = either(
        lambda value: value in ("none", "auto", "required"),
        anything,
        refused("expected one of `none`, `auto`, `required` or a tool choice object"),
    )
    formats = {
        "text": anything,
        "json_object": anything,
        "json_schema": struct("", {"name": STRING, "schema": anything}),
    }
    text_format, verbosity = tagged("TextFormat", "type", formats), one_of("low", "medium", "high")
    return struct(
        "ResponsesRequest",
        required,
        instructions=STRING,
        max_output_tokens=unsigned(32),
        reasoning=struct(
            "ResponsesReasoningConfig",
            {},
            effort=EFFORT,
            summary=one_of("auto", "concise", "detailed"),
        ),
        stream=BOOLEAN,
        temperature=NUMBER,
        top_p=NUMBER,
        top_logprobs=unsigned(8),
        text=struct("ResponsesTextConfig", {}, format=text_format, verbosity=verbosity),
        tools=list_of(tool),
        tool_choice=either(lambda value: isinstance(value, dict), choices, modes),
        **fields,
    )


_OUTPUT = {"output": _parts("output", _INPUT_PARTS)}
_ANY_PARTS = _INPUT_PARTS | {"output_text": TEXT_PART}
_CHOICES = {"function": NAMED, "custom": NAMED, "web_search": anything}
SHAPES = {
    "deepseek": _request(
        {"model": STRING},
        tagged("ResponsesToolChoice", "type", _CHOICES),
        input=_input(
            _ANY_PARTS,
            _ANY_PARTS,
            {},
            stores=False,
            function_call_output=struct("", _OUTPUT, call_id=STRING),
            reasoning=struct("", {}, content=list_of(TEXT_PART), encrypted_content=STRING),
        ),
    ),
    "original": _request(
        {},  # A stored `prompt` can name the model.
        tagged("ResponsesToolChoice", "type", _CHOICES, closed=False),
        input=_input(
            {"output_text": TEXT_PART, "refusal": anything},
            _INPUT_PARTS | {"input_audio": anything},
            refusing("index", "name", "parsed_arguments", "reasoning_content"),
            stores=True,
            function_call_output=struct("", _OUTPUT | {"call_id": STRING}),
            reasoning=struct("", {"summary": list_of(TEXT_PART)}),
        ),
        model=STRING,
    ),
}


def reshape(request: CheckedRequest, path: Path, value: object) -> Fix | None:
    """The fix for a value that does not fit, where it is particular to this format."""
    item = as_object(found_at(request.body, path[:2]))
    match path:
        case ("input",) if isinstance(value, dict):
            return becomes(path, [value])
        case ("input", index, "call_id") if value is None:
            return becomes(path, as_text(item.get("id")) or f"call_{index}")
        case ("input", _, "content") if item.get("type") == "reasoning":
            return becomes(path, [{"type": "reasoning_text", "text": as_text(value)}])
        case ("input", _, "content", _, "type") if value == "image_url":
            image = found_at(request.body, (*path[:-1], "image_url"))
            fields = dict(image) if isinstance(image, dict) else {"url": image}
            url = fields.pop("url", None)
            return becomes(path[:-1], {"type": "input_image", "image_url": url} | fields)
    return None


def _items(request: CheckedRequest, reply: MessageView) -> list[tuple[Path, Json]]:
    return [(path, value_at(request.body, path)) for path in reply.paths]


def _reasoning(request: CheckedRequest) -> Iterator[tuple[Path, Json]]:
    return ((path, item) for path, item in request.items if item.get("type") == "reasoning")


@rule(
    Text(
        "The request refers to stored history, which the doctor cannot see.",
        "请求引用了服务端保存的历史，诊断功能看不到这部分内容。",
    ),
    Text(
        "Only the items here were checked. To check it all, send the whole history as input.",
        "只检查了这里的条目。如需完整检查，请把全部历史放进 input。",
    ),
)
def history_unseen(request: CheckedRequest) -> Iterator[Violation]:
    if request.view.continues:
        field = next(filter(request.body.get, ("previous_response_id", "conversation")), "input")
        ignored = Text("DeepSeek stores none, and ignores this.", "DeepSeek 不保存历史，会忽略它。")
        yield Violation((field,), detail=ignored if request.to_deepseek else None)


@rule(
    Text("The request has no input.", "请求中没有 input。"),
    Text("Responses takes the conversation as input.", "Responses 格式用 input 传递对话。"),
)
def input_missing(request: CheckedRequest) -> Iterator[Violation]:
    if request.body.get("input") is None and not request.body.get("instructions"):
        yield Violation(("input",))


@rule(
    Text(
        "The only custom tool here is apply_patch.", "这里只支持 apply_patch 这一个 custom 工具。"
    ),
    Text(
        "Declare it as a function with a string parameter.", "请把它声明为带字符串参数的 function。"
    ),
)
def custom_tool(request: CheckedRequest) -> Iterator[Violation]:
    for tool in request.named_tools:
        if request.type_of(tool) == "custom" and tool.name != "apply_patch":
            yield Violation((*tool.path, "type"), None, {"name": tool.name})


@rule(
    Text(
        "A reasoning item follows the assistant's text, which therefore counts as having none.",
        "reasoning 条目排在 assistant 的文本之后，这段文本因此被视为没有思考内容。",
    ),
    Text("Send the output items in the order in which they came.", "请按收到的顺序回传输出条目。"),
)
def reasoning_late(request: CheckedRequest) -> Iterator[Violation]:
    for reply in request.replies if request.thinks and request.named_tools else ():
        if reply.reasoning_in_place and reply.position >= request.turn_start:
            views = {path: request.wire.message([item]) for path, item in _items(request, reply)}
            first = next(path for path, view in views.items() if view.reasoning_in_place)
            if any(view.text for path, view in views.items() if path < first):
                yield Violation(first, moved(request, first, reply.path))


@rule(
    Text(
        "A reasoning item has plain text, which this provider does not take back.",
        "reasoning 条目带有明文内容，该服务商不接受这样回传。",
    ),
    Text(
        "It came from another provider, such as DeepSeek. Leave such items out after a switch.",
        "它来自 DeepSeek 等其他服务商。切换服务商后请去掉这类条目。",
    ),
)
def reasoning_unsigned(request: CheckedRequest) -> Iterator[Violation]:
    for path, item in _reasoning(request):
        if item.get("content"):
            yield Violation((*path, "content"), forgotten(path))


@rule(
    Text(
        "A reasoning item is sent by its id alone, but nothing is stored.",
        "reasoning 条目只带了 id，但服务端并没有保存它。",
    ),
    Text(
        'With store: false, ask for include: ["reasoning.encrypted_content"] and send that back.',
        '使用 store: false 时，请加上 include: ["reasoning.encrypted_content"] 并回传该内容。',
    ),
)
def reasoning_not_stored(request: CheckedRequest) -> Iterator[Violation]:
    for path, item in _reasoning(request) if request.body.get("store") is False else ():
        if item.get("id") and not item.get("encrypted_content"):
            yield Violation(path, forgotten(path), {"id": item["id"]})


_WHOLE_OUTPUT = Text(
    "Send a response's whole output back unchanged, or drop its reasoning and ids together.",
    "请原样回传响应的整个 output，或者把 reasoning 条目和各条目的 id 一起去掉。",
)


@rule(
    Text(
        "A reasoning item is not followed by the item that it came with.",
        "reasoning 条目后面缺少与它一同返回的条目。",
    ),
    _WHOLE_OUTPUT,
)
def reasoning_alone(request: CheckedRequest) -> Iterator[Violation]:
    unstored = request.body.get("store") is False
    for (path, item), (_, following) in pairwise([*request.items, ((), {})]):
        if item.get("type") != "reasoning" or not item.get("id"):
            continue
        if not following.get("id") and not as_text(following.get("type")).endswith("_call"):
            yield Violation(path, forgotten(path), {"id": item["id"]}, tolerated=unstored)


@rule(
    Text(
        "An item keeps its id, but the reasoning item that it came with is gone.",
        "条目保留了 id，但与它一同返回的 reasoning 条目不见了。",
    ),
    _WHOLE_OUTPUT,
)
def item_without_reasoning(request: CheckedRequest) -> Iterator[Violation]:
    if not request.thinks or request.body.get("store") is False or request.view.continues:
        return
    # A reply may have had no reasoning, unless the model always thinks before it first answers.
    always = request.profile.always_thinks(request.model)
    for before, reply in pairwise(request.view.messages):
        if reply.role == "assistant" and reply.reasoning is None:
            sure = always and before.role != "tool"
            for path, item in _items(request, reply):
                if item.get("id"):
                    place = (*path, "id")
                    facts = {"id": item["id"], "kind": item.get("type", "message")}
                    yield Violation(place, dropped(place), facts, tolerated=not sure)


@rule(
    Text(
        "An item's id is repeated, or is not one of this provider's.",
        "条目的 id 重复，或并非该服务商生成。",
    ),
    Text(
        "id names a stored item, and call_id pairs a call with its output. "
        "Leave out any id that the provider did not give, and send each item once.",
        "id 指服务端保存的条目，call_id 才用于配对调用和输出。"
        "不是该服务商给出的 id 请不要发送，每个条目也只发送一次。",
    ),
)
def item_id_invalid(request: CheckedRequest) -> Iterator[Violation]:
    seen = set()
    for path, item in request.items:
        kind, given = as_text(item.get("type", "message")), item.get("id")
        if isinstance(given, str) and (prefix := _ID_PREFIXES.get(kind)):
            if given in seen or not given.startswith(prefix):
                mend = forgotten(path) if kind == "reasoning" else dropped((*path, "id"))
                yield Violation((*path, "id"), mend, {"id": given, "prefix": prefix})
            seen.add(given)
