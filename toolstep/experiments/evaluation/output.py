"""The output of `toolstep eval --json`: writing it, and reading it back as a baseline."""

from dataclasses import asdict

from pydantic import BaseModel, NonNegativeInt, ValidationError

from toolstep.core.json import Json
from toolstep.core.text import Language, ToolstepError
from toolstep.experiments.evaluation.baseline import Pair, Paired, differences
from toolstep.experiments.evaluation.plan import MOST_REQUESTS, Plan
from toolstep.experiments.evaluation.saved import Evaluation
from toolstep.experiments.evaluation.scores import Scores
from toolstep.experiments.evaluation.trial import Trial


def scores_as_json(evaluation: Evaluation, scores: Scores, language: Language) -> Json:
    setup = evaluation.plan.setup
    places = {case: place for place, case in enumerate(evaluation.plan.cases)}
    return {
        "id": evaluation.id,
        "accuracy": scores.correct.rate,
        "interval": scores.interval,
        "correct": scores.correct.hits,
        "scored": scores.correct.total,
        "errors": len(scores.errors),
        "planned": evaluation.plan.requests,
        "valid_arguments": scores.valid_calls.rate,
        "wrong_arguments": scores.wrong_arguments,
        "forbidden": scores.forbidden,
        "findings": [each.to_json(language) | {"trials": n} for each, n in scores.findings],
        "provider": setup.provider,
        "model": setup.model,
        "simulated": setup.simulated,
        "usage": asdict(scores.usage),
        "cost": setup.cost_of(scores.usage),
        "questions": [
            {
                "question": case.question,
                "expected": case.expected,
                "any_of": case.picks,
                "correct": hits,
                "scored": total,
                "case": places[case],
            }
            for case, (hits, total) in scores.questions.items()
        ],
        "confusion": [
            {"expected": expected, "picked": picked, "trials": len(trials)}
            for (expected, picked), trials in scores.confusion.items()
        ],
        "finished": evaluation.finished,
        "plan": evaluation.plan,
    }


def change_as_json(baseline: Evaluation, plan: Plan, change: Paired, diff: str) -> Json:
    def moved(pair: Pair) -> Json:
        rates = {"before": pair.before.rate, "after": pair.after.rate}
        return {"question": pair.case.question} | rates

    differing = differences(baseline.plan, plan)
    return {
        "baseline": baseline.id,
        "differences": [each._asdict() | {"what": each.what.en} for each in differing],
        "diff": diff,
        "questions": change.questions,
        "change": change.change,
        "better": list(map(moved, change.better)),
        "worse": list(map(moved, change.worse)),
        "p_questions": change.p_questions,
        "p_trials": change.p_trials,
        "verdict": change.verdict,
    }


class _Question(BaseModel):
    case: NonNegativeInt
    correct: NonNegativeInt
    scored: NonNegativeInt


class _Output(BaseModel):
    id: str
    finished: bool
    plan: Plan
    questions: list[_Question]


def read_baseline(text: str, name: str) -> Evaluation:
    """Return the evaluation that wrote `text`. Its trials say only whether they were right."""
    unreadable = ToolstepError(
        f"{name} is not the whole output of this release's toolstep eval --json. Write it again.",
        f"{name} 不是当前版本 toolstep eval --json 的完整输出，请重新生成。",
    )
    try:
        output = _Output.model_validate_json(text)
    except ValidationError as error:
        raise unreadable from error
    rows, cases = output.questions, output.plan.cases
    if any(r.case >= len(cases) for r in rows) or sum(r.scored for r in rows) > MOST_REQUESTS:
        raise unreadable
    trials = {
        (row.case, n): Trial(slot=(row.case, n), correct=n < row.correct)
        for row in rows
        for n in range(row.scored)
    }
    return Evaluation(output.plan, output.id, output.finished, trials)
