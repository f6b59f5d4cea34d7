"""An evaluation as a CI gate: its command, its file of tools, and when it fails."""

import shlex

from toolstep.core.json import dumps
from toolstep.core.text import Text
from toolstep.core.wire import CHAT
from toolstep.experiments.evaluation.plan import Plan
from toolstep.experiments.evaluation.scores import Scores

SUITE_FILE, TOOLS_FILE = "suite.jsonl", "tools.json"
MOST_ERRORS = 0.05
"""The share of trials that may end in an error before a gate fails whatever the accuracy."""


def write_tools(plan: Plan) -> bytes:
    schemas = [tool.schema_for(CHAT) for tool in plan.setup.tools]
    return f"{dumps(schemas, indent=2)}\n".encode()


def gate_command(plan: Plan) -> str:
    """Return the command that sends the plan's requests, and fails below 90% accuracy."""
    setup = plan.setup
    words = ["toolstep", "eval", SUITE_FILE, "--tools-file", TOOLS_FILE]
    words += ["--provider", setup.provider, "--model", setup.model, "--api", setup.api]
    if setup.provider == "custom":
        words += ["--profile", setup.borrowed]
    if isinstance(setup.thinking, bool):
        words.append("--thinking" if setup.thinking else "--no-thinking")
    if setup.system:
        words.append(f"--system={setup.system}")  # With "=", it may start with a dash.
    return shlex.join([*words, "--trials", str(plan.trials), "--min-accuracy", "0.9"])


def shortfall(plan: Plan, scores: Scores, least: float | None) -> Text | None:
    """Return why an evaluation fails, if it does. `least` is the accuracy that a gate demands."""
    accuracy, errors = scores.correct.rate, len(scores.errors)
    if accuracy is None:
        return Text("Failed: no trial was scored.", "未通过：没有任何一次试验得到评分。")
    if least is None:
        return None
    if errors > MOST_ERRORS * (total := scores.correct.total + errors):
        return Text(
            f"Failed: {errors} of {total} trials were errors, over {MOST_ERRORS:.0%}.",
            f"未通过：{total} 次试验中有 {errors} 次出错，超过了 {MOST_ERRORS:.0%}。",
        )
    if unscored := [case.question[:60] for case in plan.cases if case not in scores.questions]:
        return Text(
            f"Failed: every trial of “{unscored[0]}” was an error, so it was not tested.",
            f"未通过：问题“{unscored[0]}”的每次试验都出错了，因此没有得到测试。",
        )
    if accuracy < least:
        return Text(
            f"Failed: accuracy {accuracy:.2%} is below {least:.2%}.",
            f"未通过：准确率 {accuracy:.2%} 低于 {least:.2%}。",
        )
    return None
