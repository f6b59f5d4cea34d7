"""A branch as calls on the script's `Conversation`. What the model and the tools did is done
again; what the user wrote, or a fault caused, is written out."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from toolstep.core.branch import Branch
from toolstep.core.run import Run
from toolstep.core.setup import Setup, ToolSpec
from toolstep.core.steps import Exchange, Failure, Message, Settings, Step, ToolResult, role_of
from toolstep.core.wire import Json, ToolCall, calls_of, parsed
from toolstep.engine.actions import WaitForQuestion, next_action
from toolstep.export.script.literals import literal


def answers(branch: Branch) -> dict[str, ToolCall]:
    """By step id, the call that each tool message answers, as the model wrote it."""
    answered: dict[str, ToolCall] = {}
    open_calls: dict[str, ToolCall] = {}
    live = False
    for step in branch.said:
        if role_of(step) != "tool":
            open_calls = {call.id: call for call in calls_of(step.message)}
            live = isinstance(step, Exchange)
        # An app's tool message names an id that the model will not give again.
        elif (live or isinstance(step, ToolResult)) and (
            call := open_calls.pop(str(step.message.get("tool_call_id")), None)
        ):
            answered[step.id] = call
    return answered


def recorded_results(branch: Branch, runs: Callable[[ToolSpec], bool]) -> list[tuple[object, ...]]:
    """The results that running a tool would not give again."""
    answered, runnable = answers(branch), set()
    results: list[tuple[ToolCall, object]] = []
    fixed: set[tuple[str, str]] = set()
    for step in branch.steps:
        if isinstance(step, Settings):
            runnable = {tool.name for tool in step.setup.tools if runs(tool)}
        elif isinstance(step, Message | ToolResult) and (call := answered.get(step.id)):
            results.append((call, step.message.get("content")))
            ran = isinstance(step, ToolResult) and step.outcome == "ok" and not step.edited
            if not (ran and call.name in runnable):
                fixed.add((call.name, call.arguments))
    # They are used in order, so a call's other results must be there too.
    return [
        (call.name, parsed(call.arguments or "{}"), content)
        for call, content in results
        if (call.name, call.arguments) in fixed
    ]


def story(run: Run, branch: Branch, names: Callable[[Setup], str]) -> Iterator[str]:
    """`names` gives the variable that holds a setup."""
    answered = answers(branch)
    steps = [step for step in branch.steps[1:] if not isinstance(step, Failure)]

    def automatic(step: Step) -> bool:
        plain_reply = isinstance(step, Exchange) and not (step.edited or step.injected)
        return plain_reply or step.id in answered

    parts = [(auto, list(part)) for auto, part in groupby(steps, automatic)]
    goes_on = next_action(branch) != WaitForQuestion()
    if goes_on and parts and parts[-1][0]:
        parts.pop()
    for auto, part in parts:
        if auto:
            yield from _loop(part)
        else:
            yield from (line for step in part for line in _written(run, step, names))
    if goes_on:
        yield "chat.run()"


def _loop(steps: Sequence[Step]) -> Iterator[str]:
    last = steps[-1]
    if isinstance(last, Exchange) and not calls_of(last.message):
        yield "chat.run()"
        return
    for is_reply, group in groupby(steps, lambda step: isinstance(step, Exchange)):
        yield from ["chat.call_model()" for _ in group] if is_reply else ["chat.run_tools()"]


def _written(run: Run, step: Step, names: Callable[[Setup], str]) -> Iterator[str]:
    if isinstance(step, Settings):
        yield f"chat.settings = {names(step.setup)}"
    elif isinstance(step, Exchange):
        request = parsed(run.request_of(step.id)) if step.edited else None
        body = literal(request, 1, 16) if isinstance(request, dict) else ""
        yield f"chat.call_model({body})"
        if step.injected:
            yield f"chat.messages[-1] = Reply({literal(step.message, 1, 28)})  # An injected fault."
    elif isinstance(step, Message | ToolResult):
        yield _added(step.message)


def _added(message: Json) -> str:
    content = message.get("content")
    if isinstance(content, str) and message == {"role": "user", "content": content}:
        return f"chat.ask({literal(content)})"
    return f"chat.add({literal(message, 1, 10)})"
