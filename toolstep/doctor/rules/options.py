"""Rules on tool_choice, thinking and the format of the reply."""

import re
from collections.abc import Iterator

from toolstep.core.json import as_text
from toolstep.core.patch import found_at, put
from toolstep.core.text import Text
from toolstep.doctor.rule import CheckedRequest, Fix, Violation, dropped, fix, rule, without

_CHOICE = ("tool_choice",)
_IGNORED = {
    "enable_thinking": Text(
        'Its switch is thinking: {"type": …}.', '对应的开关是 thinking: {"type": …}。'
    ),
    "max_completion_tokens": Text("It reads max_tokens.", "它只认 max_tokens。"),
    "parallel_tool_calls": Text("Parallel calls stay possible.", "模型仍可能并行调用。"),
    "extra_body": Text("Its fields belong at the top level.", "其中的字段应放在请求顶层。"),
}


def to_auto(request: CheckedRequest) -> Fix:
    return fix(
        "Set tool_choice to auto, so the model may now answer without a call.",
        "把 tool_choice 改为 auto，模型因此可能不调用工具而直接回答。",
        put(_CHOICE, request.wire.write_choice("auto")),
    )


@rule(
    Text("tool_choice names a tool that is not in tools.", "tool_choice 指定的工具不在 tools 中。"),
    Text(
        "Check the spelling: LangChain sends the name as you typed it.",
        "请检查拼写：LangChain 会原样发送你写的名字。",
    ),
)
def choice_unknown_tool(request: CheckedRequest) -> Iterator[Violation]:
    chosen, tools = request.view.chosen, request.view.tools
    if chosen is not None and request.named_tools and chosen not in [t.name for t in tools]:
        # At OpenAI, an MCP server or a namespace holds tools of its own.
        nested = any(request.type_of(tool) in ("mcp", "namespace") for tool in tools)
        if request.to_deepseek or not nested:
            yield Violation(_CHOICE, to_auto(request), {"name": chosen})


@rule(
    Text("A tool call cannot be forced while thinking is on.", "思考模式下不能强制调用工具。"),
    Text(
        "Use tool_choice auto, or turn thinking off for this request. "
        "LangChain's with_structured_output forces a call without saying so.",
        "请改用 tool_choice auto，或对这次请求关闭思考模式。"
        "LangChain 的 with_structured_output 会隐式地强制调用。",
    ),
)
def forced_choice_thinking(request: CheckedRequest) -> Iterator[Violation]:
    forced = ("named",) if "required-ignored" in request.profile.rules else ("required", "named")
    if request.named_tools and request.view.choice in forced and request.thinks:
        facts = {"choice": "specified" if request.view.chosen else "required"}
        yield Violation(_CHOICE, to_auto(request), facts)


@rule(
    Text("tool_choice is set, but there are no tools.", "设置了 tool_choice，却没有提供工具。"),
    Text("Send tool_choice only together with tools.", "请只在带有 tools 时发送 tool_choice。"),
)
def choice_without_tools(request: CheckedRequest) -> Iterator[Violation]:
    if request.body.get("tool_choice") is not None and not request.view.tools:
        yield Violation(_CHOICE, without("tool_choice"))


@rule(
    Text(
        "parallel_tool_calls is set, but there are no tools.",
        "设置了 parallel_tool_calls，却没有提供工具。",
    ),
    Text("Send it only together with tools.", "请只在带有 tools 时发送它。"),
)
def parallel_without_tools(request: CheckedRequest) -> Iterator[Violation]:
    if request.body.get("parallel_tool_calls") is not None and not request.view.tools:
        yield Violation(("parallel_tool_calls",), without("parallel_tool_calls"))


@rule(
    Text("The request has over 128 tools.", "请求中的工具超过了 128 个。"),
    Text(
        "Several MCP servers soon add up. Offer only the tools that the task needs.",
        "接入多个 MCP 服务器时很容易超限，请只提供当前任务需要的工具。",
    ),
)
def too_many_tools(request: CheckedRequest) -> Iterator[Violation]:
    if len(request.view.tools) > 128:
        yield Violation(("tools",), None, {"count": len(request.view.tools)})


_ASK_INSTEAD = Text(
    "Offer only the tools that may be called, and say in the prompt what you want.",
    "请只提供允许调用的工具，并在提示词中说明要求。",
)


@rule(
    Text(
        "Any tool_choice but auto may be ignored or refused here.",
        "该服务商可能忽略或拒绝 auto 以外的 tool_choice。",
    ),
    _ASK_INSTEAD,
)
def choice_unsupported(request: CheckedRequest) -> Iterator[Violation]:
    if request.view.choice not in (None, "auto"):
        yield Violation(_CHOICE, to_auto(request))


@rule(
    Text("A named tool_choice may be treated as auto.", "指定工具的 tool_choice 可能被当作 auto。"),
    _ASK_INSTEAD,
)
def named_choice_ignored(request: CheckedRequest) -> Iterator[Violation]:
    if request.view.chosen is not None:
        yield Violation(_CHOICE)


@rule(
    Text(
        "This tool_choice is treated as auto, so it forces no call.",
        "这个 tool_choice 会被当作 auto，不会强制调用。",
    ),
    _ASK_INSTEAD,
)
def required_ignored(request: CheckedRequest) -> Iterator[Violation]:
    if request.view.choice == "required":
        yield Violation(_CHOICE)


@rule(
    Text("This model cannot be forced to call a tool.", "该模型不支持强制调用工具。"), _ASK_INSTEAD
)
def forced_choice_unsupported(request: CheckedRequest) -> Iterator[Violation]:
    if request.view.choice in ("required", "named"):
        yield Violation(_CHOICE, to_auto(request))


@rule(
    Text("This model cannot turn thinking off.", "该模型无法关闭思考模式。"),
    Text(
        "Leave the switch out, ask for a low effort, or use another model.",
        "请去掉这个开关、改用较低的思考强度，或换一个模型。",
    ),
)
def thinking_always_on(request: CheckedRequest) -> Iterator[Violation]:
    profile = request.profile
    confirmed = profile.rules["thinking-always-on"].confirmed  # No list of such models is whole.
    if profile.switched_off(request.body) and (request.thinks or confirmed):
        for switch in profile.thinking_off:
            yield Violation((switch,), without(switch))


@rule(
    Text(
        "This model takes tools over Chat Completions only with thinking off.",
        "通过 Chat Completions 调用时，该模型只有关闭思考模式才能使用工具。",
    ),
    Text(
        "Set reasoning_effort to none, or use the Responses API.",
        "请把 reasoning_effort 设为 none，或改用 Responses API。",
    ),
)
def tools_while_thinking(request: CheckedRequest) -> Iterator[Violation]:
    if request.view.tools and request.thinks:
        edits = [put((field,), value) for field, value in request.profile.thinking_off.items()]
        off = fix("Turned thinking off.", "关闭了思考模式。", *edits)
        possible = not request.profile.always_thinks(request.model)
        yield Violation(edits[0].path, off if possible else None, {"model": request.model})


def _format_is(request: CheckedRequest, kind: str) -> bool:
    return bool(found_at(request.body, (*request.wire.keys.output_format, "type")) == kind)


@rule(
    Text(
        "A response_format of type json_schema is not offered.",
        "不支持 json_schema 类型的 response_format。",
    ),
    Text(
        "Use json_object or a tool: in LangChain, another method for with_structured_output.",
        "请改用 json_object 或工具调用，即给 with_structured_output 换一个 method。",
    ),
)
def json_schema_format(request: CheckedRequest) -> Iterator[Violation]:
    if _format_is(request, "json_schema"):
        loosened = fix(
            "Asked for json_object, and dropped the schema. Describe it in the prompt.",
            "改用 json_object 并删除了 schema，请在提示词中描述所需结构。",
            put(request.wire.keys.output_format, {"type": "json_object"}),
        )
        yield Violation(request.wire.keys.output_format, loosened)


@rule(
    Text("JSON output needs the word json in the prompt.", "JSON 输出要求提示词中出现 json 一词。"),
    Text("Ask for JSON in a message, with an example.", "请在消息中要求输出 JSON，并给出示例。"),
)
def json_word_missing(request: CheckedRequest) -> Iterator[Violation]:
    messages = request.view.messages if _format_is(request, "json_object") else []
    if messages and not any("json" in message.text.lower() for message in messages):
        asked = fix(
            "Invented a system message that asks for JSON.",
            "虚构了一条要求输出 JSON 的 system 消息。",
            *request.wire.put_instruction(request.body, "Reply in JSON."),
        )
        yield Violation(request.wire.keys.output_format, asked)


@rule(
    Text("DeepSeek ignores this field without saying so.", "DeepSeek 会静默忽略这个字段。"),
    Text("It was meant for another provider, or for the SDK.", "它是给其他服务商或 SDK 用的。"),
)
def field_ignored(request: CheckedRequest) -> Iterator[Violation]:
    for field, detail in _IGNORED.items():
        if field in request.body:
            yield Violation((field,), detail=detail)


@rule(
    Text(
        "user_id has characters other than letters, digits, _ and -.",
        "user_id 含有字母、数字、_ 和 - 以外的字符。",
    ),
    Text(
        "Claude Code sends JSON here, which DeepSeek has refused at times. Send a plain id.",
        "Claude Code 会在这里发送 JSON，DeepSeek 曾因此拒绝请求。请改用简单的 id。",
    ),
)
def user_id_invalid(request: CheckedRequest) -> Iterator[Violation]:
    for path in (("user_id",), ("metadata", "user_id")):
        if re.search("[^a-zA-Z0-9_-]", as_text(found_at(request.body, path))):
            yield Violation(path, dropped(path))
