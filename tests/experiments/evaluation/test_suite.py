import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as some

from toolstep.core.limits import decode
from toolstep.core.text import ToolstepError
from toolstep.experiments.evaluation.case import Case
from toolstep.experiments.evaluation.suite import read_suite, sample_suite, write_suite

CASES = (Case("Rain, or shine?", ("a", "b")), Case("你好"))


@pytest.mark.parametrize(
    "text",
    [
        'question,expected\n"Rain, or shine?",a b\n你好,\n',
        '\ufeff"Question","Expected tools"\r\n"Rain, or shine?","a, b"\r\n\r\n,\r\n你好,\r\n',
        "sep=;\nMy suite;;\n\nid;EXPECTED;question;note\n1;a|b;Rain, or shine?;x\n2;;你好\n",
        "问题\t期望工具\t\rRain, or shine?\ta、b\t\r问题\t期望工具\t\r 你好 \t\t",
        "问题，期望工具\nRain,\xa0or shine?，ａ；ｂ。\n你好，",
        '"id, or key",question,expected\n1,"Rain, or shine?",a b\n2,你好,\n',
        'question, expected\n"Rain, or shine?", "a;b"\n你好, \n',
    ],
)
def test_a_suite_reads_the_same_however_it_was_saved(text):
    assert read_suite(decode(text.encode(), "suite.csv")).cases == CASES


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("q,tools\nx,a", "needs a header"),
        ("question,expected\nRain, or shine?,a", "Row 2 .* more cells"),
        ("question,expected\n\nno comma", "Row 3 .* missing"),
        ('question,expected\n"open,a\nnext,b', "Row 2 .* quotes"),
        ("question,expected\n,a", "Row 2 .* empty"),
        ("question,expected\nx,a 或", "Row 2 .* a pick on each side"),
        ("question,expected,expected\nx,a,b", "twice"),
        ("question,expected,forbiden\nx,a,b", "misspelt forbidden"),
        ("question,expected,arguments\nx,a,city=Rome", "Row 2 .* JSON object"),
    ],
)
def test_a_doubtful_suite_is_refused_with_its_row(text, said):
    with pytest.raises(ToolstepError, match=said):
        read_suite(text)


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("params", ""),
        ("Tool input", "Rome"),
        ("must_not_call", "b"),
        ("参数", "杭州"),
        ("extra", '{"city": "Rome"}'),
        ("extra", "city=Rome"),
        ("alternative", "a"),
        ("", '[{"city": "Rome"}]'),
    ],
)
def test_an_unknown_column_that_looks_like_expectations_is_refused(heading, cell):
    with pytest.raises(ToolstepError, match=f"column {heading or '#3'} looks like expectations"):
        read_suite(f"question;expected;{heading}\nx;a;{cell}")


def test_other_columns_are_named_and_a_note_may_hold_anything():
    text = ";id;question;expected;Target user;Notes on params;\n0;q1;x;a;admin;city=Rome;"
    assert read_suite(text) == (
        (Case("x", ("a",)),),
        ["#1", "id", "Target user", "Notes on params"],
    )


def test_the_sample_survives_saving():
    assert read_suite(decode(write_suite(sample_suite()), "suite.csv")) == (sample_suite(), [])


@given(some.text("=+-@＝'\",; \n\t1a天", min_size=1).map(str.strip).filter(bool))
def test_a_saved_cell_is_no_formula_and_loads_as_it_was(question):
    cases = (Case(question, ("-a",)),)
    text = decode(write_suite(cases), "suite.csv")
    cells = [cell for row in csv.reader(io.StringIO(text)) for cell in row]
    assert not any(cell.startswith(tuple("=+-@＝\t\r")) for cell in cells)
    assert read_suite(text).cases == cases
