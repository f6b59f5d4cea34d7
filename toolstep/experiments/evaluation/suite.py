"""A suite: questions with the tools that each should call, and its form as a table and as CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from importlib.resources import files
from typing import Any
from unicodedata import normalize

from toolstep.core.text import Text, ToolstepError
from toolstep.core.wire import Json, dumps, parsed

Row = Mapping[str, str | None]

COLUMNS = {
    "question": Text("question", "问题"),
    "expected": Text("expected", "期望工具"),
    "forbidden": Text("forbidden", "禁用工具"),
    "arguments": Text("arguments", "期望参数"),
}
_HEADINGS = {heading: name for name, text in COLUMNS.items() for heading in (text.en, text.zh)} | {
    "questions": "question",
    "expectedtool": "expected",
    "expectedtools": "expected",
    "forbiddentool": "forbidden",
    "forbiddentools": "forbidden",
    "expectedarguments": "arguments",
    "expectedargs": "arguments",
    "args": "arguments",
}
_NAME = re.compile(r"[^\s,;|+、]+")
# A spreadsheet reads these as a formula, and an apostrophe before them as text.
_FORMULA = re.compile(r"'*[=+\-@＝＋－＠]")


@dataclass(frozen=True, slots=True)
class Case:
    question: str
    expected: tuple[str, ...] = ()
    """Every tool that the reply should call, and no other."""
    forbidden: tuple[str, ...] = ()
    arguments: tuple[Json, ...] = field(default=(), hash=False)
    """Each must be among the arguments of some call."""

    def row(self) -> dict[str, str]:
        """Its cells, none of which a spreadsheet would take for a formula."""
        wanted = self.arguments[0] if len(self.arguments) == 1 else self.arguments
        names = map(" ".join, (self.expected, self.forbidden))
        cells = (self.question, *names, dumps(wanted) if wanted else "")
        return dict(zip(COLUMNS, map(_guarded, cells), strict=True))


def sample_suite() -> tuple[Case, ...]:
    """Questions for the bundled tools, in English and Chinese."""
    return read_suite(files(__package__).joinpath("sample.csv").read_text(encoding="utf-8"))


def cases_of(rows: Iterable[tuple[int, Row]]) -> tuple[Case, ...]:
    """From numbered rows. Empty ones are skipped."""
    cells = ((n, {name: _unguarded(row.get(name)) for name in COLUMNS}) for n, row in rows)
    return tuple(_case(number, row) for number, row in cells if any(row.values()))


def _case(number: int, row: Mapping[str, str]) -> Case:
    if not row["question"]:
        raise _at(number, "the question is empty.", "问题为空。")
    wanted = parsed(row["arguments"] or "[]")
    arguments: list[Any] = wanted if isinstance(wanted, list) else [wanted]
    if not all(isinstance(item, dict) for item in arguments):
        raise _at(
            number,
            'the arguments must be a JSON object such as {"city": "Rome"}, or a list of them.',
            '期望参数应为 JSON 对象（如 {"city": "杭州"}）或对象的列表。',
        )
    expected, forbidden = _names(row["expected"]), _names(row["forbidden"])
    return Case(row["question"], expected, forbidden, tuple(filter(None, arguments)))


def _names(cell: str) -> tuple[str, ...]:
    """Also when they were typed in full-width letters, or ended like a sentence."""
    return tuple(_NAME.findall(normalize("NFKC", cell).rstrip(".。")))


def read_suite(text: str) -> tuple[Case, ...]:
    """The header settles the separator. Lines above it are a title."""
    lines = io.StringIO(text, newline=None).readlines()
    for start, line in enumerate(lines[:50]):
        for separator in ",;\t|，":
            header = [_heading(cell) for cell in line.split(separator)]
            if {"question", "expected"} <= set(header):
                _check_header(header, start + 1)
                return cases_of(_rows(lines, start + 1, header, separator))
    raise ToolstepError(
        "The suite needs a header row with the columns question and expected.",
        "测试集需要一行表头，其中包含 question 和 expected 两列（或“问题”和“期望工具”）。",
    )


def _heading(cell: str) -> str:
    letters = re.sub(r"[\W_]", "", cell).lower()
    return _HEADINGS.get(letters, letters)


def _check_header(header: list[str], number: int) -> None:
    for name in header:
        if name in COLUMNS and header.count(name) > 1:
            raise _at(number, f"the column {name} appears twice.", f"{name} 列出现了两次。")
        missing = [column for column in COLUMNS if column not in header]
        for meant in get_close_matches(name, missing, n=1, cutoff=0.8):
            raise _at(
                number,
                f"the column {name} looks like a misspelt {meant}. Rename it.",
                f"列名 {name} 像是 {meant} 的笔误，请修改。",
            )


def _rows(
    lines: list[str], start: int, header: list[str], separator: str
) -> Iterator[tuple[int, Row]]:
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    number, needed = start + 1, max(header.index("question"), header.index("expected")) + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise _at(
                    number,
                    f"more cells than columns. Put a cell that holds {separator!r} in quotes.",
                    f"单元格比表头多。含有 {separator!r} 的单元格请加上英文双引号。",
                )
            if len(cells) < needed and "".join(cells).strip():
                raise _at(
                    number,
                    f"a cell is missing. If no tool is expected, end the line with {separator!r}.",
                    f"缺少单元格。如果不应调用工具，请在行尾加上 {separator!r}。",
                )
            if list(map(_heading, cells)) != header:
                yield number, dict(zip(header, cells, strict=False))
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise _at(
            number, f"not valid CSV ({error}). Check its quotes.", f"CSV 格式有误（{error}）。"
        ) from error


def write_suite(cases: Iterable[Case]) -> bytes:
    """With a byte order mark, without which Excel garbles Chinese."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    writer.writerows(case.row().values() for case in cases)
    return text.getvalue().encode("utf-8-sig")


def _guarded(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _unguarded(cell: str | None) -> str:
    cell = (cell or "").replace("\N{NO-BREAK SPACE}", " ").strip()
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _at(number: int, en: str, zh: str) -> ToolstepError:
    return ToolstepError(f"Row {number} of the suite: {en}", f"测试集第 {number} 行：{zh}")
