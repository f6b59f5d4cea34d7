"""Calling a LangChain tool in this process."""

import asyncio
import inspect
import json
import reprlib
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, get_origin, get_type_hints

from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool
from pydantic import ValidationError

from toolstep.core.wire import Json
from toolstep.toolbox.arguments import invalid, validate
from toolstep.toolbox.execute import within
from toolstep.toolbox.tool import Outcome

Body = Callable[..., Any]

_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 2000
_brief.maxlist = _brief.maxdict = _brief.maxtuple = 20


def bodies_of(tool: BaseTool) -> dict[str, Body]:
    """The user's functions behind a tool, by the attribute that holds each."""
    if hasattr(tool, "func") and hasattr(tool, "coroutine"):
        return {name: body for name in ("func", "coroutine") if (body := getattr(tool, name))}
    own = (name for name in ("_run", "_arun") if getattr(type(tool), name) != vars(BaseTool)[name])
    return {name: getattr(tool, name) for name in own}


def with_bodies(tool: BaseTool, replacement: Callable[[Body], Body]) -> BaseTool:
    """A copy of the tool with other functions behind it, which show the same signatures."""
    bodies = bodies_of(tool).items()
    copy = tool.model_copy()
    vars(copy).update({name: wraps(body)(replacement(body)) for name, body in bodies})
    return copy


def hints_of(body: Body) -> dict[str, Any]:
    try:
        return get_type_hints(body, include_extras=True)
    except (NameError, TypeError):
        return {}


def aliases_of(tool: BaseTool) -> dict[str, str]:
    """Each Pydantic alias, with the field that its value reaches the function as."""
    fields = getattr(tool.args_schema, "model_fields", {}).items()
    return {
        alias: name
        for name, field in fields
        for alias in getattr(field.validation_alias, "choices", [field.validation_alias])
        if isinstance(alias, str)
    }


def runtime_parameters(tool: BaseTool) -> dict[str, Any]:
    """The parameters that an agent fills with a ToolRuntime, each with that class."""
    hints = (item for body in bodies_of(tool).values() for item in hints_of(body).items())
    classes = {name: get_origin(hint) or hint for name, hint in hints}
    return {
        name: kind
        for name, kind in classes.items()
        if getattr(kind, "__name__", "") == "ToolRuntime"
    }


def invoke(tool: BaseTool, arguments: Json, call_id: str) -> object:
    """Invoke with a whole tool call, untraced, whether the tool is sync or async."""
    from langsmith import tracing_context

    call = {"type": "tool_call", "name": tool.name, "args": arguments, "id": call_id}
    with tracing_context(enabled=False):
        if bodies_of(tool).keys() & {"coroutine", "_arun"}:
            return asyncio.run(tool.ainvoke(call))
        return tool.invoke(call)


@dataclass(slots=True)
class _Progress:
    started: bool = False
    returned: object = None


_progress: ContextVar[_Progress] = ContextVar("progress")


def _watched(body: Body) -> Body:
    """Note that the body started, which tells its errors from the arguments', and its result."""

    def run(*args: Any, **kwargs: Any) -> Any:
        progress = _progress.get()
        progress.started = True
        progress.returned = body(*args, **kwargs)
        return progress.returned

    async def run_async(*args: Any, **kwargs: Any) -> Any:
        progress = _progress.get()
        progress.returned = await run(*args, **kwargs)
        return progress.returned

    return run_async if inspect.iscoroutinefunction(body) else run


@dataclass
class LocalRunner:
    tool: BaseTool

    def __call__(self, arguments: Json, call_id: str, timeout: float) -> Outcome:
        return within(timeout, lambda: self.run(arguments, call_id))

    @cached_property
    def _prepared(self) -> tuple[BaseTool, dict[str, Any]]:
        return with_bodies(self.tool, _watched), runtime_parameters(self.tool)

    def run(self, arguments: Json, call_id: str) -> Outcome:
        tool, runtimes = self._prepared
        if isinstance(tool.args_schema, dict):
            validate(arguments, tool.args_schema)
        injected = {name: empty_runtime(kind, call_id) for name, kind in runtimes.items()}
        _progress.set(progress := _Progress())
        try:
            reply = invoke(tool, arguments | injected, call_id)
        except ValidationError as error:
            if progress.started:
                raise
            faults = [(".".join(map(str, f["loc"])), f["msg"]) for f in error.errors()]
            raise invalid(faults) from error
        return _outcome(reply, progress)


def empty_runtime(kind: Any, call_id: str) -> object:
    """There is no agent here, so there is no state, context or store."""
    return kind(
        state={"messages": []},
        context=None,
        config={},
        stream_writer=lambda _: None,
        tool_call_id=call_id,
        store=None,
    )


def _outcome(reply: object, progress: _Progress) -> Outcome:
    returned = _brief.repr(progress.returned)
    if not isinstance(reply, ToolMessage):
        return Outcome(str(reply), ok=True, returned=returned)
    content, parts = reply.content, None
    if not isinstance(content, str):
        content = json.dumps(content, ensure_ascii=False, default=str)
        parts = json.loads(content)
    if reply.status == "error":
        content = content if content.startswith("Error:") else f"Error: {content}"
        return Outcome(content, ok=False, bad_call=not progress.started)
    return Outcome(content, ok=True, parts=parts, returned=returned)
