"""`toolstep doctor`: explain refused requests, bad replies and traces. Nothing is sent or run."""

from argparse import ArgumentParser, Namespace

from toolstep.cli.calls import add_call_option, calls_text
from toolstep.cli.terminal import finding_text, language, note, out, out_json, read_input, say, t
from toolstep.core.profiles import PROVIDERS
from toolstep.core.text import ToolstepError
from toolstep.doctor.diagnosis import Diagnosis, diagnose


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files",
        nargs="+",
        metavar="FILE",
        help=t(
            "a request, reply, log, error or trace; - is stdin",
            "请求、回复、日志、报错或 trace；- 表示标准输入",
        ),
    )
    add(
        "--provider",
        type=str.lower,
        choices=PROVIDERS,
        metavar="P",
        help=t("whose rules apply (default: inferred)", "按哪家服务商的规则检查（默认自动推断）"),
    )
    add("--base-url", default="", metavar="URL", help=t("where it was sent", "请求发往的地址"))
    add_call_option(parser)
    add("--json", action="store_true", help=t("one JSON line per file", "每个文件输出一行 JSON"))
    add("--fix", action="store_true", help=t("print the repaired request", "输出修复后的请求"))


def run(args: Namespace) -> int:
    return max(_report_on(file, args) for file in args.files)


def _report_on(file: str, args: Namespace) -> int:
    try:
        diagnosis = diagnose(read_input(file), args.provider, args.base_url, args.call)
    except ToolstepError as error:
        note(f"toolstep: {file}: {say(error.text)}")
        if args.json:
            out_json({"file": file, "findings": [], "repaired": None, "error": say(error.text)})
        return 2
    if args.json:
        _print_json(file, diagnosis)
    else:
        _print_report(file, diagnosis, fix=args.fix)
    if diagnosis.refused:
        return 1
    return 2 if diagnosis.paste.has_gaps or diagnosis.paste.unspoken else 0


def _print_json(file: str, diagnosis: Diagnosis) -> None:
    repair, judged = diagnosis.repair, diagnosis.request and not diagnosis.paste.unspoken
    trace = diagnosis.trace
    calls = {"call": trace.number, "calls": list(map(say, trace.labels.values()))} if trace else {}
    out_json(
        {
            "file": file,
            "provider": diagnosis.profile.name if judged else None,
            "format": diagnosis.format,
            "partial": diagnosis.paste.partial,
            "findings": [finding.to_json(language()) for finding in diagnosis.findings],
            "repaired": repair and repair.request,
            "changes": [say(change) for change in repair.notes] if repair else [],
            **calls,
        }
    )


def _print_report(file: str, diagnosis: Diagnosis, *, fix: bool) -> None:
    """With `fix`, stdout holds only a request that passes, so that it can be piped."""
    tell = note if fix else out
    tell("\n\n".join([f"{file}: {say(diagnosis.summary)}", *map(finding_text, diagnosis.findings)]))
    if diagnosis.trace and diagnosis.trace.calls[1:]:
        tell("\n" + calls_text(diagnosis.trace))
    repair = diagnosis.repair
    if not fix:
        if repair:
            out(t("\n--fix prints a repaired request.", "\n加上 --fix 可输出修复后的请求。"))
    elif repair:
        note("\n" + "\n".join(map(say, repair.notes)))
        out_json(repair.request, indent=2)
    elif diagnosis.refused or diagnosis.paste.partial or diagnosis.paste.unspoken:
        note(t("\nThis cannot be repaired automatically.", "\n无法自动修复。"))
    else:
        out_json(diagnosis.request, indent=2)
