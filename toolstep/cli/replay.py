"""`toolstep replay`: serve recorded runs to the user's code, as a test."""

import argparse
import re
from contextlib import suppress
from pathlib import Path

from toolstep.cli.serve import announce, interruptible, listen, serving, url_of, wait_for_interrupt
from toolstep.cli.terminal import note, read_input, say, t
from toolstep.core.redact import learn_secrets
from toolstep.core.text import ToolstepError
from toolstep.debug.child import Child
from toolstep.debug.recording import Recorded, Recording, of_flows, of_run
from toolstep.debug.replay import Replayer
from toolstep.doctor.paste import is_archive
from toolstep.importers.archive import from_json
from toolstep.store.launches import Launches
from toolstep.store.runs import Store


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [--ignore REGEX] RUN_OR_EXPORT... (-- COMMAND... | --port N)"
    about = t("a run's or launch's id, or an exported run", "运行或启动记录的 id，或导出的文件")
    parser.add_argument("sources", nargs="+", metavar="RUN_OR_EXPORT", help=about)
    about = t("text that may vary, such as a date (repeatable)", "可以变化的文本，如日期（可重复）")
    parser.add_argument("--ignore", action="append", default=[], metavar="REGEX", help=about)
    about = t("serve on this port, in place of a command", "在此端口提供服务，而不是运行命令")
    parser.add_argument("--port", type=int, metavar="N", help=about)


def run(args: argparse.Namespace) -> int:
    if bool(args.command) == (args.port is not None):
        raise ToolstepError(
            "Give either a command after --, or --port.",
            "请在 -- 之后给出命令，或使用 --port，二选一。",
        )
    learn_secrets()
    entries = [entry for source in args.sources for entry in _entries(source)]
    recording = Recording(entries, list(map(_pattern, args.ignore)))
    replay, status = Replayer(recording, lambda line: note(f"toolstep: {say(line)}")), 0
    with interruptible(), listen(args.port or 0) as listener, serving(replay, listener):
        if args.command:
            child = Child(args.command, url_of(listener), holds=False, offline=True)
            child.start()
            try:
                while (ended := child.wait(0.2)) is None:
                    pass
            finally:
                child.stop()
            status = ended
        else:
            with suppress(KeyboardInterrupt):
                announce(listener)
                wait_for_interrupt()
    return status if replay.verdict() else 1


def _entries(source: str) -> list[Recorded]:
    if re.fullmatch("[0-9a-f]{6,64}", source) and not Path(source).exists():
        store = Store.at_home()
        flows = Launches(store.database).flows(source)
        entries = of_flows(store, flows) if flows else of_run(store.load(source))
    elif is_archive(text := read_input(source)):
        entries = of_run(from_json(text))
    else:
        raise ToolstepError(
            f"{source} is not an exported run. Make one with: toolstep runs export ID",
            f"{source} 不是导出的运行记录。请用 toolstep runs export ID 导出。",
        )
    if not entries:
        raise ToolstepError(
            f"{source} holds no response to serve.", f"{source} 中没有可回放的响应。"
        )
    return entries


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise ToolstepError(
            f"--ignore {text} is not a regular expression: {error}.",
            f"--ignore {text} 不是合法的正则表达式：{error}。",
        ) from error
