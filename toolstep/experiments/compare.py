"""Several setups on one question at once, and how their runs differ."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from typing import Literal

from toolstep.core.branch import Branch
from toolstep.core.json import parsed
from toolstep.core.setup import Setup, ToolSpec
from toolstep.core.steps import Cause
from toolstep.core.text import Text, ToolstepError, verbatim
from toolstep.engine.actions import last_failure, status_of
from toolstep.engine.batch import Batch
from toolstep.engine.description import describe
from toolstep.engine.job import Job, Kit
from toolstep.engine.navigation import whole_branch
from toolstep.engine.runner import Runner
from toolstep.store.runs import Store

LETTERS = "ABCD"
"""The names of the columns. Four is as many as fit side by side."""

MoveKind = Literal["question", "calls", "result", "answer", "failure"]
_KINDS: dict[str, MoveKind] = {"user": "question", "assistant": "answer", "tool": "result"}


@dataclass(slots=True)
class Column:
    """One run of a comparison."""

    label: Text
    runner: Runner
    tip: str | None = None
    """Its last step, or None while it runs. What happens to the run later does not show here."""
    kit: Kit | None = None
    batch: Batch[None] | None = None
    """The batch that runs this column and the others."""

    @property
    def branch(self) -> Branch:
        return self.runner.run.branch(self.tip)

    @property
    def job(self) -> Job | None:
        return self.runner.job if self.tip is None else None

    @property
    def reference(self) -> str:
        """The text by which `saved_columns` finds it again."""
        return ".".join(filter(None, [self.runner.run.id, self.tip]))

    def work(self, batch: Batch[None], *, stepwise: bool = False) -> None:
        """Run it with its kit, or wait for the work that is under way. Then record its tip."""
        runner = self.runner
        try:
            if self.kit is None:
                batch.follow(runner)
                return
            batch.drive(runner, self.kit, to_the_end=not stepwise)
            while stepwise and status_of(runner.branch) == "paused" and not runner.error:
                batch.drive(runner, self.kit)
        finally:
            self.tip = runner.run.cursor


def start_columns(
    store: Store, question: str, kits: Mapping[Text, Kit], stepwise: Collection[Text] = ()
) -> list[Column]:
    """Start a saved run for each labelled kit. None starts unless all can.

    Under a label in `stepwise`, the tool calls of one reply run one after another.
    """
    _check_count(len(kits))
    if not question.strip():
        raise ToolstepError("Type a question first.", "请先输入问题。")
    for kit in kits.values():
        kit.endpoint()
    columns = [
        Column(label, Runner.new(store, question, kit.setup), kit=kit)
        for label, kit in kits.items()
    ]
    _start(columns, stepwise)
    return columns


def _start(columns: Sequence[Column], stepwise: Collection[Text] = ()) -> None:
    tasks = [partial(column.work, stepwise=column.label in stepwise) for column in columns]
    batch = Batch(tasks, at_once=len(tasks)).start()
    for column in columns:
        column.batch = batch


def running_batch(columns: Sequence[Column]) -> Batch[None] | None:
    return next((each.batch for each in columns if each.batch and each.batch.running), None)


def finish_columns(columns: Sequence[Column]) -> list[Branch]:
    """Wait for the runs and return their branches, or raise the first error."""
    for column in columns:
        if column.batch:
            column.batch.finish()
        if column.runner.error:
            raise column.runner.error
    return [column.branch for column in columns]


def saved_columns(store: Store, references: Sequence[str]) -> list[Column]:
    """Each reference is a run's id, or `RUN.STEP` for the branch that ends at a step."""
    _check_count(len(references))
    columns = []
    for letter, reference in zip(LETTERS, references, strict=False):
        run_id, _, tip = reference.partition(".")
        runner = Runner.open(store, run_id)
        if tip and tip not in runner.run.steps:
            raise ToolstepError(
                f"Run {run_id} has no step {tip}.", f"运行记录 {run_id} 中没有步骤 {tip}。"
            )
        if not tip and not runner.job:
            tip = whole_branch(runner.run).tip
        columns.append(Column(verbatim(letter), runner, tip or None))
    if busy := [column for column in columns if column.job]:
        _start(busy)
    return columns


def _check_count(count: int) -> None:
    if not 2 <= count <= len(LETTERS):
        raise ToolstepError(
            f"A comparison takes two to four runs, not {count}.",
            f"对比需要 2 到 4 个运行，现在是 {count} 个。",
        )


def redescribed(setup: Setup, descriptions: Mapping[str, str]) -> Setup:
    """Return the setup with other descriptions for some of its tools, by name."""
    tools = []
    for tool in setup.tools:
        text = descriptions.get(tool.name, tool.description)
        tools.append(tool if text == tool.description else tool.described(text))
    return replace(setup, tools=tuple(tools))


def differing_settings(setups: Sequence[Setup]) -> list[str]:
    """The names of the settings that are not the same in all. Tools count as they are sent."""
    first, *others = (
        setup.changed(
            pace=0, tools=tuple(ToolSpec(tool.schema, api=tool.api) for tool in setup.tools)
        )
        for setup in setups
    )
    return list(dict.fromkeys(name for other in others for name in first.differences(other)))


@dataclass(frozen=True, slots=True)
class Move:
    """What happened at one point of a run, without the ids and reasoning that always differ."""

    kind: MoveKind
    iteration: int
    """The model call of its turn that it belongs to, from 1. A question has 0."""
    text: str = ""
    calls: tuple[tuple[str, object], ...] = ()
    """Each tool's name, with its arguments as parsed JSON."""
    cause: Cause | None = None


@dataclass(frozen=True, slots=True)
class Parting:
    iteration: int
    moves: tuple[Move | None, ...]
    """What each run did there. None for one that had ended."""


def parting_of(branches: Sequence[Branch]) -> Parting | None:
    """Return the first point at which the runs differ, if they do."""
    for moves in zip_longest(*map(_moves, branches)):
        if any(move != moves[0] for move in moves):
            return Parting(max(move.iteration for move in moves if move), moves)
    return None


def _moves(branch: Branch) -> Iterator[Move]:
    iterations = {each.step.id: each.iteration for each in describe(branch)}
    for step in branch.message_steps:
        message, iteration = step.view, iterations[step.id]
        if calls := tuple((call.name, parsed(call.arguments)) for call in message.calls):
            yield Move("calls", iteration, calls=calls)
        elif message.role in _KINDS:
            yield Move(_KINDS[message.role], iteration, message.text)
    if failure := last_failure(branch):
        status = failure.capture.status if failure.capture else 0
        text = f"HTTP {status}" if status >= 300 else ""
        yield Move("failure", iterations[failure.id], text, cause=failure.cause)
