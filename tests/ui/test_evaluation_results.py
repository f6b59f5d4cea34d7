import sqlite3
from contextlib import closing

from tests.experiments.evaluation.picking import ended, picks, plan
from tests.support import ROOT
from tests.ui.driver import Page
from toolstep.core.config import home
from toolstep.core.setup import Setup
from toolstep.experiments.compare import redescribed
from toolstep.experiments.evaluation.plan import plan_for
from toolstep.experiments.evaluation.saved import Evaluation, Evaluations
from toolstep.store.runs import Store

EVALUATE = "/compare?view=evaluate"


def test_a_wrong_pick_opens_with_its_request_and_its_tool_runs_there(provider):
    provider.script = [picks("get_time")]
    asked = plan(provider.setup(), "question,expected\nrain?,get_weather")
    edited = plan_for(redescribed(asked.setup, {"get_time": "Any question."}), asked.cases, 1)
    page = Page(f"{EVALUATE}&evaluation={ended(edited).evaluation.id}")
    page.click("Open in the playground")
    run = Store.at_home().load(Store.at_home().summaries()[0].id)
    assert [run.request_of(run.cursor).encode()] == [body for _, _, body in provider.seen]
    page.visit(f"/?run={run.id}")
    page.click("Step")
    result = Store.at_home().load(run.id).branch().steps[-1]
    assert (result.call.name, result.outcome) == ("get_time", "ok")


def test_a_trial_of_format_1_opens_at_its_question():
    home().mkdir()
    sample = ROOT / "tests/experiments/evaluation/cases/format-1.sql"
    with closing(sqlite3.connect(home() / "evaluations.db")) as db:
        db.executescript(sample.read_text("utf-8"))
    page = Page(f"{EVALUATE}&evaluation=0abb02ff19ce")
    page.click("Open in the playground")
    assert "杭州的天气怎么样？" in page.text
    assert "Next: send 1 message" in page.text


def test_the_baseline_is_named_with_what_differs(provider):
    baseline, shown = (ended(plan(setup)).evaluation.id for setup in (Setup(), provider.setup()))
    page = Page(f"{EVALUATE}&evaluation={shown}&baseline={baseline}")
    assert f"Baseline: {baseline} · simulator" in page.text
    assert "Provider: simulator → custom" in page.text
    assert "say nothing about a real model" not in page.text


def test_a_loaded_suites_other_columns_are_named_or_refused():
    page = Page(EVALUATE)
    page.upload(b"id,question,expected\n1,hello,get_time\n", "suite.csv")
    assert "Ignored columns of the suite: id." in page.text
    page.upload(b"question,expected,params\nhello,get_time,x\n", "other.csv")
    assert "column params looks like expectations" in page.text


def test_a_linked_baseline_is_used_though_it_is_too_old_for_the_list():
    saved, asked = Evaluations.at_home(), plan(Setup())
    baseline = ended(asked).evaluation.id
    for _ in range(50):
        saved.claim(Evaluation(asked))
    page = Page(f"{EVALUATE}&evaluation={ended(asked).evaluation.id}&baseline={baseline}")
    assert baseline not in [row.id for row in saved.listed()]
    assert f"Baseline: {baseline}" in page.text


def test_a_reply_with_one_of_two_expected_tools_brings_advice_on_or(provider):
    provider.script = [picks("get_time")]
    asked = plan(provider.setup(), "question,expected\nrain?,get_weather|get_time")
    assert 'write "a or b"' in Page(f"{EVALUATE}&evaluation={ended(asked).evaluation.id}").text
