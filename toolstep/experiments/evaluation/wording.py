"""The sentences about an evaluation that the page and the command line share."""

from collections import Counter
from collections.abc import Sequence

from toolstep.core.outcome import EXPLANATIONS
from toolstep.core.reply import Usage
from toolstep.core.setup import Setup
from toolstep.core.text import Text
from toolstep.experiments.evaluation.plan import estimated_usage
from toolstep.experiments.evaluation.saved import Evaluation
from toolstep.experiments.evaluation.scores import Pair, Paired, Tools
from toolstep.experiments.evaluation.trial import Trial

SIMULATED = Text(
    "Simulated: these scores say nothing about a real model.",
    "这是模拟结果，不能说明任何真实模型的表现。",
)


def price_of(setup: Setup, usage: Usage) -> Text:
    tokens = f"{usage.total:,} tokens"
    if setup.provider == "simulator":
        return Text("free on the simulator", "模拟器不产生费用")
    if (cost := setup.cost_of(usage)) is None:
        return Text(f"about {tokens}, at a price unknown here", f"约 {tokens}，单价未知")
    dollars = f"${cost:,.2f}" if cost >= 0.1 else f"${max(cost, 0.0001):.4f}"
    return Text(f"about {tokens} and {dollars}", f"约 {tokens}，{dollars}")


def quote_for(evaluation: Evaluation) -> Text:
    """What is still to be sent, and what it should cost."""
    plan, slots = evaluation.plan, evaluation.remaining
    usage = estimated_usage(plan.setup, (plan.cases[case].question for case, _ in slots))
    count, model, price = len(slots), plan.setup.model, price_of(plan.setup, usage)
    quote = Text(
        f"{count:,} request{'s' * (count != 1)} to {model}: {price.en}.",
        f"将向 {model} 发送 {count:,} 次请求：{price.zh}。",
    )
    if done := plan.requests - count:
        return quote + Text(
            f"This resumes an interrupted evaluation, with {done:,} already scored.",
            f"接着上次中断的评测继续，已完成 {done:,} 次。",
        )
    return quote


def tools_named(tools: Tools) -> Text:
    return Text(" + ".join(tools), " + ".join(tools)) if tools else Text("(no tool)", "（不调用）")


def errors_told(errors: Sequence[Trial]) -> list[Text]:
    """A line for each cause, with the provider's words from one of its trials."""
    said = {trial.error: trial.content[:300].rstrip(".") for trial in errors}
    counts = Counter(trial.error for trial in errors if trial.error)
    return [
        Text(f"{count} × {said[cause]}.", f"{count} × {said[cause]}。") + EXPLANATIONS[cause]
        for cause, count in counts.most_common()
    ]


def change_told(change: Paired) -> Text:
    points, count = f"{change.change * 100:+.1f}", change.questions
    better, worse = len(change.better), len(change.worse)
    if not (better or worse):
        return Text(
            f"None of the {count} paired questions moved.", f"{count} 个配对问题都没有变化。"
        )
    across, within = _p(change.p_questions), _p(change.p_trials)
    verdicts = {
        "real": Text(
            f"That is unlikely to be noise ({across} across questions).",
            f"这不太可能是随机波动（按问题检验 {across}）。",
        ),
        "these_questions": Text(
            f"On these questions that is unlikely to be noise ({within}), but too few moved the "
            f"same way to speak for other questions ({across}).",
            f"就这些问题而言不太可能是随机波动（{within}），"
            f"但同向变化的问题太少，不能推广到其他问题（{across}）。",
        ),
        "noise": Text(f"That could be noise ({within}).", f"这可能只是随机波动（{within}）。"),
    }
    moved = Text(
        f"{points} points over {count} paired questions: {better} better, {worse} worse.",
        f"{count} 个配对问题平均变化 {points} 个百分点：{better} 个变好，{worse} 个变差。",
    )
    return moved + verdicts[change.verdict]


def pair_told(pair: Pair) -> str:
    before, after = (f"{hits}/{total}" for hits, total in (pair.before, pair.after))
    question = " ".join(pair.case.question[:100].split())
    return f"{'▲' if pair.change > 0 else '▼'} {before} → {after}  {question}"


def _p(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"
