"""`toolstep run`: one question through the playground's engine."""

import atexit
import gc
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from itertools import islice
from typing import get_args

from toolstep.cli.options import add_model_options, chosen_setup, chosen_tools, positive
from toolstep.cli.steps import step_text
from toolstep.cli.terminal import finding_text, language, note, out, out_json, read_line, say, t
from toolstep.core.setup import Client
from toolstep.core.steps import Exchange
from toolstep.core.text import ToolstepError
from toolstep.engine import edits
from toolstep.engine.actions import WaitForResult, cap_reached, last_failure, next_action, status_of
from toolstep.engine.advice import LUCK, explain_refusal, passed_by_luck
from toolstep.engine.description import describe
from toolstep.engine.job import Kit
from toolstep.engine.review import as_a_call, repeats
from toolstep.engine.runner import Runner
from toolstep.store.runs import Store


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("question")
    add_model_options(parser)
    add("--tool-choice", default="auto", metavar="auto|none|required|any|NAME")
    add("--client", type=str.lower, choices=get_args(Client), default="exact")
    add("--stream", action=BooleanOptionalAction, default=True)
    add("--max-iterations", type=positive, default=10, metavar="N")
    add("--keep-forcing", action="store_true", help=t("force every iteration", "每一轮都强制调用"))
    add("--json", action="store_true", help=t("print the whole run", "以 JSON 输出整个运行"))


def run(args: Namespace) -> int:
    # Nearly all that this command makes is LangChain's classes, which are never garbage.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    kit = _kit(args)
    runner = Runner.new(Store.at_home(), args.question, kit.setup)
    try:
        _drive(runner, kit)
    except KeyboardInterrupt:
        saved = runner.run.id
        note(t(f"Stopped. The run is saved as {saved}.", f"已停止，运行记录已保存为 {saved}。"))
        raise
    finally:
        runner.stop()
    branch = runner.branch
    status = status_of(branch)
    if status == "limit":
        note(say(cap_reached(branch)))
    if passed_by_luck(runner.run, branch):
        note(say(LUCK))
    failure = last_failure(branch)
    findings = repeats(branch) + (explain_refusal(runner.run, failure) if failure else [])
    for finding in findings:
        note(finding_text(finding))
    if as_a_call(branch):
        note(
            t(
                f"To treat the text as the call, open run {runner.run.id} in toolstep ui.",
                f"如要把这段文本当作调用，请在 toolstep ui 中打开运行记录 {runner.run.id}。",
            )
        )
    if isinstance(reply := branch.last_reply, Exchange) and reply.cut_off:
        note(t("The reply was cut off: ", "回复被截断：") + reply.finish_reason)
    answer = branch.answer if status == "answered" else None
    if args.json:
        findings = [finding for each in describe(branch) for finding in each.findings] + findings
        out_json(
            {
                "id": runner.run.id,
                "status": "failed" if status == "paused" else status,
                "simulated": kit.setup.simulated,
                "answer": answer,
                "findings": [finding.to_json(language()) for finding in findings],
                "messages": branch.messages,
            }
        )
    elif answer is not None:
        out(answer)
    return 0 if status == "answered" else 1


def _kit(args: Namespace) -> Kit:
    if not args.question.strip():
        raise ToolstepError("The question is empty.", "问题不能为空。")
    setup = chosen_setup(args).changed(
        tool_choice=args.tool_choice,
        keep_forcing=args.keep_forcing,
        client=args.client,
        stream=args.stream,
        max_iterations=args.max_iterations,
    )
    kit = Kit.offering(chosen_tools(args), setup, language=language())
    choices = ["auto", "none", "required", "any", *kit.tools]
    if args.tool_choice not in choices:
        raise ToolstepError(
            f"--tool-choice {args.tool_choice} is none of: {', '.join(choices)}.",
            f"--tool-choice {args.tool_choice} 不在可选范围内：{', '.join(choices)}。",
        )
    kit.endpoint()
    for tool in kit.tools.values():
        if tool.needs:
            note(say(tool.needs))
    if setup.simulated:
        note(t("Simulated: no language model is used.", "模拟运行：没有使用大模型。"))
    return kit


def _drive(runner: Runner, kit: Kit) -> None:
    """Run to the end. Print each step, and ask for the results of tools that have no code."""
    told = len(runner.branch.steps)
    while True:
        runner.start(kit, to_the_end=True)
        done = False
        while not done:
            done = runner.wait(0.05)
            branch = runner.branch
            for described in islice(describe(branch), told, None):
                is_answer = described.step is branch.last_reply and branch.answer is not None
                if not is_answer or described.findings:
                    note(step_text(described, longest=1000))
            told = len(branch.steps)
        if runner.error:
            raise runner.error
        action = next_action(runner.branch)
        if not isinstance(action, WaitForResult):
            return
        name = action.call.name
        note(t(f"{name} has no code. Type its result:", f"{name} 没有代码，请输入它的返回值："))
        if not (line := read_line()):
            note(t("No result was given.", "没有输入返回值。"))
            return
        runner.add([edits.supplied(action.call, line.rstrip("\r\n"))], kit.setup)
