"""Small displays that several pages share."""

import json
from base64 import b64encode
from collections.abc import Iterable, Sequence
from difflib import unified_diff
from functools import partial
from itertools import takewhile
from math import ceil
from operator import eq
from typing import TypeVar, cast

import streamlit as st

from toolstep.core.findings import CONFIDENCE, Finding
from toolstep.core.json import dumps
from toolstep.core.redact import redact
from toolstep.ui.i18n import plain, say, t

Items = TypeVar("Items", bound=Sequence[object])

HEAD = 6_000
"""How many characters of a long text are drawn before the user asks for the rest."""
PAGE = 30_000
"""The most that are drawn at once. Laying out a megabyte of Chinese hangs a browser for minutes."""
_LINE = 64
"""About as many characters of code as fit in half of a laptop's page."""
_LONGEST_COPY = 1_000_000
"""A longer text is not sent to the browser whole, and can only be downloaded."""


def head_of(text: str, key: str) -> str:
    """The start of a long text, under a switch that shows all of it."""
    text = redact(text)
    if len(text) <= HEAD:
        return text
    label = t(f"Show all {len(text):,} characters", f"显示全部 {len(text):,} 个字符")
    if not st.toggle(label, key=f"all-{key}"):
        return text[:HEAD] + " …"
    if len(text) > PAGE:
        save = t("Download all of it", "下载全文")
        st.download_button(
            save, lambda: text, "text.txt", key=f"save-{key}", on_click="ignore", size="small"
        )
    return page_of(text, PAGE, key)


def page_of(items: Items, size: int, key: str) -> Items:
    """As many of them as fit on a page, under the buttons that turn it."""
    if len(items) <= size:
        return items
    pages = ceil(len(items) / size)
    start = (st.pagination(pages, key=f"page-{key}-{pages}") - 1) * size
    return cast(Items, items[start : start + size])


def show_code(text: str, language: str | None, key: str) -> None:
    """Code, with a button that copies all of it, however much is drawn."""
    whole = redact(text)
    if (shown := head_of(whole, key)) == whole:
        st.code(whole, language, wrap_lines=True)
        return
    # The key hides Streamlit's own button, which copies only what is drawn.
    with st.container(key=f"partial-{key}", gap="xsmall"):
        if len(whole) <= _LONGEST_COPY:
            data, label = b64encode(whole.encode()).decode(), t("Copy all of it", "复制全文")
            st.html(f'<button data-copy="{data}">{label}</button>')
        st.code(shown, language, wrap_lines=True)


def show_json(value: object, key: str) -> None:
    show_code(dumps(value, indent=2), "json", key)


def show_schema(schema: object, key: str) -> None:
    show_code(compact_json(schema), "json", key)


def compact_json(value: object, indent: str = "", column: int = 0) -> str:
    """Return JSON in few lines: what fits on one stays on one, and no bracket closes on its own."""
    flat = json.dumps(value, ensure_ascii=False)
    if not (value and isinstance(value, dict | list)) or column + len(flat) <= _LINE:
        return flat
    indent += "  "
    if isinstance(value, dict):
        entries = [(f"{indent}{dumps(name)}: ", item) for name, item in value.items()]
    else:
        entries = [(indent, item) for item in value]
    lines = ",\n".join(start + compact_json(item, indent, len(start)) for start, item in entries)
    return f"{flat[0]}\n{lines}{flat[-1]}"


def show_diff(before: object, after: object, key: str, *, context: int = 3) -> None:
    """What changed between two JSON values. With no context, they are printed compactly too."""
    printed = partial(dumps, indent=2) if context else compact_json
    old, new = (printed(value).splitlines() for value in (before, after))
    # difflib is quadratic on the repetitive lines of a long history, so it sees only the middle.
    head = max(_alike(old, new) - context, 0)
    tail = max(_alike(old[head:][::-1], new[head:][::-1]) - context, 0)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    hunks = list(unified_diff(old, new, lineterm="", n=context))[2 if head else 3 :]
    if lines := [" ⋮" if line.startswith("@@") else line for line in hunks]:
        show_code("\n".join(lines), "diff", key)
    else:
        st.caption(t("No difference.", "没有差异。"))


def _alike(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(eq, old, new)))


def show_findings(findings: Iterable[Finding], *, most: int = 20) -> None:
    ranked = sorted(findings, key=lambda finding: finding.severity != "error")
    for finding in ranked[:most]:
        where = f"**{plain(finding.pointer)}** · " if finding.pointer else ""
        lines = [where + plain(say(finding.message))]
        if finding.wording:
            lines.append(t("The provider says: ", "服务商的报错：") + plain(finding.wording))
        if finding.advice:
            lines.append(plain(say(finding.advice)))
        if evidence := finding.evidence:
            basis = f"{say(CONFIDENCE[evidence.confidence])} · {evidence.date} · {evidence.source}"
            lines.append(f":small[{plain(basis)}]")
        alert = st.error if finding.severity == "error" else st.warning
        alert("\n\n".join(lines), icon=f":material/{finding.severity}:")
    if (hidden := len(ranked) - most) > 0:
        st.caption(t(f"And {hidden} more.", f"另有 {hidden} 条。"))
