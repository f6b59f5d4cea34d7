import pytest

from tests.support import ROOT
from tests.ui.driver import Page
from toolstep.core.setup import Setup
from toolstep.engine.runner import Runner
from toolstep.experiments.evaluation.suite import read_suite
from toolstep.store.runs import Store


def run_all(page):
    """Return the setups that were run, from left to right."""
    page.click("Run all")
    page.wait_for("Settings that differ")
    references = page.app.query_params["runs"].split(",")
    return [Store.at_home().load(each.partition(".")[0]).branch().setup for each in references]


def test_presets_part_survive_a_refresh_and_open_in_the_playground():
    page = Page("/compare")
    assert "Guess what each setup will do" in page.text
    page.click("Run all")
    page.wait_for("Settings that differ: tool_choice. The runs first part in iteration 1.")
    assert "1 tool call ·" in page.text and "0 tool calls ·" in page.text
    page.click("Stock and patched")
    assert "Patched ChatDeepSeek" in page.text
    assert "The runs first part" not in page.text
    page.click("Run all")
    page.wait_for("Fails HTTP 400")
    page.refresh()
    page.wait_for("Settings that differ: Client. The runs first part in iteration 2.")
    page.click("Open", nth=0)
    assert page.url.startswith("/?run=")
    assert "must be passed back" in page.text


@pytest.mark.parametrize(
    ("locale", "preset", "run"),
    [("en-US", "Clear and vague", "Run all"), ("zh-CN", "清晰与含糊", "全部运行")],
)
def test_a_clear_description_changes_the_pick(locale, preset, run):
    page = Page("/compare", locale)
    page.click(preset)
    page.click(run)
    page.wait_for("get_weather2({")
    page.wait_for("get_weather1({")


def test_an_edited_setup_runs_and_saved_runs_compare():
    page = Page("/compare")
    page.click("Thinking off and on")
    page.open("A · Thinking off")
    page.choose("tool_choice", "none")
    page.click("Run all")
    page.wait_for("Settings that differ: tool_choice, Thinking.")
    page = Page("/compare")
    page.open("Saved runs")
    for option in page.control("Two to four").options:
        page.choose("Two to four", option)
    page.click("Compare them")
    page.wait_for("Settings that differ: tool_choice, Thinking.")


def test_a_closed_popover_does_not_undo_a_preset_or_the_sidebar():
    page = Page("/compare")
    page.open("A · auto")
    page.escape()
    page.click("Stock and patched client")
    page.choose("Tools", "calculator")
    stock, patched = run_all(page)
    assert (stock.client, stock.thinking) == ("chatdeepseek", True)
    assert stock.tools == patched.tools and stock.tools[-1].name == "calculator"
    assert "Fails HTTP 400" in page.text


def test_a_closed_popover_sends_no_translated_label():
    page = Page("/compare", "zh-CN")
    page.open("A · auto")
    page.escape()
    page.switch_language("en")
    assert {setup.client for setup in run_all(page)} == {"exact"}


def test_an_edit_stays_with_its_setup_through_a_removal_and_a_refresh():
    page = Page("/compare")
    page.open("B · none")
    page.fill("System prompt", "Be brief.")
    page.open("A · auto")
    page.click("Remove this setup")
    page.refresh()
    assert [(setup.tool_choice, setup.system) for setup in run_all(page)] == [
        ("none", "Be brief."),
        ("required", ""),
        ("get_time", ""),
    ]


def test_a_setup_has_its_own_wire_format_while_its_provider_speaks_it():
    page = Page("/compare")
    page.open("B · none")
    page.choose("Wire format", "Messages")
    page.escape()
    assert [setup.api for setup in run_all(page)] == ["chat", "messages", "chat", "chat"]
    page.choose("Provider", "OpenAI")
    page.open("B · custom")
    assert page.control("Wire format").value != "messages"


def test_a_link_sets_the_controls_to_its_runs():
    page = Page("/compare")
    page.click("Clear and vague")
    ran = run_all(page)
    other = page.second_tab()
    assert other.control("Question").value == "What's the airport weather in Hangzhou?"
    assert run_all(other) == ran and other.url != page.url


def test_linked_runs_run_again_with_the_settings_that_have_no_control_here():
    setups = [Setup(), Setup(extra={"temperature": 0}).changed(max_iterations=1)]
    runners = [Runner.new(Store.at_home(), "Hello", setup) for setup in setups]
    page = Page("/compare?runs=" + ",".join(runner.run.id for runner in runners))
    assert [setup.changed(pace=0) for setup in run_all(page)] == setups


def test_going_back_in_a_run_does_not_change_the_verdict():
    page = Page("/compare")
    page.click("Stock and patched client")
    run_all(page)
    url = page.url
    page.click("Open", nth=0)
    page.click("Back")
    page.go_to("Compare")
    for tab in (page, page.second_tab(url)):
        assert "Fails HTTP 400" in tab.text


def test_an_evaluations_inputs_outlast_a_refresh_and_a_change_of_language():
    page = Page("/compare?view=evaluate")
    page.upload(b"question,expected\nTime in Rome?,get_time", "suite.csv")
    page.choose("Inputs", "Edit a description")
    page.fill("The description to try", "Edited.")
    page.refresh()
    page.switch_language("zh")
    assert "3 次请求" in page.text
    assert page.control("要尝试的描述").value == "Edited."
    page.choose("输入", "测试集")
    page.click("撤销修改")
    assert "撤销修改" not in page.text


def test_a_presets_question_follows_the_language_and_a_typed_one_stays():
    page = Page("/compare")
    page.switch_language("zh")
    assert page.control("问题").value == "杭州的天气怎么样？"
    page.fill("问题", "几点了？")
    page.switch_language("en")
    assert "Run all" in page.text
    assert page.control("Question").value == "几点了？"


def test_an_uploaded_suite_is_scored_and_an_edit_gives_a_paired_change():
    page = Page("/compare?view=evaluate")
    assert "72 requests" in page.text
    page.upload("问题,期望工具\n杭州天气,get_weather".encode("gbk"), "suite.csv")
    assert "CSV UTF-8" in page.text
    suite = b"question,expected\nIs Rome foggy?,get_weather\n=1+1,\nTime in Rome?,get_time"
    page.upload(suite, "suite.csv")
    assert "9 requests" in page.text
    assert b'"\'=1+1"' in page.download("Save as CSV")
    page.click("Start")
    page.wait_for("nothing about a real model")
    page.choose("Inputs", "Edit a description")
    page.choose("Tool", "get_time")
    page.fill("The description to try", "Tell whether a city is foggy.")
    page.click("Start")
    page.wait_for("3 paired questions")
    assert '+    """Tell whether a city is foggy."""' in page.text
    page.refresh()
    assert "3 paired questions" in page.text and "9 requests" in page.text


def test_a_suite_with_histories_goes_through_the_table_and_both_files_whole():
    text = (ROOT / "examples" / "desk_suite.jsonl").read_text("utf-8")
    page = Page("/compare?view=evaluate")
    page.upload(text.encode(), "suite.jsonl")
    assert "Expected next:" in page.text
    page.upload(page.download("Save as CSV"), "suite.csv")
    assert read_suite(page.download("Save as JSONL").decode()).cases == read_suite(text).cases


def test_tools_that_a_loaded_suite_does_not_mention_are_named_and_can_be_dropped():
    page = Page("/compare?view=evaluate")
    assert "no case mentions" not in page.text
    page.upload(b"question,expected\nTime in Rome?,get_time", "suite.csv")
    assert "no case mentions them" in page.text
    page.click("Stop offering them")
    assert page.control("Tools").value == ["get_time"]
    assert "no case mentions" not in page.text


def test_back_returns_from_evaluate_and_then_from_the_results():
    page = Page("/compare")
    run_all(page)
    page.choose("View", "Evaluate")
    page.back()
    assert "Settings that differ" in page.text and "as it ran" not in page.text
    page.back()
    assert "Guess what each setup will do" in page.text
