"""The steps that a user writes in place of a tool, the model or their earlier self."""

from collections.abc import Iterable
from dataclasses import replace

from toolstep.core.limits import TOOL_RESULT
from toolstep.core.steps import Message, ToolResult, new_id
from toolstep.core.wire import Json, ToolCall


def question(text: str) -> Message:
    return Message(message={"role": "user", "content": text})


def supplied(call: ToolCall, content: str) -> ToolResult:
    TOOL_RESULT.check(content)
    return ToolResult(call=call, content=content, outcome="supplied", edited=True)


def denied(call: ToolCall) -> ToolResult:
    content = "Error: the user denied this call, so it was not run."
    return ToolResult(call=call, content=content, outcome="denied", edited=True)


def reply(content: str, calls: Iterable[tuple[str, str]], reasoning: str | None) -> Message:
    """An assistant message, with a call for each pair of a tool's name and its arguments."""
    message: Json = {"role": "assistant", "content": content}
    if reasoning is not None:
        message["reasoning_content"] = reasoning
    if wire := [ToolCall(f"call_typed_{new_id()}", *call).to_wire() for call in calls]:
        message["tool_calls"] = wire
    return Message(message=message, edited=True)


def rewritten(step: Message | ToolResult, content: str) -> Message | ToolResult:
    """A sibling for `step` that says something else."""
    if isinstance(step, ToolResult):
        return supplied(step.call, content)
    return replace(question(content), message=step.message | {"content": content}, edited=True)
