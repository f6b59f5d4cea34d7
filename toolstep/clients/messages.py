"""A branch as LangChain messages. They lose fields on the way out, so they are only a view."""

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    ChatMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
    messages_from_dict,
)
from langchain_core.messages.tool import invalid_tool_call, tool_call

from toolstep.core.branch import Branch
from toolstep.core.steps import Exchange, Said, ToolResult
from toolstep.core.wire import Json, as_text, calls_of, content_of, reasoning_of


def langchain_messages(branch: Branch) -> list[BaseMessage]:
    system = branch.setup.system_prompt
    return [*([SystemMessage(system)] if system else []), *map(langchain_message, branch.said)]


def langchain_message(step: Said) -> BaseMessage:
    if isinstance(step, Exchange) and step.langchain:
        return messages_from_dict([step.langchain])[0]
    if isinstance(step, ToolResult):
        return ToolMessage(
            step.content if step.parts is None else step.parts,
            tool_call_id=step.call.id,
            name=step.call.name,
            status="error" if step.outcome in {"error", "denied"} else "success",
        )
    return _from_wire(step.message)


def _from_wire(message: Json) -> BaseMessage:
    content = content_of(message)
    match message.get("role"):
        case "system":
            return SystemMessage(content)
        case "user":
            return HumanMessage(content)
        case "tool":
            return ToolMessage(content, tool_call_id=as_text(message.get("tool_call_id")))
        case "assistant":
            return _ai_message(message)
        case role:
            return ChatMessage(content=content, role=as_text(role))


def _ai_message(message: Json) -> AIMessage:
    valid, invalid = [], []
    for call in calls_of(message):
        if (arguments := call.parsed()) is None:
            invalid.append(invalid_tool_call(name=call.name, args=call.arguments, id=call.id))
        else:
            valid.append(tool_call(name=call.name, args=arguments, id=call.id))
    reasoning = reasoning_of(message)
    return AIMessage(
        content_of(message),
        tool_calls=valid,
        invalid_tool_calls=invalid,
        additional_kwargs={} if reasoning is None else {"reasoning_content": reasoning},
    )
