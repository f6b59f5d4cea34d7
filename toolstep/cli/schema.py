"""`toolstep schema FILE`: the schema of each tool in a file, and what is wrong with it."""

import argparse
from dataclasses import dataclass
from pathlib import Path

from toolstep.cli.terminal import finding_text, language, note, out, out_json, say, t
from toolstep.core import config
from toolstep.core.findings import Finding
from toolstep.core.json import Json
from toolstep.core.profiles import PROVIDERS
from toolstep.core.setup import Setup
from toolstep.core.text import Text, ToolstepError
from toolstep.toolbox.catalog import check_readable, load_file
from toolstep.toolbox.lint import lint
from toolstep.toolbox.schemas import strict_schema
from toolstep.toolbox.tokens import estimate_tokens
from toolstep.toolbox.tool import Catalog, Problem


@dataclass(frozen=True, slots=True)
class Entry:
    name: str
    schema: Json | None
    findings: list[Finding]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        help=t(
            "a .py or .json file, MODULE or MODULE:NAME", ".py 或 .json 文件、MODULE 或 MODULE:NAME"
        ),
    )
    parser.add_argument(
        "--provider",
        type=str.lower,
        choices=PROVIDERS,
        metavar="P",
        help=t("whose rules to check", "按哪家服务商的规则检查"),
    )
    parser.add_argument(
        "--strict", action="store_true", help=t("as with strict=True", "按 strict=True 生成")
    )
    parser.add_argument("--json", action="store_true", help=t("print JSON", "输出 JSON"))


def run(args: argparse.Namespace) -> int:
    check_readable(Path(args.file))  # That is bad usage, not a finding.
    catalog = load_file(Path(args.file))
    for left_out in catalog.left_out:
        note(f"{left_out.file}: {say(left_out.text)}")
    entries = _entries(catalog, args.provider or config.default_provider(), args.strict)
    if not entries:
        raise ToolstepError(
            f"{args.file} defines no tool, public function or argument model.",
            f"{args.file} 中没有定义工具、公开函数或参数模型。",
        )
    if args.json:
        out_json({"tools": list(map(_to_json, entries))})
    else:
        for entry in entries:
            _show(entry)
    return int(any(f.severity == "error" for entry in entries for f in entry.findings))


def _entries(catalog: Catalog, provider: str, strict: bool) -> list[Entry]:
    profile, url = Setup(provider=provider).profile, config.configured_url(provider)
    findings = lint(list(catalog.tools.values()), profile, url, strict=strict)

    def sent(schema: Json | None) -> Json | None:
        return strict_schema(schema) if schema and strict else schema

    return [
        *(Entry(name, sent(t.spec.schema), findings[name]) for name, t in catalog.tools.items()),
        *(
            Entry(p.name or Path(p.file).name, sent(p.schema), [_finding(p)])
            for p in catalog.problems
        ),
    ]


def _finding(problem: Problem) -> Finding:
    where = Text(f"{problem.where}:", f"{problem.where}：")
    return Finding("does-not-load", "error", "", where + problem.text)


def _to_json(entry: Entry) -> Json:
    return {
        "name": entry.name,
        "schema": entry.schema,
        "estimated_tokens": entry.schema and estimate_tokens(entry.schema),
        "findings": [finding.to_json(language()) for finding in entry.findings],
    }


def _show(entry: Entry) -> None:
    if entry.schema:
        tokens = estimate_tokens(entry.schema)
        out(t(f"{entry.name} (about {tokens} tokens)", f"{entry.name}（估计约 {tokens} token）"))
        out_json(entry.schema, indent=2)
    else:
        out(entry.name)
    for finding in entry.findings:
        out(finding_text(finding))
    out("")
