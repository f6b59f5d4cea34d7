"""Rules on what a thinking model must be given back."""

from collections.abc import Iterator

from toolstep.core.profiles import PLACEHOLDER
from toolstep.core.text import Text
from toolstep.core.wire import Json, as_list, as_object, calls_of
from toolstep.doctor.edits import put
from toolstep.doctor.rule import Case, Fault, Fix, fix, rule

_EARLIER_TURN = Text(
    "It is in an earlier turn, which is accepted today, but the provider's guide asks for it.",
    "它位于之前的对话轮次，目前不会被拒绝，但服务商的指南要求回传。",
)
_SKIP_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}


def _restored(index: int, message: Json) -> Fix:
    path = ("messages", index, "reasoning_content")
    for holder in (message, as_object(message.get("additional_kwargs"))):
        for key in ("reasoning_content", "reasoning"):
            if (text := holder.get(key)) and isinstance(text, str):
                return fix(
                    "Copied the message's own reasoning to reasoning_content.",
                    "把消息自带的思考内容复制到了 reasoning_content。",
                    put(path, text),
                )
    return fix(
        "Invented a blank reasoning_content. The request passes, but the model loses its earlier "
        "reasoning, so send the real text from your code.",
        "虚构了一个空白的 reasoning_content。请求可以通过，但模型会丢失之前的思考内容，"
        "请在代码中回传真实文本。",
        put(path, PLACEHOLDER),
    )


def _excused(case: Case, call_id: str) -> bool:
    """DeepSeek marks the ids of calls made without thought, and may remember the others."""
    return call_id[8:11] == "ET_" or call_id[6:8] == "ET" or case.restorable(call_id)


@rule(
    Text(
        "Thinking is on, and an assistant message was sent back without its reasoning_content.",
        "思考模式已开启，但回传的 assistant 消息缺少 reasoning_content。",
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
)
def reasoning_missing(case: Case) -> Iterator[Fault]:
    if not case.profile.thinks(case.request):
        return
    deepseek = case.profile.dialect == "deepseek"
    for index, message in case.assistants:
        if message.get("reasoning_content") is not None:
            continue
        if not (message.get("tool_calls") or (deepseek and case.functions)):
            continue
        if deepseek and any(_excused(case, call.id) for call in calls_of(message)):
            continue
        if index < case.turn_start:
            yield Fault(("messages", index), None, {"index": index}, _EARLIER_TURN, tolerated=True)
        else:
            yield Fault(("messages", index), _restored(index, message), {"index": index})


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
def reasoning_empty(case: Case) -> Iterator[Fault]:
    for index, message in case.assistants if case.profile.thinks(case.request) else ():
        if message.get("tool_calls") and message.get("reasoning_content") == "":
            yield Fault(("messages", index), _restored(index, message), {"index": index})


def _current_calls(case: Case) -> Iterator[tuple[int, Json]]:
    for index, message in case.assistants:
        if index >= case.turn_start and as_list(message.get("tool_calls")):
            yield index, message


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
def signature_missing(case: Case) -> Iterator[Fault]:
    for index, message in _current_calls(case):
        call, path = message["tool_calls"][0], ("messages", index, "tool_calls", 0)
        google = as_object(as_object(as_object(call).get("extra_content")).get("google"))
        if isinstance(call, dict) and not google.get("thought_signature"):
            skipped = fix(
                "Invented a signature that tells Google to skip the check. "
                "The model loses its earlier reasoning.",
                "虚构了一个让 Google 跳过校验的签名，模型会丢失之前的思考内容。",
                put((*path, "extra_content"), _SKIP_SIGNATURE),
            )
            yield Fault(path, skipped)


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
def reasoning_details_missing(case: Case) -> Iterator[Fault]:
    for index, message in _current_calls(case):
        if not message.get("reasoning_details"):
            yield Fault(("messages", index))
