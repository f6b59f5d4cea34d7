"""What an evaluation's trials add up to."""

from collections import defaultdict
from dataclasses import dataclass

from toolstep.core.findings import Finding
from toolstep.core.wire import Usage
from toolstep.experiments.evaluation import stats
from toolstep.experiments.evaluation.case import Case, Tools
from toolstep.experiments.evaluation.saved import Evaluation
from toolstep.experiments.evaluation.stats import Tally
from toolstep.experiments.evaluation.trial import Trial

Cell = tuple[Tools, Tools]
"""The tools that were expected, and those that were picked."""


@dataclass(frozen=True, slots=True)
class Scores:
    questions: dict[Case, Tally]
    """The tally of each case that has a scored trial. Identical rows count as one case."""
    confusion: dict[Cell, list[Trial]]
    """The scored trials. A case with several right picks expects the one made, or its first."""
    errors: list[Trial]
    valid_calls: Tally
    forbidden: int
    wrong_arguments: int
    usage: Usage
    findings: list[tuple[Finding, int]]
    """One finding of each reply rule that was broken, and in how many trials."""

    @property
    def correct(self) -> Tally:
        return stats.pooled(self.questions.values())

    @property
    def interval(self) -> tuple[float, float] | None:
        return stats.interval(self.questions.values()) if self.questions else None


def scores_of(evaluation: Evaluation) -> Scores:
    trials = sorted(evaluation.trials.values(), key=lambda trial: trial.slot)
    scored = [(evaluation.plan.cases[trial.slot[0]], trial) for trial in trials if not trial.error]
    marks, confusion = defaultdict(list), defaultdict(list)
    for case, trial in scored:
        marks[case].append(trial.correct)
        expected = trial.picked if trial.picked in case.picks else case.expected
        confusion[expected, trial.picked].append(trial)
    by_rule = defaultdict(list)
    for trial in trials:
        for rule, finding in {each.rule: each for each in trial.findings}.items():
            by_rule[rule].append(finding)
    calls = sum(len(trial.calls) for trial in trials)
    return Scores(
        questions={case: Tally(sum(right), len(right)) for case, right in marks.items()},
        confusion=dict(confusion),
        errors=[trial for trial in trials if trial.error],
        valid_calls=Tally(calls - sum(len(trial.faults) for trial in trials), calls),
        forbidden=sum(not set(case.forbidden).isdisjoint(trial.picked) for case, trial in scored),
        wrong_arguments=sum(
            bool(trial.calls) and trial.picked in case.picks and not trial.correct
            for case, trial in scored
        ),
        usage=sum((trial.usage for trial in trials), Usage()),
        findings=[(found[0], len(found)) for found in by_rule.values()],
    )
