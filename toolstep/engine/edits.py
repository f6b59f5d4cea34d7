"""The steps that a user writes: questions, tool results, replies, and edits of them."""

from collections.abc import Iterable

from toolstep.core.limits import INPUT, TOOL_RESULT
from toolstep.core.steps import Message, ToolResult, new_id
from toolstep.core.text import Language, Text, ToolstepError
from toolstep.core.wire import CHAT, WIRES, MessageView, ToolCall, WireFormat


def question(text: str, wire: WireFormat = CHAT) -> Message:
    _check_question(text)
    return Message(api=wire.api, items=wire.write(MessageView("user", text)))


def supplied(call: ToolCall, content: str) -> ToolResult:
    TOOL_RESULT.check(content)
    return ToolResult(call=call, content=content, outcome="supplied", edited=True)


def denied(call: ToolCall, language: Language = "en") -> ToolResult:
    why = Text(
        "the user denied this call, so it was not run.", "用户拒绝了这次调用，因此没有执行。"
    )
    content = f"Error: {why[language]}"
    return ToolResult(call=call, content=content, outcome="denied", edited=True)


def reply(
    content: str, calls: Iterable[tuple[str, str]], reasoning: str | None, wire: WireFormat = CHAT
) -> Message:
    """An assistant message, with a call for each pair of a tool's name and its arguments."""
    typed = tuple(ToolCall(f"call_typed_{new_id()}", *call) for call in calls)
    items = wire.write(MessageView("assistant", content, typed, reasoning))
    return Message(api=wire.api, items=items, edited=True)


def rewritten(step: Message | ToolResult, content: str) -> Message | ToolResult:
    """Return a replacement for `step`, with `content` as its text."""
    if isinstance(step, ToolResult):
        return supplied(step.call, content)
    if step.view.role == "user":
        _check_question(content)
    items = WIRES[step.api].reworded(step.items, content)
    return Message(api=step.api, items=items, edited=True)


def _check_question(text: str) -> None:
    INPUT.check(text)
    if not text.strip():
        raise ToolstepError("The question is empty.", "问题不能为空。")
