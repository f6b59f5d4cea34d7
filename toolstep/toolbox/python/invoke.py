"""Calling a LangChain tool in this process."""

import inspect
import json
import reprlib
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool
from pydantic import ValidationError

from toolstep.core.json import Json
from toolstep.core.text import Text
from toolstep.toolbox.arguments import invalid, validate
from toolstep.toolbox.execute import attempt
from toolstep.toolbox.python.bodies import Body, bodies_of, with_bodies
from toolstep.toolbox.python.graph import graph_config, injected, needs_text, unfilled, unpack
from toolstep.toolbox.python.home_thread import HomeThread, run_async
from toolstep.toolbox.tool import Outcome

_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 2000
_brief.maxlist = _brief.maxdict = _brief.maxtuple = 20


def invoke(tool: BaseTool, arguments: Json, call_id: str) -> object:
    """Invoke with a whole tool call, untraced, whether the tool is sync or async."""
    from langsmith import tracing_context

    call = {"type": "tool_call", "name": tool.name, "args": arguments, "id": call_id}
    with tracing_context(enabled=False):
        if bodies_of(tool).keys() & {"coroutine", "_arun"}:
            return run_async(tool.ainvoke(call, graph_config()))
        return tool.invoke(call, graph_config())


@dataclass(slots=True)
class _Progress:
    """How far a call got. An error before the function starts is the arguments' fault."""

    started: bool = False
    returned: object = None

    def watch(self, body: Body) -> Body:
        def run(*args: Any, **kwargs: Any) -> Any:
            self.started = True
            self.returned = body(*args, **kwargs)
            return self.returned

        async def run_async(*args: Any, **kwargs: Any) -> Any:
            self.returned = await run(*args, **kwargs)
            return self.returned

        return run_async if inspect.iscoroutinefunction(body) else run


@dataclass
class LocalRunner:
    """Runs calls of a tool on the thread that loaded it, with an agent's `state`."""

    tool: BaseTool
    home: HomeThread
    state: Json = field(default_factory=lambda: {"messages": []})

    def __call__(self, arguments: Json, call_id: str, timeout: float | None) -> Outcome:
        job = partial(self._run, arguments, call_id)
        try:
            return self.home.run(partial(attempt, job), timeout)
        except TimeoutError:
            return Outcome.failed(
                Text(f"The tool timed out after {timeout:g} s.", f"工具运行超过 {timeout:g} 秒。")
            )

    def with_state(self, state: Json) -> "LocalRunner":
        return replace(self, state=state)

    def _run(self, arguments: Json, call_id: str) -> Outcome:
        progress = _Progress()
        tool = with_bodies(self.tool, progress.watch)
        if isinstance(tool.args_schema, dict):
            validate(arguments, tool.args_schema)
        if missing := unfilled(self.tool, self.state):  # Not the model's fault, so not a bad call.
            return Outcome.failed(needs_text(tool.name, missing))
        try:
            reply = invoke(tool, arguments | injected(self.tool, call_id, self.state), call_id)
        except ValidationError as error:
            if progress.started:
                raise
            faults = [(".".join(map(str, f["loc"])), f["msg"]) for f in error.errors()]
            raise invalid(faults) from error
        return _outcome(*unpack(reply, call_id), progress)


def _outcome(message: ToolMessage, update: Json | None, progress: _Progress) -> Outcome:
    content, parts = message.content, None
    if not isinstance(content, str):
        content = json.dumps(content, ensure_ascii=False, default=str)
        parts = json.loads(content)
    if message.status == "error":
        content = content if content.startswith("Error:") else f"Error: {content}"
        return Outcome(content, ok=False, bad_call=not progress.started, update=update)
    returned = _brief.repr(progress.returned)
    return Outcome(content, ok=True, parts=parts, update=update, returned=returned)
