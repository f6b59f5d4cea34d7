import json
from pathlib import Path

import pytest

from tests.provider import begin
from tests.support import ROOT, toolstep
from toolstep.store.runs import Store


def saved(question="What's the weather in 杭州?"):
    runner, kit = begin(question=question)
    runner.finish(kit)
    return runner.run


def listed(*flags):
    return [row["id"] for row in json.loads(toolstep("runs", "list", "--json", *flags).stdout)]


def test_runs_are_listed_newest_first_shown_and_deleted():
    assert listed() == []
    first, second = saved(), saved("Weather in Rome?\x1b[2J")
    assert listed() == [second.id, first.id]
    assert listed("--search", "杭州") == [first.id]
    shown = toolstep("runs", "list").stdout + toolstep("runs", "show", second.id).stdout
    assert all(part in shown for part in (first.title, "simulator", "→ get_weather", "sunny"))
    assert "\x1b" not in shown
    assert toolstep("runs", "delete", first.id).returncode == 0
    assert listed() == [second.id]


def test_an_export_pipes_into_import_with_its_control_characters():
    run = saved("Weather in Rome?\r\n\x7f\u202e\x1b")
    exported = toolstep("runs", "export", run.id, "--as", "json").stdout
    copy = toolstep("runs", "import", "-", stdin=exported).stdout.strip()
    assert copy != run.id
    assert Store.at_home().load(copy).steps == run.steps


@pytest.mark.parametrize(
    ("kind", "mark"), [("python", "def get_weather"), ("curl", "curl "), ("html", "<!doctype")]
)
def test_an_export_goes_to_stdout_or_to_a_new_file(kind, mark):
    command = ("runs", "export", saved().id, "--as", kind)
    printed = toolstep(*command).stdout
    assert mark in printed
    assert [toolstep(*command, "--output", "out").returncode for _ in range(2)] == [0, 2]
    assert Path("out").read_text("utf-8") == printed


def test_an_imported_request_says_that_it_goes_on_with_the_simulator():
    result = toolstep("runs", "import", ROOT / "tests/doctor/cases/pastes/03-curl-docs.txt")
    assert listed() == [result.stdout.strip()]
    assert "simulator" in result.stderr


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (("show", "nothing"), "no run"),
        (("export", "nothing"), "no run"),
        (("delete", "nothing"), "no run"),
        (("import", "nothing"), "Cannot read"),
        (("import", "-"), "No request"),
    ],
)
def test_what_cannot_be_found_or_read_exits_with_2(command, said):
    result = toolstep("runs", *command, stdin="hello")
    assert (result.returncode, result.stdout) == (2, "")
    assert said in result.stderr
