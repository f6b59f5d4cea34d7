"""The sentences about an evaluation that the page and the command line share."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from os.path import commonprefix

from toolstep.core.findings import Finding
from toolstep.core.json import as_text, dumps
from toolstep.core.labels import clipped, dollars
from toolstep.core.outcome import EXPLANATIONS
from toolstep.core.setup import Setup
from toolstep.core.text import Text, verbatim
from toolstep.experiments.evaluation.baseline import Difference, Paired, differences
from toolstep.experiments.evaluation.case import Case, Tools
from toolstep.experiments.evaluation.history import views_of
from toolstep.experiments.evaluation.plan import estimated_usage
from toolstep.experiments.evaluation.saved import Evaluation
from toolstep.experiments.evaluation.scores import Scores
from toolstep.experiments.evaluation.stats import Tally

SIMULATED = Text(
    "Simulated: these scores say nothing about a real model.",
    "这是模拟结果，不能说明任何真实模型的表现。",
)
ALL_OR_ANY = Text(
    'Some replies called only part of what was expected. "a b" and "a|b" expect both tools in one '
    'reply. If either is right, write "a or b".',
    "有些回复只调用了期望工具中的一部分。“a b”和“a|b”表示一次回复中两个都要调用；"
    "如果任选其一即可，请写成“a 或 b”。",
)
_WIDTH = 70


def ignored_told(columns: Sequence[str]) -> Text:
    return Text(
        f"Ignored columns of the suite: {', '.join(columns)}.",
        f"测试集中被忽略的列：{'、'.join(columns)}。",
    )


def unmentioned_told(tools: Sequence[str]) -> Text:
    return Text(
        f"Offered, though no case mentions them: {', '.join(tools)}.",
        f"已提供给模型、但没有任何用例提到的工具：{'、'.join(tools)}。",
    )


def price_of(setup: Setup, questions: Iterable[str]) -> Text:
    """Say what one request for each question should cost."""
    if setup.simulated:
        return Text("free on the simulator", "模拟器不产生费用")
    usage = estimated_usage(setup, questions)
    tokens = f"{usage.total:,} tokens"
    if (cost := setup.cost_of(usage)) is None:
        return Text(f"about {tokens}, at a price unknown here", f"约 {tokens}，单价未知")
    return Text(f"about {tokens} and {dollars(cost)}", f"约 {tokens}，{dollars(cost)}")


def quote_for(evaluation: Evaluation) -> Text:
    """Say how many requests are still to be sent, and what they should cost."""
    plan, slots = evaluation.plan, evaluation.remaining
    asked = [dumps(case.messages) if case.messages else case.question for case in plan.cases]
    count, model = len(slots), plan.setup.model
    price = price_of(plan.setup, (asked[case] for case, _ in slots))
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
    return verbatim(" + ".join(tools)) if tools else Text("(no tool)", "（不调用）")


def picks_named(case: Case) -> Text:
    names = list(map(tools_named, case.picks))
    return Text(" or ".join(name.en for name in names), " 或 ".join(name.zh for name in names))


def history_told(case: Case) -> Text:
    messages = views_of(case.messages)
    count = len(messages)
    if messages[-1].role == "tool":
        return Text(
            f"With a history of {count} messages, which ends in a tool's result",
            f"带有 {count} 条历史消息，最后一条是工具结果",
        )
    return Text(f"With a history of {count} messages", f"带有 {count} 条历史消息")


def figures_of(evaluation: Evaluation, scores: Scores) -> list[tuple[Text, str, Tally | None]]:
    """Return each headline figure's title and value, with the counts behind a percentage."""

    def percent(tally: Tally) -> tuple[str, Tally]:
        return "—" if tally.rate is None else f"{tally.rate:.1%}", tally

    interval = "{:.0%}–{:.0%}".format(*scores.interval) if scores.interval else "—"
    tokens, cost = f"{scores.usage.total:,}", evaluation.plan.setup.cost_of(scores.usage)
    return [
        (Text("Accuracy", "准确率"), *percent(scores.correct)),
        (Text("95% interval", "95% 置信区间"), interval, None),
        (Text("Valid arguments", "参数合法率"), *percent(scores.valid_calls)),
        (Text("Wrong arguments", "参数不符"), str(scores.wrong_arguments), None),
        (Text("Forbidden calls", "调用禁用工具"), str(scores.forbidden), None),
        (Text("Errors, not scored", "出错（不计分）"), str(len(scores.errors)), None),
        (Text("Cost", "费用"), dollars(cost), None) if cost else (verbatim("Tokens"), tokens, None),
    ]


def expects_too_much(scores: Scores) -> bool:
    """Return whether some reply called only part of an expected pick, so `ALL_OR_ANY` may help."""
    return any(picked and set(picked) < set(expected) for expected, picked in scores.confusion)


def errors_told(scores: Scores) -> list[Text]:
    """A line for each cause, with the provider's words from one of its trials."""
    said = {trial.error: trial.content[:300].rstrip(".") for trial in scores.errors}
    counts = Counter(trial.error for trial in scores.errors if trial.error)
    return [
        Text(f"{count} × {said[cause]}.", f"{count} × {said[cause]}。") + EXPLANATIONS[cause]
        for cause, count in counts.most_common()
    ]


def findings_told(scores: Scores) -> list[Finding]:
    """One finding of each reply rule that was broken, led by how often."""
    return [
        replace(finding, message=Text(f"{count} ×", f"{count} × ") + finding.message)
        for finding, count in scores.findings
    ]


def baseline_told(baseline: Evaluation, evaluation: Evaluation) -> list[Text]:
    """Return a line that names the baseline, then a line for each thing that differs from it."""
    before, after = baseline.plan, evaluation.plan
    name = f"{baseline.id} · {before.setup.provider} · {before.setup.model}"
    heading = Text(f"Baseline: {name}.", f"基线：{name}。")
    if not baseline.finished:
        heading += Text("It is unfinished.", "它尚未完成。")
    lines = list(map(_difference_told, differences(before, after)))
    if not lines:
        heading += Text("Its settings and tools are the same.", "设置和工具完全相同。")
    elif len(lines) > 1:
        heading += Text(
            f"{len(lines)} things differ, and a change may be due to any of them.",
            f"共有 {len(lines)} 处不同，结果的变化可能来自其中任何一处。",
        )
    if before.trials != after.trials:
        trials = Difference(Text("Trials each", "每题试验次数"), before.trials, after.trials)
        lines.append(_difference_told(trials))
    if (old := set(before.cases)) != (new := set(after.cases)):
        what = Text("Questions not in both", "非共有的问题")
        lines.append(_difference_told(Difference(what, len(old - new), len(new - old))))
    return [heading, *lines]


def _difference_told(difference: Difference) -> Text:
    """Say `what: before → after`. Long values are cut to the part where they begin to differ."""
    sides = [" ".join(as_text(side).split()) for side in (difference.before, difference.after)]
    alike = len(commonprefix(sides))  # noqa: RUF071 (these are texts, not paths)
    start = max(alike - _WIDTH // 2, 0) if max(map(len, sides)) > _WIDTH else 0
    change = " → ".join(
        "…" * bool(start) + (side[start:][:_WIDTH] or "—") + "…" * (len(side) > start + _WIDTH)
        for side in sides
    )
    return Text(f"{difference.what.en}: {change}", f"{difference.what.zh}：{change}")


def change_told(change: Paired | None) -> Text:
    if change is None:
        return Text("The two have no scored question in common.", "两次评测没有共同的已评分问题。")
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


def moves_told(change: Paired | None) -> list[str]:
    """Return a line for each question that got worse, then for each that got better."""
    return [
        f"{'▲' if pair.change > 0 else '▼'} {pair.before} → {pair.after}  "
        + clipped(pair.case.question, 100)
        for pair in (change.worse + change.better if change else ())
    ]


def _p(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"
