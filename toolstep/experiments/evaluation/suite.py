"""A suite of cases as a file: reading and writing CSV and JSONL."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from importlib.resources import files
from typing import Any, NamedTuple

from toolstep.core.json import Json, as_list, as_text, dumps, loads, parsed
from toolstep.core.limits import INPUT
from toolstep.core.text import Text, ToolstepError
from toolstep.experiments.evaluation.case import COLUMNS, Case, case_in, json_cell, names_in

csv.field_size_limit(INPUT.size)  # A long history is one cell.

_HEADINGS = {heading: name for name, text in COLUMNS.items() for heading in (text.en, text.zh)} | {
    "questions": "question",
    "expectedtool": "expected",
    "expectedtools": "expected",
    "forbiddentool": "forbidden",
    "forbiddentools": "forbidden",
    "expectedarguments": "arguments",
    "expectedargs": "arguments",
    "args": "arguments",
    "history": "messages",
}
_NOTES = re.compile(r"note|comment|备注|说明", re.IGNORECASE)
_EXPECTING = re.compile(
    r"(?<![a-z])(?:expect|want|gold|correct|must|should|forbid|avoid|never|disallow|exclu|bann"
    r"|any.?of|param|kwarg|arg|tool|function|call)|期望|预期|应|禁|参数|入参|工具|函数|调用",
    re.IGNORECASE,
)
"""In a heading, words for what a reply should or should not do."""
_ARGUMENTS = re.compile(r"\[?\s*\{|\w+\s*=")


class Suite(NamedTuple):
    cases: tuple[Case, ...]
    ignored: list[str]
    """The headings of the file's columns, or its keys, that were not read."""


def sample_suite() -> tuple[Case, ...]:
    """Questions for the bundled tools, in English and Chinese."""
    return read_suite(files(__package__).joinpath("sample.csv").read_text(encoding="utf-8")).cases


def cases_of(rows: Iterable[tuple[int, Mapping[str, str | None]]]) -> tuple[Case, ...]:
    """Return a case for each numbered row that is not empty."""
    cases = []
    for number, row in rows:
        with _at_row(number):
            cases.append(case_in(row))
    return tuple(filter(None, cases))


def read_suite(text: str) -> Suite:
    """Read JSONL, a JSON list of cases, or CSV. The text tells which it is."""
    return _read_json(text) if re.match(r"[\s\[]*\{", text) else _read_csv(text)


def _read_json(text: str) -> Suite:
    whole = loads(text) if text.lstrip().startswith("[") else parsed(text)
    if isinstance(whole, str):
        lines = enumerate(io.StringIO(text, newline=None), 1)
        records = {number: parsed(line) for number, line in lines if line.strip()}
    else:
        records = dict(enumerate(as_list(whole) or [whole], 1))
    rows = {}
    for number, record in records.items():
        with _at_row(number):
            rows[number] = _row_of(record)
    cases = cases_of(rows.items())
    keys = list(dict.fromkeys(key for row in rows.values() for key in row))
    table = [[row.get(key, "") for key in keys] for row in rows.values()]
    return Suite(cases, _ignored_columns(keys, table, cases))


def _row_of(record: object) -> dict[str, str]:
    """Return a JSON case as a table's cells, so that both kinds of file have one reader."""
    if not isinstance(record, dict):
        raise ToolstepError("not a whole JSON object on one line.", "不是单行内完整的 JSON 对象。")
    keys = [_heading(key) if _heading(key) in (*COLUMNS, "anyof") else key for key in record]
    _check_header(keys)
    fields = dict(zip(keys, record.values(), strict=True))
    picks, question = _take_picks(fields), fields.pop("question", None)
    if isinstance(question, list | dict):
        raise ToolstepError(
            'the question must be text. Put a conversation under "messages".',
            '问题应为文本，对话请写在 "messages" 中。',
        )
    first, *others = map(_names, picks)
    forbidden = _names(fields.pop("forbidden", None))
    row = Case(as_text(question), first, forbidden, alternatives=tuple(others)).row()
    return row | {key: json_cell(value) or row.get(key, "") for key, value in fields.items()}


def _take_picks(fields: Json) -> list[object]:
    """Remove `expected` and `any_of` from the fields, and return the picks that one of them has."""
    has_expected = "expected" in fields
    expected, any_of = fields.pop("expected", None), fields.pop("anyof", None)
    if has_expected and not any_of:
        return [expected]
    if any_of and isinstance(any_of, list) and not expected:
        return any_of
    raise ToolstepError(
        'give either "expected": ["a"], which is [] for no tool, or "any_of": [["a"], ["b"]].',
        '请给出 "expected": ["a"]（不调用工具则为 []）或 "any_of": [["a"], ["b"]]，二者取一。',
    )


def _names(value: object) -> tuple[str, ...]:
    if value in (None, ""):
        return ()
    names: list[Any] = value if isinstance(value, list) else [value]
    if not all(isinstance(name, str) for name in names):
        said = dumps(value)[:60]
        raise ToolstepError(f"{said} is not a list of tool names.", f"{said} 不是工具名称的列表。")
    return tuple(names)


def _read_csv(text: str) -> Suite:
    """Find the header, which gives the separator. The lines above it are a title."""
    lines = io.StringIO(text, newline=None).readlines()
    for start, line in enumerate(lines[:50], 1):
        for separator in ",;\t|，":
            # A longer line is no header.
            titles = next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True))
            header = list(map(_heading, titles))
            if "expected" in header and {"question", "messages"} & set(header):
                with _at_row(start):
                    _check_header(header)
                rows = list(_rows(lines, start, header, separator))
                cases = cases_of((n, dict(zip(header, row, strict=False))) for n, row in rows)
                return Suite(cases, _ignored_columns(titles, [row for _, row in rows], cases))
    raise ToolstepError(
        "The suite needs a header row with the columns question and expected, "
        "or a JSON object on every line.",
        "测试集需要一行表头，其中包含 question 和 expected 两列（或“问题”和“期望工具”）；"
        "也可以每行写一个 JSON 对象。",
    )


def _ignored_columns(titles: list[str], rows: list[list[str]], cases: Iterable[Case]) -> list[str]:
    """Name the columns that are not read. Refuse one that may hold expectations."""
    tools = {name for case in cases for name in case.tools}
    ignored = []
    for index, title in enumerate(map(str.strip, titles)):
        cells = [cell for row in rows if (cell := "".join(row[index : index + 1]).strip())]
        if _heading(title) in COLUMNS or not (title or cells):
            continue
        name = title or f"#{index + 1}"
        holds_arguments = any(map(_ARGUMENTS.match, cells))
        holds_tools = bool(cells) and all(tools.intersection(names_in(cell)) for cell in cells)
        if not _NOTES.match(title) and (_EXPECTING.search(title) or holds_arguments or holds_tools):
            raise ToolstepError(
                f"The suite's column {name} looks like expectations, which would go unchecked. "
                "Rename it to arguments or forbidden, or start its heading with note to skip it. "
                "Write other right picks under expected, as in: a or b.",
                f"测试集的 {name} 列看起来是期望值，但不会被检查。"
                "请把它改名为“期望参数”或“禁用工具”；如需跳过，请让列名以“备注”开头。"
                "多个正确选择请写在“期望工具”中，如：a 或 b。",
            )
        ignored.append(name)
    return ignored


def _heading(cell: str) -> str:
    letters = re.sub(r"[\W_]", "", cell).lower()
    return _HEADINGS.get(letters, letters)


def _check_header(header: list[str]) -> None:
    missing = [column for column in COLUMNS if column not in header]
    for name in header:
        if name in COLUMNS and header.count(name) > 1:
            raise ToolstepError(f"the column {name} appears twice.", f"{name} 列出现了两次。")
        for meant in get_close_matches(name, missing, n=1, cutoff=0.8):
            raise ToolstepError(
                f"the column {name} looks like a misspelt {meant}. Rename it.",
                f"列名 {name} 像是 {meant} 的笔误，请修改。",
            )


def _rows(
    lines: list[str], start: int, header: list[str], separator: str
) -> Iterator[tuple[int, list[str]]]:
    """Yield each row after the header on line `start`, with the number of its first line."""
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    needed = max(n for n, name in enumerate(header, 1) if name in ("question", "expected"))
    while (number := start + reader.line_num + 1) <= len(lines):
        with _at_row(number):
            cells = next(reader)
            if any(cell.strip() for cell in cells[len(header) :]):
                raise ToolstepError(
                    f"more cells than columns. Put a cell that holds {separator!r} in quotes.",
                    f"单元格比表头多。含有 {separator!r} 的单元格请加上英文双引号。",
                )
            if len(cells) < needed and "".join(cells).strip():
                raise ToolstepError(
                    f"a cell is missing. If no tool is expected, end the line with {separator!r}.",
                    f"缺少单元格。如果不应调用工具，请在行尾加上 {separator!r}。",
                )
        if list(map(_heading, cells)) != header:
            yield number, cells


@contextmanager
def _at_row(number: int) -> Iterator[None]:
    """Put the row's number before any error in the block."""
    where = Text(f"Row {number} of the suite:", f"测试集第 {number} 行：")
    try:
        yield
    except ToolstepError as error:
        raise ToolstepError.of(where + error.text) from error
    except csv.Error as error:
        why = Text(f"not valid CSV ({error}). Check its quotes.", f"CSV 格式有误（{error}）。")
        raise ToolstepError.of(where + why) from error


def write_suite(cases: Sequence[Case]) -> bytes:
    """Return the CSV file. It has a byte order mark, without which Excel garbles Chinese."""
    rows, text = [case.row() for case in cases], io.StringIO()
    columns = [c for c in COLUMNS if c != "messages" or any(row[c] for row in rows)]
    writer = csv.DictWriter(text, columns, extrasaction="ignore", quoting=csv.QUOTE_ALL)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode("utf-8-sig")


def write_jsonl(cases: Iterable[Case]) -> bytes:
    return "".join(f"{dumps(_record_of(case))}\n" for case in cases).encode()


def _record_of(case: Case) -> Json:
    record: Json = {"messages": case.messages} if case.messages else {"question": case.question}
    record |= {"any_of": case.picks} if case.alternatives else {"expected": case.expected}
    optional = {"forbidden": case.forbidden, "arguments": case.arguments}
    return record | {key: value for key, value in optional.items() if value}
