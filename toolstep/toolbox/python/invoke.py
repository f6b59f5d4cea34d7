"""Calling a LangChain tool in this process."""

import inspect
import json
import reprlib
from dataclasses import dataclass
from functools import partial
from typing import Any

from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool
from pydantic import ValidationError

from toolstep.core.json import Json
from toolstep.toolbox.arguments import invalid, validate
from toolstep.toolbox.execute import attempt, timed_out
from toolstep.toolbox.python.bodies import Body, bodies_of, with_bodies
from toolstep.toolbox.python.graph import graph_config, injected, needs_text, unfilled, unpack
from toolstep.toolbox.python.home_thread import HomeThread, run_async
from toolstep.toolbox.tool import Invocation, Outcome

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
    """Runs calls of a tool on the thread that loaded it."""

    tool: BaseTool
    home: HomeThread

    def __call__(self, call: Invocation) -> Outcome:
        try:
            return self.home.run(lambda: attempt(partial(self._run, call)), call.timeout)
        except TimeoutError:
            return Outcome.failed(timed_out(call.timeout))

    def _run(self, call: Invocation) -> Outcome:
        progress = _Progress()
        tool = with_bodies(self.tool, progress.watch)
        if isinstance(tool.args_schema, dict):
            validate(call.arguments, tool.args_schema)
        if missing := unfilled(self.tool, call.state):  # Not the model's fault, so not a bad call.
            return Outcome.failed(needs_text(tool.name, missing))
        try:
            reply = invoke(tool, call.arguments | injected(self.tool, call.id, call.state), call.id)
        except ValidationError as error:
            if progress.started:
                raise
            raise invalid((fault["loc"], fault["msg"]) for fault in error.errors()) from error
        return _outcome(*unpack(reply, call.id), progress)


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
