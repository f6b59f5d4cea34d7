import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from toolstep.core.config import home
from toolstep.core.setup import ToolSpec
from toolstep.core.text import ToolstepError
from toolstep.experiments.evaluation.case import Case
from toolstep.experiments.evaluation.saved_suites import SavedSuites

RAIN, CLOCK = Case("rain?", ("a",)), Case("clock?", ("b",), alternatives=((),))


def tool(name, description=""):
    return ToolSpec({"type": "function", "function": {"name": name, "description": description}})


def test_format_1_opens_whole():
    home().mkdir()
    with closing(sqlite3.connect(home() / "suites.db")) as db:
        db.executescript((Path(__file__).parent / "cases/suites-1.sql").read_text("utf-8"))
    suites = SavedSuites.at_home()
    assert (suites.names(), SavedSuites.at_home("visitor").names()) == (["客服"], ["desk"])
    plain, continued = (suite := suites.load("客服")).cases
    assert plain == Case("订单 A17 到哪了？", ("track",), ("refund",), ({"order": "A17"},))
    assert continued.picks == (("refund",), ())
    assert [item["role"] for item in continued.messages] == ["user", "assistant", "tool"]
    assert suite.tools == (
        tool("track", "Track it."),
        replace(tool("refund"), source="def refund(): ..."),
    )


def test_saving_a_conversation_again_replaces_its_pick_and_its_tools():
    suites = SavedSuites.at_home()
    suites.add("desk", RAIN, [tool("a"), tool("b")])
    suites.add("desk", CLOCK, [])
    suite = suites.add("desk", Case("rain?", ("b",)), [tool("b", "New.")])
    assert suite.cases == (CLOCK, Case("rain?", ("b",)))
    assert suite.tools == (tool("a"), tool("b", "New."))


def test_an_edit_keeps_a_case_that_was_added_meanwhile():
    suites = SavedSuites.at_home()
    seen = suites.add("desk", RAIN, [])
    suites.add("desk", CLOCK, [])
    assert suites.edit(seen, [Case("snow?")]).cases == (Case("snow?"), CLOCK)


def test_an_edit_does_not_bring_back_a_case_that_was_reworded_meanwhile():
    suites = SavedSuites.at_home()
    suites.add("desk", RAIN, [])
    seen = suites.add("desk", CLOCK, [])
    suites.edit(seen, [Case("snow?"), CLOCK])
    assert set(suites.edit(seen, [RAIN, Case("hour?")]).cases) == {Case("snow?"), Case("hour?")}


def test_a_suite_is_its_owners_alone():
    SavedSuites.at_home("one").add("desk", RAIN, [])
    other = SavedSuites.at_home("other")
    other.delete("desk")
    assert (other.names(), other.load("desk").cases) == ([], ())
    assert SavedSuites.at_home("one").load("desk").cases == (RAIN,)


def test_a_case_over_a_shared_servers_limit_is_refused_and_the_suite_stays(monkeypatch):
    monkeypatch.setenv("TOOLSTEP_SHARED_HOST", "demo.test")
    suites = SavedSuites.at_home()
    suites.add("desk", RAIN, [])
    with pytest.raises(ToolstepError, match="128 KB"):
        suites.add("desk", Case("x" * 2**17), [])
    assert suites.load("desk").cases == (RAIN,)
