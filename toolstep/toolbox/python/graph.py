"""The part of LangGraph that a tool can rely on here: state, a runtime, and `Command` results."""

import inspect
import json
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple, get_args, get_origin

from langchain_core.messages import ToolMessage, convert_to_messages
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, InjectedToolArg
from pydantic_core import to_json

from toolstep.core.json import Json
from toolstep.core.text import Text, ToolstepError
from toolstep.toolbox.python.bodies import bodies_of, hints_of

_USES = re.compile(
    r"\b(?:\w*runtime\w*\.(?:context|store)|get_store\(|get_runtime\(|interrupt\("
    r"|Command\.PARENT|goto=|\w*state\[['\"](?!messages\b)\w+['\"]\](?!\s*=[^=]))"
    r"|\[['\"]configurable['\"]\]"
)
"""Code that needs a real graph: a context, a store, an interrupt, a jump or a key of the state."""

NO_TOOL_MESSAGE = Text(
    "The tool's Command has no ToolMessage for this call, which LangGraph requires. "
    'Add update={"messages": [ToolMessage(text, tool_call_id=...)]}.',
    "工具返回的 Command 中没有对应这次调用的 ToolMessage，而 LangGraph 要求必须有。"
    '请加上 update={"messages": [ToolMessage(text, tool_call_id=...)]}。',
)


class Injection(NamedTuple):
    """A parameter that an agent or the user's app fills in, and the model does not."""

    name: str
    kind: str
    """The class name of the marker in its annotation, such as `InjectedState`."""
    state_key: str | None


def injections(tool: BaseTool) -> Iterator[Injection]:
    hints = {name: h for body in bodies_of(tool).values() for name, h in hints_of(body).items()}
    for name, field in getattr(tool.args_schema, "model_fields", {}).items():
        hints.setdefault(name, field.rebuild_annotation())
    for name, hint in hints.items():
        for marker in [part for each in (hint, *get_args(hint)) for part in _markers(each)]:
            kind = marker if isinstance(marker, type) else type(marker)
            if issubclass(kind, InjectedToolArg) or kind.__name__ == "ToolRuntime":
                yield Injection(name, kind.__name__, getattr(marker, "field", None))
                break


def _markers(hint: Any) -> list[Any]:
    return [*getattr(hint, "__metadata__", ()), get_origin(hint) or hint]


def reads_state(tool: BaseTool) -> bool:
    return any(each.kind in {"ToolRuntime", "InjectedState"} for each in injections(tool))


def injected(tool: BaseTool, call_id: str, state: Json) -> Json:
    """The arguments that LangGraph's ToolNode would add, in a graph with no context or store."""
    arguments: Json = {}
    for name, kind, key in injections(tool):
        if kind == "ToolRuntime":
            from langgraph.prebuilt import ToolRuntime

            arguments[name] = ToolRuntime(
                state=state,
                context=None,
                config={},
                stream_writer=lambda _: None,
                tool_call_id=call_id,
                store=None,
            )
        elif kind == "InjectedState" and (not key or key in state):
            arguments[name] = state[key] if key else state
    return arguments


def unfilled(tool: BaseTool, state: Json) -> list[str]:
    """The required parameters that only a real graph or its caller could fill."""
    filled = injected(tool, "", state)
    bodies = bodies_of(tool).values()
    parameters = [p for body in bodies for p in inspect.signature(body).parameters.values()]
    optional = {p.name for p in parameters if p.default is not p.empty}
    names = (name for name, kind, _ in injections(tool) if kind != "InjectedToolCallId")
    return [name for name in names if name not in filled and name not in optional]


def needs_of(tool: BaseTool) -> Text | None:
    """What a tool uses of a graph that is not there, as far as its own code shows."""
    uses = unfilled(tool, {"messages": []})
    for body in bodies_of(tool).values():
        with suppress(OSError, TypeError):  # It has no source.
            source = inspect.getsource(body).replace(body.__doc__ or "\0", "")
            found = (use.rstrip("(=") for use in _USES.findall(source))
            uses += (use for use in found if "state[" not in use or reads_state(tool))
    if not uses:
        return None
    return needs_text(tool.name, list(dict.fromkeys(uses)))


def needs_text(name: str, uses: list[str]) -> Text:
    return Text(
        f"{name} needs more of a LangGraph graph than toolstep gives it: {', '.join(uses)}. "
        "It gets the conversation and earlier tools' updates as state, and nothing else.",
        f"{name} 依赖 LangGraph 图中 toolstep 没有提供的部分：{'、'.join(uses)}。"
        "它只会得到由对话和此前工具的更新组成的 state。",
    )


def graph_config() -> RunnableConfig:
    """A config in which `get_stream_writer()` works, and discards what it is given."""
    if "langgraph.config" not in sys.modules:  # Importing it is slow, and no tool has.
        return {}
    from langgraph.runtime import Runtime

    return {"configurable": {"__pregel_runtime": Runtime()}}


def unpack(reply: object, call_id: str) -> tuple[ToolMessage, Json | None]:
    """The tool message in what a tool returned, and the rest of any `Command`'s update."""
    messages: list[Any] = []
    update: Json = {}
    for item in reply if isinstance(reply, list) else [reply]:
        if isinstance(item, ToolMessage):
            messages.append(item)
        elif isinstance(changes := getattr(item, "update", None), dict):
            added = changes.get("messages", [])
            messages += convert_to_messages(added if isinstance(added, list) else [added])
            update |= {key: value for key, value in changes.items() if key != "messages"}
    own = [m for m in messages if isinstance(m, ToolMessage) and m.tool_call_id == call_id]
    if not own and not isinstance(reply, ToolMessage):
        raise ToolstepError.of(NO_TOOL_MESSAGE)
    message = (own or messages)[-1]
    if others := [m for m in messages if m is not message]:
        update["messages"] = [{"type": m.type, "content": m.content} for m in others]
    plain = to_json(update, fallback=repr, inf_nan_mode="strings", bytes_mode="base64")
    return message, json.loads(plain) or None
