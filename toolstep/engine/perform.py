"""Performing one action. Every attempt is saved as a step, failures included."""

import time
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from threading import Thread

from toolstep.clients.send import send
from toolstep.clients.transport import Tap, route_to
from toolstep.core.branch import Branch
from toolstep.core.json import Json
from toolstep.core.steps import Exchange, Failure, ToolResult
from toolstep.core.text import Text
from toolstep.core.wire import WIRES, ToolCall
from toolstep.engine.actions import CallModel, Work
from toolstep.engine.faults import FaultInjector
from toolstep.engine.job import Job, Kit
from toolstep.engine.retries import with_retries
from toolstep.toolbox.execute import Outcome, execute

MOST_AT_ONCE = 64
"""Parallel calls beyond this many wait their turn."""


def perform(action: Work, branch: Branch, job: Job) -> None:
    if isinstance(action, CallModel):
        _call_model(branch, job, action.body)
    else:
        _run_tools(action.calls, branch, job)


def _run_tools(calls: Sequence[ToolCall], branch: Branch, job: Job) -> None:
    waiting, as_asked = iter(calls), set(branch.pending)
    errors: list[Exception] = []

    def work() -> None:
        try:
            for call in waiting:
                _run_tool(call, branch, job, edited=call not in as_asked)
        except Exception as error:  # Raised below, or the loop would run the call again.
            errors.append(error)

    # Daemon threads, so that a tool that hangs cannot keep the program from exiting.
    others = [Thread(target=work, daemon=True) for _ in calls[1:MOST_AT_ONCE]]
    for thread in others:
        thread.start()
    work()
    for thread in others:
        thread.join()
    if errors:
        raise errors[0]


def _call_model(branch: Branch, job: Job, body: str | None) -> None:
    endpoint = job.kit.endpoint()
    route, injector = route_to(endpoint, branch.setup), FaultInjector(branch)

    def attempt(_is_last: bool) -> Exchange | Failure:
        broken = injector.broken_route(route)
        tap = Tap(endpoint, broken or route, job.cancel, branch.setup.wire)
        job.reader = tap.reader
        step = send(branch, tap, body)
        job.reader = None
        return injector.spoil(replace(step, edited=body is not None, injected=broken is not None))

    with_retries(attempt, branch.setup.protection.provider_retries, job)


def _run_tool(call: ToolCall, branch: Branch, job: Job, edited: bool) -> None:
    setup, injector = branch.setup, FaultInjector(branch)

    def attempt(is_last: bool) -> ToolResult | Failure:
        started, clock = time.time(), time.perf_counter()
        injected = injector.failed_tool(call, job.cancel, job.kit.language)
        outcome = injected or _outcome(call, branch, job)
        step: ToolResult | Failure
        if outcome.ok:
            step = ToolResult(
                call=call, content=outcome.content, parts=outcome.parts, update=outcome.update
            )
        elif setup.protection.errors_to_model and (is_last or outcome.bad_call):
            step = ToolResult(
                call=call, content=outcome.content, outcome="error", update=outcome.update
            )
        else:
            step = Failure(cause="tool_failed", call=call, detail=outcome.content)
        return replace(
            step,
            started=started,
            seconds=time.perf_counter() - clock,
            edited=edited,
            injected=injected is not None,
        )

    with_retries(attempt, setup.protection.tool_retries, job)


def _outcome(call: ToolCall, branch: Branch, job: Job) -> Outcome:
    kit = job.kit
    if refusal := _refusal(call, branch, kit):
        return Outcome.failed(refusal, bad_call=True).in_language(kit.language)
    tool = kit.tools[call.name]
    state = _state(branch) if tool.reads_state else None
    return execute(tool, call, branch.setup.protection.tool_timeout, state, kit.language)


def _refusal(call: ToolCall, branch: Branch, kit: Kit) -> Text | None:
    """Return why the call cannot run at all, if it cannot."""
    offered = [tool.name for tool in branch.setup.tools]
    if call.name not in offered:
        names = ", ".join(offered)
        return Text(
            f"there is no tool named {call.name!r}. The tools are: {names or 'none'}.",
            f"没有名为 {call.name!r} 的工具。可用的工具：{names or '无'}。",
        )
    if call.name not in kit.tools:
        return Text(
            f"the code of {call.name!r} is not loaded here, so it cannot run.",
            f"这里没有加载 {call.name!r} 的代码，因此无法执行。",
        )
    if _was_cut_off(call, branch):
        return Text(
            "the reply was cut off before the arguments ended, so nothing was run.",
            "回复在参数写完之前就被截断了，因此没有执行。",
        )
    return None


def _state(branch: Branch) -> Json:
    """An agent's state at the last reply: the conversation, and the latest update of each key."""
    from toolstep.clients.messages import langchain_message  # The first paint must not wait for it.

    said = list(branch.message_steps)
    while said and isinstance(said[-1], ToolResult):  # Calls of one reply all see the same state.
        said.pop()
    state: Json = {}
    for step in said:
        if isinstance(step, ToolResult) and step.update:
            state |= step.update
    # A copy, since the tool may change what it is given.
    return deepcopy(state | {"messages": [langchain_message(step) for step in said]})


def _was_cut_off(call: ToolCall, branch: Branch) -> bool:
    """Whether the reply ended inside this call, which must not run on part of its arguments."""
    reply = branch.last_reply
    if not (isinstance(reply, Exchange) and reply.cut_off and call == reply.view.calls[-1]):
        return False
    return call.parsed() is None or WIRES[reply.api].parses_arguments
