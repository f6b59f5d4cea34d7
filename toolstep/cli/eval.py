"""`toolstep eval`: which tool the model picks, as a report and as a CI gate."""

import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from typing import Any

from toolstep.cli.options import add_model_options, chosen_setup, chosen_tools, positive
from toolstep.cli.terminal import finding_text, language, note, out, out_json, read_input, say, t
from toolstep.core.text import ToolstepError
from toolstep.engine.batch import Batch
from toolstep.engine.job import Kit
from toolstep.experiments.evaluation import wording
from toolstep.experiments.evaluation.baseline import Paired, paired
from toolstep.experiments.evaluation.case import unmentioned
from toolstep.experiments.evaluation.evaluator import default_at_once, start_evaluation
from toolstep.experiments.evaluation.gate import shortfall
from toolstep.experiments.evaluation.output import change_as_json, read_baseline, scores_as_json
from toolstep.experiments.evaluation.patch import description_diff
from toolstep.experiments.evaluation.plan import Plan, plan_for
from toolstep.experiments.evaluation.saved import Evaluation, Evaluations
from toolstep.experiments.evaluation.scores import Scores, scores_of
from toolstep.experiments.evaluation.suite import read_suite
from toolstep.experiments.evaluation.trial import Trial

_LAST_REPLIES = 10
"""Seconds that Ctrl+C waits for the replies on their way."""


def configure(parser: ArgumentParser) -> None:
    def add(name: str, en: str, zh: str, **options: Any) -> None:
        parser.add_argument(name, help=t(en, zh), **options)

    add("suite", "a CSV or JSONL file of cases", "用例文件（CSV 或 JSONL）")
    add_model_options(parser)
    number = {"type": positive, "metavar": "N"}
    add("--trials", "requests per question", "每个问题的请求次数", default=3, **number)
    add("--concurrency", "requests at once", "并发请求数", **number)
    add("--min-accuracy", "fail below this", "准确率低于此值则失败", type=_share, metavar="X")
    add(
        "--baseline",
        "an earlier evaluation to pair with, or its --json output",
        "作为基线的评测，或它的 --json 输出文件",
        metavar="ID|last|FILE",
    )
    add("--fresh", "do not resume an interrupted one", "不续跑中断的评测", action="store_true")
    add("--dry-run", "only give the count and cost", "只估算请求数和费用", action="store_true")
    add("--json", "print the scores as JSON", "以 JSON 输出结果", action="store_true")


def _share(text: str) -> float:
    with suppress(ValueError):
        share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
        if 0 <= share <= 1:
            return share
    raise ArgumentTypeError(t("must be from 0 to 1, such as 0.9", "必须在 0 到 1 之间，如 0.9"))


def run(args: Namespace) -> int:
    cases, ignored = read_suite(read_input(args.suite))
    if ignored:
        note(say(wording.ignored_told(ignored)))
    gate = args.min_accuracy is not None
    setup = chosen_setup(args, gate=gate)
    kit = Kit.offering(chosen_tools(args), setup)
    plan, saved = plan_for(kit.setup, cases, args.trials), Evaluations.at_home()
    baseline = _baseline(saved, args.baseline, plan) if args.baseline else None
    evaluation = Evaluation(plan) if args.fresh else saved.next_for(plan)
    if baseline and baseline.id == evaluation.id:  # Resumed, it would be paired with itself.
        evaluation = Evaluation(plan)
    note(say(wording.quote_for(evaluation)))
    if extra := unmentioned(kit.tools, plan.cases):
        note(say(wording.unmentioned_told(extra)))
    if args.dry_run:
        return 0
    batch = start_evaluation(saved, evaluation, args.concurrency or default_at_once()).batch
    _follow(batch)
    scores = scores_of(evaluation)
    change = paired(scores_of(baseline), scores) if baseline else None
    diff = description_diff(baseline.plan.setup, plan.setup, kit.tools) if baseline else ""
    fault = batch.error.text if batch.error else shortfall(plan, scores, args.min_accuracy)
    if args.json:
        compared = change_as_json(baseline, plan, change, diff) if baseline and change else None
        verdict = {"passed": not fault, "ignored_columns": ignored, "paired": compared}
        out_json(scores_as_json(evaluation, scores, language()) | verdict)
    else:
        out("\n".join(_report(evaluation, scores)))
        if baseline:
            out("\n".join(_change_report(baseline, evaluation, change, diff)))
    for line in wording.errors_told(scores):
        note(say(line))
    for finding in wording.findings_told(scores):
        note(finding_text(finding))
    if fault:
        note(say(fault))
    return 1 if fault else 0


def _baseline(saved: Evaluations, name: str, plan: Plan) -> Evaluation:
    """Return the evaluation that `--baseline` names. It must have scored one of the questions."""
    names = [row.id for row in saved.listed(limit=-1) if row.finished] if name == "last" else [name]
    for each in names:
        is_id = re.fullmatch("[0-9a-f]{12}", each)
        earlier = saved.load(each) if is_id else read_baseline(read_input(each), each)
        if not set(plan.cases).isdisjoint(scores_of(earlier).questions):
            return earlier
    raise ToolstepError(
        f"--baseline {name} has scored none of these questions. Run the suite without it first.",
        f"--baseline {name} 没有评测过这些问题，请先不带该参数运行一次。",
    )


def _follow(batch: Batch[Trial]) -> None:
    told = len(batch.results)
    try:
        while not batch.wait(2 if sys.stderr.isatty() else 15):
            if told != len(batch.results):
                told = len(batch.results)
                note(f"{told:,} / {batch.total:,}")
    except KeyboardInterrupt:
        batch.stop()
        note(t("Stopping. The same command resumes.", "正在停止。再次执行同一命令即可续跑。"))
        batch.wait(_LAST_REPLIES)
        raise


def _report(evaluation: Evaluation, scores: Scores) -> list[str]:
    setup = evaluation.plan.setup
    lines = [f"{t('Evaluation', '评测')} {evaluation.id} · {setup.provider} · {setup.model}"]
    if setup.simulated:
        lines.append(say(wording.SIMULATED))
    for title, value, tally in wording.figures_of(evaluation, scores):
        lines.append(say(title) + t(": ", "：") + value + (f" ({tally})" if tally else ""))
    confused = [(len(trials), a, b) for (a, b), trials in scores.confusion.items() if a != b]
    if confused:
        lines.append(t("Expected → picked:", "期望 → 实际选择："))
    for count, *cell in sorted(confused, reverse=True):
        lines.append(f"{count:>5}  " + " → ".join(say(wording.tools_named(side)) for side in cell))
    if wording.expects_too_much(scores):
        lines.append(say(wording.ALL_OR_ANY))
    return lines


def _change_report(
    baseline: Evaluation, evaluation: Evaluation, change: Paired | None, diff: str
) -> list[str]:
    named = "\n  ".join(map(say, wording.baseline_told(baseline, evaluation)))
    verdict = "\n  ".join([say(wording.change_told(change)), *wording.moves_told(change)])
    return ["", named, verdict, *(["", diff] if diff else [])]
