"""An evaluation beside an earlier one: what differs in their plans, and how the scores moved."""

from dataclasses import dataclass
from statistics import fmean
from typing import Literal, NamedTuple

from toolstep.core.json import dumps
from toolstep.core.labels import LABELS
from toolstep.core.text import Text
from toolstep.experiments.evaluation.case import Case
from toolstep.experiments.evaluation.plan import Plan
from toolstep.experiments.evaluation.scores import Scores
from toolstep.experiments.evaluation.stats import Tally, sign_test, stratified_test

SIGNIFICANT = 0.05
_SETTINGS = ("provider", "model", "api", "thinking", "effort", "system", "extra")


class Difference(NamedTuple):
    what: Text
    before: object
    after: object


def differences(before: Plan, after: Plan) -> list[Difference]:
    """Return everything that the two plans send differently, or send elsewhere."""
    shared = {tool.name for tool in before.setup.tools} & {tool.name for tool in after.setup.tools}
    old, new = _facts(before, shared), _facts(after, shared)
    # Compared as JSON, because a model sees the order of keys too.
    differing = (what for what in old if dumps(old[what]) != dumps(new[what]))
    return [Difference(what, old[what], new[what]) for what in differing]


def _facts(plan: Plan, shared_tools: set[str]) -> dict[Text, object]:
    setup = plan.setup
    names = [tool.name for tool in setup.tools]
    facts = {LABELS[name]: setup.get(name) for name in _SETTINGS} | {
        LABELS["base_url"]: None if setup.simulated else plan.address,
        LABELS["borrowed"]: setup.borrowed if setup.provider == "custom" else None,
        Text("Order of tools", "工具顺序"): [name for name in names if name in shared_tools],
        Text("Tools not in both", "非共有的工具"): [n for n in names if n not in shared_tools],
    }
    for tool in setup.tools:
        if (name := tool.name) in shared_tools:
            facts[Text(f"Description of {name}", f"{name} 的描述")] = tool.description
            facts[Text(f"Schema of {name}", f"{name} 的 schema")] = tool.described("").schema
    return facts


class Pair(NamedTuple):
    """One question's tally in each of the two evaluations."""

    case: Case
    before: Tally
    after: Tally

    @property
    def change(self) -> float:
        return self.after.hits / self.after.total - self.before.hits / self.before.total


@dataclass(frozen=True, slots=True)
class Paired:
    """How the questions that were scored in both evaluations changed."""

    questions: int
    change: float
    better: list[Pair]
    worse: list[Pair]
    p_questions: float
    """A p-value. It is small if the change should hold on other questions like these."""
    p_trials: float
    """A p-value. It is small if the change should hold on these questions, asked again."""

    @property
    def verdict(self) -> Literal["real", "these_questions", "noise"]:
        agrees = (len(self.better) - len(self.worse)) * self.change > 0
        if self.p_questions < SIGNIFICANT and agrees:
            return "real"
        return "these_questions" if self.p_trials < SIGNIFICANT else "noise"


def paired(before: Scores, after: Scores) -> Paired | None:
    """Return None if no question was scored in both."""
    shared = [case for case in after.questions if case in before.questions]
    if not shared:
        return None
    pairs = [Pair(case, before.questions[case], after.questions[case]) for case in shared]
    pairs.sort(key=lambda pair: -abs(pair.change))
    better = [pair for pair in pairs if pair.change > 0]
    worse = [pair for pair in pairs if pair.change < 0]
    return Paired(
        questions=len(pairs),
        change=fmean(pair.change for pair in pairs),
        better=better,
        worse=worse,
        p_questions=sign_test(len(better), len(worse)),
        p_trials=stratified_test((pair.before, pair.after) for pair in pairs),
    )
