"""The flags that choose a provider and tools, for every command that calls a model."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from pathlib import Path

from toolstep.cli.terminal import language, note, say, t
from toolstep.clients.send import list_models
from toolstep.core.config import default_provider, endpoint_for
from toolstep.core.profiles import PROFILES, PROVIDERS, Profile, key_variable
from toolstep.core.setup import Setup
from toolstep.core.text import ToolstepError
from toolstep.core.wire import WIRES
from toolstep.toolbox.catalog import load_catalog, load_file
from toolstep.toolbox.saved import saved_tools
from toolstep.toolbox.tool import Tool

_CONFUSING = {"tool1", "do_everything", "get_weather1", "get_weather2"}
"""Bundled to show what goes wrong, so they are offered only by name."""


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(t("must be a whole number from 1", "必须是正整数"))
    return int(text)


def add_tools_file(parser: ArgumentParser) -> None:
    about = t(
        "a Python or JSON file of tools, or MODULE[:NAME]; may be repeated",
        "工具文件（Python 或 JSON）或 MODULE[:NAME]，可重复",
    )
    parser.add_argument("--tools-file", action="append", default=[], type=Path, help=about)


def add_model_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--tool", action="append", default=[], help=t("a tool to offer", "提供给模型的工具"))
    add_tools_file(parser)
    add("--provider", type=str.lower, choices=PROVIDERS)
    add("--model")
    about = t(
        "the wire format; by default, the usual one for the provider and model",
        "接口格式，默认使用该服务商和模型的常用格式",
    )
    add("--api", type=str.lower, choices=WIRES, help=about)
    add(
        "--profile",
        type=str.lower,
        choices=PROFILES,
        help=t("whose rules the custom provider follows", "custom 沿用哪家服务商的规则"),
    )
    about = t(
        "by default, off on DeepSeek and left to the model elsewhere",
        "默认在 DeepSeek 上关闭，在其他服务商上由模型决定",
    )
    add("--thinking", action=BooleanOptionalAction, help=about)
    add("--system", default="", help=t("the system prompt", "系统提示词"))


def chosen_setup(args: Namespace, *, gate: bool = False) -> Setup:
    """The setup that the flags ask for. `gate` means that the result decides a CI check."""
    provider = args.provider or default_provider()
    if provider == "simulator" and not args.provider and (gate or args.model):
        key = key_variable("deepseek")
        raise ToolstepError(
            f"{key} is not set, so no real model would answer. Set it, choose another "
            "--provider, or ask for a simulation with --provider simulator.",
            f"没有设置 {key}，因此不会有真实模型作答。请设置该变量、用 --provider 选择其他服务商，"
            "或用 --provider simulator 明确使用模拟器。",
        )
    if args.profile not in (None, provider) and provider != "custom":
        raise ToolstepError(
            f"--profile {args.profile} applies only to --provider custom.",
            f"--profile {args.profile} 只能与 --provider custom 一起使用。",
        )
    borrowed = args.profile or "deepseek"
    profile = PROFILES[borrowed if provider == "custom" else provider]
    profile = profile.speaking(args.api or profile.api)
    model = args.model or profile.default_model or _only_model(provider, profile)
    setup = Setup(
        provider=provider,
        model=model,
        borrowed=borrowed,
        api=args.api or profile.api_for(model),
        thinking="auto" if args.thinking is None else args.thinking,
        system=args.system,
    )
    if args.thinking not in (None, setup.thinks):
        note(
            t(
                f"{model} has no thinking switch, so none is sent.",
                f"{model} 不能切换思考模式，因此不发送开关。",
            )
        )
    return setup


def _only_model(provider: str, profile: Profile) -> str:
    models = list_models(endpoint_for(provider), profile)
    if len(models) != 1:
        some = ", ".join(models[:10])
        raise ToolstepError(
            f"Choose a model with --model. The provider lists: {some}",
            f"请用 --model 指定模型。服务商提供：{some}",
        )
    return models[0]


def chosen_tools(args: Namespace) -> list[Tool]:
    """The named tools, or else all those in the named files, or else the sound bundled ones."""
    offered = _tools_in_all(args.tools_file)
    if args.tool:
        return _named_tools(args.tool, args.tools_file)
    if offered:
        return offered
    bundled = load_catalog(saved=False, language=language()).tools
    return [tool for name, tool in bundled.items() if name not in _CONFUSING]


def _named_tools(names: list[str], files: list[Path]) -> list[Tool]:
    catalog = load_catalog(files, language=language())
    for problem in catalog.problems:
        if problem.name in names:  # A bundled tool of that name must not stand in for it.
            raise ToolstepError(
                f"{problem.name} did not load. {problem.where}: {problem.text.en}",
                f"{problem.name} 未能加载。{problem.where}：{problem.text.zh}",
            )
    for name in names:
        if name not in catalog.tools:
            known = ", ".join(catalog.tools)
            raise ToolstepError(
                f"There is no tool named {name!r}. Choose from: {known}.",
                f"没有名为 {name!r} 的工具，可选：{known}。",
            )
    for entry in saved_tools():
        own = entry.catalog.tools
        if any(own[name] is not catalog.tools[name] for name in own.keys() & names):
            for problem in catalog.problems:  # One of them says that the saved tool is hidden.
                if problem.file == str(entry.path):
                    note(f"{problem.where}: {say(problem.text)}")
    return [catalog.tools[name] for name in names]


def _tools_in_all(files: list[Path]) -> list[Tool]:
    """Refuses two different tools of one name, since a request could offer only one of them."""
    found: dict[str, tuple[Tool, Path]] = {}
    for path in files:
        for tool in _tools_in(path):
            first, where = found.setdefault(tool.name, (tool, path))
            if first.spec != tool.spec:
                raise ToolstepError(
                    f"{where} and {path} each define a tool named {tool.name}. Rename one, or "
                    "take only some of a file's tools with FILE:NAME.",
                    f"{where} 和 {path} 都定义了名为 {tool.name} 的工具。"
                    "请给其中一个改名，或用 FILE:NAME 只选取文件中的部分工具。",
                )
    return [tool for tool, _ in found.values()]


def _tools_in(path: Path) -> list[Tool]:
    """Refuses a file that loads only in part: with a tool missing, it is another experiment."""
    loaded = load_file(path)
    for left_out in loaded.left_out:
        note(f"{left_out.file}: {say(left_out.text)}")
    for problem in loaded.problems:
        note(f"{problem.where}: {say(problem.text)}")
    if not loaded.tools:
        raise ToolstepError(f"No tool was loaded from {path}.", f"未能从 {path} 加载任何工具。")
    if loaded.problems:
        raise ToolstepError(
            f"Part of {path} did not load, so nothing was run.",
            f"{path} 有一部分未能加载，因此没有运行。",
        )
    return list(loaded.tools.values())
