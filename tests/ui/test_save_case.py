import json
import shlex
import sys
from pathlib import Path

import pytest

from tests.debug.launching import started
from tests.experiments.evaluation.picking import picks
from tests.provider import finished
from tests.ui.driver import Page
from toolstep.cli import main
from toolstep.experiments.evaluation.saved_suites import SavedSuites
from toolstep.importers import import_text
from toolstep.store.runs import Store

QUESTION = "Please refund order A17."


def tool(name, description):
    parameters = {"type": "object", "properties": {"order_id": {"type": "string"}}}
    function = {"name": name, "description": description, "parameters": parameters}
    return {"type": "function", "function": function}


def called(name, id):
    function = {"name": name, "arguments": '{"order_id": "A17"}'}
    return {
        "role": "assistant",
        "tool_calls": [{"id": id, "type": "function", "function": function}],
    }


@pytest.fixture
def apps_run():
    """A run whose tools have no code here. Its last step cancels an order that needs a refund."""
    messages = [
        {"role": "system", "content": "You run a help desk."},
        {"role": "user", "content": "Where is order A17?"},
        called("track", "c1"),
        {"role": "tool", "tool_call_id": "c1", "content": "Lost in the post"},
        {"role": "assistant", "content": "It is lost."},
        {"role": "user", "content": QUESTION},
        called("op_a", "c2"),
    ]
    tools = [
        tool("track", "Say where a parcel is."),
        tool("op_a", "Cancel an order."),
        tool("op_b", "Process it."),
    ]
    request = {"model": "deepseek-flash", "messages": messages, "tools": tools}
    return import_text(Store.at_home(), json.dumps(request)).run


def save(page, *names, nth=-1):
    page.click("Save as a test case", nth=nth)
    for name in names:
        page.choose("It should have picked", name)
    page.click("Save the case")


def gate(page):
    """Download the gate's files, run its command as it is shown, and return the exit status."""
    page.choose("Inputs", "Gate in CI")
    for name in ("suite.jsonl", "tools.json"):
        Path(name).write_bytes(page.download(name))
    (command,) = [line for line in page.text_of("code").splitlines() if "toolstep eval" in line]
    return main(shlex.split(command)[1:])


def test_a_wrong_pick_becomes_a_case_a_description_and_a_passing_gate(apps_run):
    page = Page("/runs")
    save(page, "op_b")
    assert "“My suite” has 1 case." in page.text
    page.click("Open in Evaluate")
    page = Page(page.url)  # Another visitor's tab, which shares only what is on disk.
    assert page.control("Tools").value == ["track", "op_a", "op_b"]
    assert "Lost in the post" in page.text and "Expected next: op_b" in page.text
    assert gate(page) == 1
    page.choose("Inputs", "Edit a description")
    page.choose("Tool", "op_b")
    page.fill("The description to try", "Refund an order, so that the customer gets a refund.")
    assert gate(page) == 0


def test_a_wrong_trial_opens_in_the_playground_with_its_history(apps_run):
    page = Page("/runs")
    save(page, "op_b")
    page.click("Open in Evaluate")
    page.choose("Inputs", "Edit a description")
    page.choose("Tool", "op_a")
    page.fill("The description to try", "Refund an order.")  # The simulator now picks it.
    page.click("Start")
    page.wait_for("With a history of 6 messages")
    page.click("Open in the playground", nth=0)
    assert "Lost in the post" in page.text and "you type the result of op_a" in page.text
    opened = Store.at_home().load(page.app.query_params["run"])
    assert opened.branch().setup.system == "You run a help desk."
    assert QUESTION in opened.request_of(opened.cursor)


@pytest.mark.parametrize(
    ("chosen", "together", "right"),
    [
        (["(no tool)"], False, ((),)),
        (["get_time", "(no tool)"], False, (("get_time",), ())),
        (["get_time", "get_weather"], False, (("get_time",), ("get_weather",))),
        (["get_time", "get_weather"], True, (("get_time", "get_weather"),)),
    ],
)
def test_the_playground_saves_the_chosen_picks(chosen, together, right):
    page = Page("/")
    page.ask("Weather in Rome?")
    page.click("Step")
    page.choose("more_horiz", "Save as a test case", nth=-1)
    assert "The model picked: get_weather" in page.text
    assert page.control("Save the case").disabled
    for name in chosen:
        page.choose("It should have picked", name)
    if together:
        page.choose("Of these", "All of them")
    page.choose("Add it to this suite", "天气")
    page.click("Save the case")
    (case,) = SavedSuites.at_home().load("天气").cases
    assert (case.question, case.picks) == ("Weather in Rome?", right)


def test_an_open_suite_gains_a_case_from_another_tab_and_can_be_deleted(apps_run):
    runs = Page("/runs")
    save(runs, "op_b")
    page = runs.second_tab("/compare?view=evaluate")
    page.choose("Saved suites", "My suite")
    finished(question="Weather in Rome?")
    save(Page("/runs"), "get_weather", nth=0)
    page.redraw()
    assert "6 requests" in page.text and "get_weather" in page.control("Tools").value
    page.open("Delete this suite")
    page.click("Delete this suite")
    assert SavedSuites.at_home().names() == [] and "72 requests" in page.text
    page.visit("/compare?view=evaluate&suite=My+suite")
    assert "There is no saved suite My suite." in page.text


def test_a_held_reply_of_the_users_app_is_saved_with_the_apps_tools(provider):
    provider.script = [picks("op_a")]
    request = {"model": "deepseek-flash", "messages": [{"role": "user", "content": QUESTION}]}
    request["tools"] = [tool("op_a", "Cancel an order."), tool("op_b", "Process it.")]
    code = f"import httpx2; httpx2.post('{provider.url}/chat/completions', json={request})"
    with started("debug", "--", sys.executable, "-c", code) as launch:
        page = Page(f"/debug?launch={launch.id}")
        page.wait_for("Paused before the request goes out")
        page.click("Step")
        page.wait_for("Step lets the app run op_a")
        page.choose("more_horiz", "Save as a test case", nth=-1)
        page.choose("It should have picked", "op_b")
        page.click("Save the case")
    suite = SavedSuites.at_home().load("My suite")
    assert [(case.question, case.expected) for case in suite.cases] == [(QUESTION, ("op_b",))]
    assert [spec.schema for spec in suite.tools] == request["tools"]


def test_choosing_a_saved_suite_takes_another_suites_scores_away(apps_run):
    page = Page("/runs")
    save(page, "op_b")
    page.visit("/compare?view=evaluate")
    page.click("Start")
    page.wait_for("Simulated: these scores")
    page.choose("Inputs", "Suite")
    page.choose("Saved suites", "My suite")
    assert "Simulated: these scores" not in page.text
