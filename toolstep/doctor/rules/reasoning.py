"""Rules on what a thinking model must be given back."""

from collections.abc import Iterator

from toolstep.core.json import as_object
from toolstep.core.patch import value_at
from toolstep.core.profiles import PLACEHOLDER
from toolstep.core.text import Text
from toolstep.core.wire import MessageView
from toolstep.doctor.rule import CheckedRequest, Fix, Violation, fix, rule

_EARLIER_TURN = Text(
    "It is in an earlier turn, which is accepted today, but the provider's guide asks for it.",
    "它位于之前的对话轮次，目前不会被拒绝，但服务商的指南要求回传。",
)


def _restored(request: CheckedRequest, reply: MessageView) -> Fix:
    name = request.wire.keys.reasoning
    edits = request.wire.put_reasoning(reply, reply.reasoning or PLACEHOLDER)
    if reply.reasoning:
        return fix(
            f"Copied the message's own reasoning to {name}.",
            f"把消息自带的思考内容复制到了 {name}。",
            *edits,
        )
    return fix(
        f"Invented a blank {name}. The request passes, but the model loses its earlier "
        "reasoning, so send the real text from your code.",
        f"虚构了一个空白的 {name}。请求可以通过，但模型会丢失之前的思考内容，"
        "请在代码中回传真实文本。",
        *edits,
    )


def _needs_reasoning(request: CheckedRequest, reply: MessageView) -> bool:
    if not request.to_deepseek:
        return bool(reply.calls)
    if reply.calls:
        # DeepSeek marks the ids of calls made without thought, and may remember the others.
        ids = (call.id for call in reply.calls)
        return not any(i[8:11] == "ET_" or i[6:8] == "ET" or request.restorable(i) for i in ids)
    # A plain message needs it too, if the request has tools.
    items = (as_object(value_at(request.body, path)) for path in reply.paths)
    return bool(request.named_tools) and any("role" in item for item in items)


@rule(
    Text(
        "Thinking is on, and an assistant message was sent back without its {reasoning}.",
        "思考模式已开启，但回传的 assistant 消息缺少 {reasoning}。",
    ),
    Text(
        "The client dropped it: LangChain's ChatOpenAI on receipt, ChatDeepSeek on sending, and "
        'hand-written loops when they copy only content and tool_calls. Send it back, even "". '
        "In LangChain: from toolstep.langchain import ChatDeepSeek. The error can come and go, "
        "probably because DeepSeek restores the text from call ids that it still remembers.",
        "是客户端丢掉了它：LangChain 的 ChatOpenAI 在接收时丢，ChatDeepSeek 在发送时丢，"
        '手写循环则常常只复制 content 和 tool_calls。请原样回传，即使是 ""。'
        "LangChain 用户可改用 from toolstep.langchain import ChatDeepSeek。"
        "报错时有时无，很可能是因为 DeepSeek 还记得调用 id 时会自行补回。",
    ),
    responses=Text(
        "In the Responses format, send each reasoning item back before its calls, with its "
        "reasoning_text content. A summary or encrypted_content does not count. "
        "LangChain's ChatOpenAI loses the text when it streams.",
        "在 Responses 格式中，请把每个 reasoning 条目连同 reasoning_text 内容放在调用之前回传，"
        "summary 和 encrypted_content 都不算。LangChain 的 ChatOpenAI 在流式输出时会丢掉这段文本。",
    ),
    messages=Text(
        "In Anthropic's Messages format, keep the thinking blocks in the assistant's content. "
        "Gateways often strip them, and so do loops that copy only text and tool_use.",
        "在 Anthropic 的 Messages 格式中，请保留 assistant content 里的 thinking 块。"
        "网关常会删掉它们，只复制 text 和 tool_use 的循环也是如此。",
    ),
)
def reasoning_missing(request: CheckedRequest) -> Iterator[Violation]:
    for reply in request.replies if request.thinks else ():
        if reply.reasoning_in_place or not _needs_reasoning(request, reply):
            continue
        path = (*reply.path, "content") if request.wire.api == "messages" else reply.path
        earlier = reply.position < request.turn_start
        detail = _EARLIER_TURN if earlier else None
        yield Violation(path, _restored(request, reply), {}, detail, tolerated=earlier)


@rule(
    Text(
        "reasoning_content is empty, which this provider may count as missing.",
        "reasoning_content 为空字符串，该服务商可能视同缺失。",
    ),
    Text(
        "Send the real text or, if there is none, one space.",
        "请回传真实文本；确实没有时用一个空格代替。",
    ),
)
def reasoning_empty(request: CheckedRequest) -> Iterator[Violation]:
    for reply in request.replies if request.thinks else ():
        if reply.calls and reply.reasoning_in_place and reply.reasoning == "":
            yield Violation(reply.path, _restored(request, reply))
