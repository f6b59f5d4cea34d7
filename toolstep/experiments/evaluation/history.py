"""A case's conversation: items of any wire format, read, checked and made ready to send."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from toolstep.core.branch import Branch
from toolstep.core.json import Json, as_list, as_object
from toolstep.core.patch import patched
from toolstep.core.profiles import PLACEHOLDER
from toolstep.core.setup import Setup
from toolstep.core.steps import Message, Settings
from toolstep.core.text import ToolstepError
from toolstep.core.wire import WIRES, MessageView, WireFormat


def views_of(items: Sequence[Json]) -> list[MessageView]:
    return (_format_of(items) or WIRES["chat"]).read(list(items))


def _format_of(items: Sequence[Json]) -> WireFormat | None:
    """Return the format that finds tool calls or reasoning in the items. Text alone shows none."""

    def found(wire: WireFormat) -> int:
        return sum(len(m.calls) + (m.reasoning is not None) for m in wire.read(list(items)))

    return max(filter(found, WIRES.values()), key=found, default=None)


def last_question(items: Sequence[Json]) -> str:
    """Return the user's last message. Raise unless the model could reply to the conversation."""
    messages = [m for m in views_of(items) if not _is_prompt(m)]
    questions = [message.text for message in messages if message.role == "user"]
    if not questions or not all(message.role for message in messages):
        raise ToolstepError(
            "the messages must be as in a request's history, with one from the user.",
            "messages 应与请求中的历史消息格式相同，且至少有一条用户消息。",
        )
    if messages[-1].role not in ("user", "tool"):
        raise ToolstepError(
            "the messages must end with the user's or with a tool result. Leave out the reply.",
            "messages 应以用户消息或工具结果结尾，请去掉模型的回复。",
        )
    calls = {call.id for message in messages for call in message.calls}
    if unpaired := calls ^ {message.call_id for message in messages if message.role == "tool"}:
        raise ToolstepError(
            f"the messages need both a call and a result with the id {min(unpaired)!r}.",
            f"messages 中 id 为 {min(unpaired)!r} 的调用和结果必须成对出现。",
        )
    return questions[-1]


def branch_of(items: Sequence[Json], setup: Setup) -> Branch:
    """Return the conversation in the setup's format. The setup's system prompt replaces its own."""
    wire = _format_of(items) or setup.wire
    prompts = list(takewhile(_is_prompt, (wire.message([item]) for item in items)))
    setup = replace(setup, system=setup.system or "\n\n".join(each.text for each in prompts))
    items = items[len(prompts) :]
    messages = wire.split({wire.keys.history: list(items)})[1]
    if _is_text_in_parts(items):  # Each format has its own name for a text part.
        messages = [wire.write(message) for message in views_of(items)]
    steps = [_sendable(Message(api=wire.api, items=each), setup) for each in messages]
    return Branch([Settings(setup=setup), *steps])


def _is_prompt(message: MessageView) -> bool:
    return message.role in ("system", "developer")


def _is_text_in_parts(items: Sequence[Json]) -> bool:
    parts = [as_object(part) for item in items for part in as_list(item.get("content"))]
    return bool(parts) and all("text" in part for part in parts) and not _format_of(items)


def _sendable(message: Message, setup: Setup) -> Message:
    """Give a reply that was saved without reasoning the placeholder that some providers demand."""
    wire = setup.wire
    items = message.items_for(wire)
    view = wire.message(items)
    demanded = setup.profile.needs_reasoning_back and setup.thinks and view.role == "assistant"
    if demanded and not view.reasoning_in_place:
        items = patched(items, wire.put_reasoning(view, view.reasoning or PLACEHOLDER))
    return Message(api=wire.api, items=items)
