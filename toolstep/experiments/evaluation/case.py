"""A case: a conversation and the picks that are right for it, and its form as a table row."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from unicodedata import normalize

from toolstep.core.json import Json, as_text, parsed
from toolstep.core.run import Run
from toolstep.core.steps import Failure, Step, role_of
from toolstep.core.text import Text, ToolstepError
from toolstep.core.wire import CHAT, MessageView
from toolstep.experiments.evaluation.history import last_question, views_of

Tools = tuple[str, ...]
"""A pick: the names of the tools that one reply calls."""

COLUMNS = {
    "question": Text("question", "问题"),
    "expected": Text("expected", "期望工具"),
    "forbidden": Text("forbidden", "禁用工具"),
    "arguments": Text("arguments", "期望参数"),
    "messages": Text("messages", "对话历史"),
}
_NAME = re.compile(r"[^\s,;|+、]+")
_OR = re.compile(r"\sor\s|或者?", re.IGNORECASE)
# A spreadsheet reads these as a formula, and an apostrophe before them as text.
_FORMULA = re.compile(r"'*[=+\-@＝＋－＠]")


@dataclass(frozen=True, slots=True)
class Case:
    question: str
    """The user's last message."""
    expected: Tools = ()
    """Every tool that the reply should call, and no other."""
    forbidden: Tools = ()
    arguments: tuple[Json, ...] = field(default=(), hash=False)
    """Each must be among the arguments of some call."""
    alternatives: tuple[Tools, ...] = ()
    """Other picks that are as right as `expected`."""
    messages: tuple[Json, ...] = field(default=(), hash=False)
    """The whole conversation, in any wire format. Empty if it is only the question."""

    @property
    def picks(self) -> tuple[Tools, ...]:
        return (self.expected, *self.alternatives)

    @property
    def tools(self) -> set[str]:
        """The tools that it expects or forbids."""
        return set(self.forbidden).union(*self.picks)

    @property
    def conversation(self) -> tuple[Json, ...]:
        return self.messages or _asking(self.question)

    def row(self) -> dict[str, str]:
        """Return its cells, which `case_in` reads back and no spreadsheet takes for a formula."""
        picks = " or ".join(" ".join(pick) or "none" for pick in self.picks)
        cells = (
            self.question,
            picks if self.expected or self.alternatives else "",
            " ".join(self.forbidden),
            json_cell(self.arguments[0] if len(self.arguments) == 1 else self.arguments),
            # A cell loses its outer spaces and its kind of line break, and JSON keeps them.
            json_cell(
                self.messages if _tidied(self.question) == self.question else self.conversation
            ),
        )
        return dict(zip(COLUMNS, map(_guarded, cells), strict=True))


def is_model_step(step: Step) -> bool:
    """Return whether the step is the model's reply, or a request that got none."""
    return role_of(step) == "assistant" or (isinstance(step, Failure) and step.call is None)


def case_from(
    run: Run, step_id: str, picks: Sequence[Sequence[str]], arguments: Sequence[Json] = ()
) -> Case:
    """Return the case that asks a model step again, with all that the model had been sent.

    `picks` are what it should have called: `[["a", "b"], []]` accepts both tools, or none.
    """
    step = run.steps[step_id]
    if not is_model_step(step):
        raise ToolstepError("Choose one of the model's steps.", "请选择模型的某一步。")
    branch = run.branch(step.parent)
    setup, wire = branch.setup, branch.setup.wire
    # A system prompt in several parts is among the setup's extra fields.
    prompts = wire.view(setup.extra | wire.conversation(setup.system_prompt, [])).messages
    system = [item for prompt in prompts for item in CHAT.write(MessageView("system", prompt.text))]
    history = wire.conversation("", (each.items_for(wire) for each in branch.message_steps))
    expected, *others = map(tuple, picks or [()])
    case = Case("", expected, arguments=tuple(arguments), alternatives=tuple(others))
    try:
        return _with_messages(case, (*system, *history[wire.keys.history]))
    except ToolstepError as error:
        why = error.text
        raise ToolstepError(
            f"This step cannot be a case: {why.en}", f"这一步无法存为用例：{why.zh}"
        ) from error


def unmentioned(offered: Iterable[str], cases: Iterable[Case]) -> list[str]:
    """Return the offered tools that no case expects, forbids or calls in its history."""
    named: set[str] = set()
    for case in cases:
        called = {call.name for message in views_of(case.messages) for call in message.calls}
        named.update(map(str.lower, case.tools | called))
    return [name for name in offered if name.lower() not in named]


def case_in(row: Mapping[str, str | None]) -> Case | None:
    """Return the case that a row's cells hold, or None if they are empty."""
    cells = {name: _unguarded(row.get(name) or "") for name in COLUMNS}
    if not any(cells.values()):
        return None
    if (arguments := _objects(cells["arguments"])) is None:
        raise ToolstepError(
            'the arguments must be a JSON object such as {"city": "Rome"}, or a list of them.',
            '期望参数应为 JSON 对象（如 {"city": "杭州"}）或对象的列表。',
        )
    if (messages := _objects(cells["messages"])) is None:
        raise ToolstepError(
            "the messages must be a JSON list of objects.", "messages 应为 JSON 对象的列表。"
        )
    question, forbidden = cells["question"], names_in(cells["forbidden"])
    if not (question or messages):
        raise ToolstepError("the question is empty.", "问题为空。")
    expected, *others = _picks_in(cells["expected"])
    case = Case(question, expected, forbidden, arguments, tuple(others))
    return _with_messages(case, messages) if messages else case


def _picks_in(cell: str) -> list[Tools]:
    picks = list(map(names_in, _OR.split(cell)))
    if len(picks) == 1:
        return picks
    if not all(picks):
        raise ToolstepError(
            '"or" needs a pick on each side. Write none to accept no tool.',
            "“或”的两边都要写工具名；允许不调用工具请写 none。",
        )
    return [() if pick == ("none",) else pick for pick in picks]


def names_in(cell: str) -> Tools:
    """Return the tool names in a cell. Full-width letters and a final full stop are allowed."""
    return tuple(_NAME.findall(normalize("NFKC", cell).rstrip(".。")))


def _with_messages(case: Case, messages: tuple[Json, ...]) -> Case:
    """Add a history. The case's question must be its last, or follow its last answer."""
    if case.question and views_of(messages)[-1].role not in ("user", "tool"):
        messages += _asking(case.question)
    question = last_question(messages)
    if case.question and case.question != _tidied(question):
        raise ToolstepError(
            "the question is not the user's last message in messages. Change it there too.",
            "问题与 messages 中最后一条用户消息不一致，请一并修改。",
        )
    return replace(
        case, question=question, messages=() if messages == _asking(question) else messages
    )


def _asking(question: str) -> tuple[Json, ...]:
    return tuple(CHAT.write(MessageView("user", question)))


def _objects(cell: str) -> tuple[Json, ...] | None:
    value = parsed(cell or "[]")
    items: list[Any] = value if isinstance(value, list) else [value]
    return tuple(filter(None, items)) if all(isinstance(item, dict) for item in items) else None


def json_cell(value: object) -> str:
    """Return a value as JSON that survives a cell, where a no-break space becomes a space."""
    return as_text(value or None).replace("\N{NO-BREAK SPACE}", r"\u00a0")


def _tidied(cell: str) -> str:
    return re.sub(r"\r\n?", "\n", cell).replace("\N{NO-BREAK SPACE}", " ").strip()


def _guarded(cell: str) -> str:
    cell = _tidied(cell)
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    cell = _tidied(cell)
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
