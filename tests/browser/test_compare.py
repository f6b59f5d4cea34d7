import threading
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.browser.playground import button, choose, click, download, flip, says, settle, transcript
from tests.experiments.evaluation.picking import SUITE, picks
from tests.support import running_app

EVALUATE = "/compare?view=evaluate"


def upload(page, data):
    file = {"name": "suite.csv", "mimeType": "text/csv", "buffer": data}
    page.locator("input[type=file]").set_input_files(file)


def test_presets_part_survive_a_refresh_and_open_in_the_playground(app, visit):
    page = visit(f"{app}/compare")
    says(page, "Guess what each setup will do")
    click(page, "Run all")
    says(page, "Settings that differ: tool_choice. The runs first part in iteration 1.")
    click(page, "Stock and patched")
    says(page, "Patched ChatDeepSeek")
    expect(page.get_by_text("The runs first part")).to_have_count(0)
    click(page, "Run all")
    says(page, "Fails HTTP 400")
    page.reload()
    says(page, "Settings that differ: Client. The runs first part in iteration 2.")
    page.locator(".st-key-compare-0-open button:visible").click()
    expect(transcript(page)).to_contain_text("must be passed back")


@pytest.mark.parametrize(
    ("locale", "preset", "run"),
    [("en-US", "Clear and vague", "Run all"), ("zh-CN", "清晰与含糊", "全部运行")],
)
def test_a_clear_description_changes_the_pick(app, visit, locale, preset, run):
    page = visit(f"{app}/compare", locale)
    click(page, preset)
    click(page, run)
    says(page, "Station 2")
    says(page, "Station 1")


def test_an_edited_setup_runs_and_saved_runs_compare(app, visit):
    page = visit(f"{app}/compare")
    click(page, "Thinking off and on")
    click(page, "A · Thinking off")
    choose(page, "tool_choice", "none")
    page.keyboard.press("Escape")
    click(page, "Run all")
    says(page, "Settings that differ: tool_choice, Thinking.")
    page = visit(f"{app}/compare")
    click(page, "Saved runs")
    page.get_by_role("combobox", name="Two to four").click()
    for _ in range(2):
        page.get_by_role("option", name="Hangzhou", selected=False).first.click()
        settle(page)
    page.get_by_text("Two to four runs").click()
    page.get_by_role("button", name="Compare them").dispatch_event("click")
    says(page, "Settings that differ: tool_choice, Thinking.")


def test_a_cell_opens_its_trials_and_an_edit_gives_a_paired_change(app, visit):
    page = visit(app + EVALUATE)
    says(page, "72 requests")
    upload(page, "问题,期望工具\n杭州天气,get_weather".encode("gbk"))
    says(page, "CSV UTF-8")
    upload(page, b"question,expected\nIs Rome foggy?,get_weather\n=1+1,\nTime in Rome?,get_time")
    says(page, "9 requests")
    assert b'"\'=1+1"' in download(page, "Save as CSV")
    page.get_by_test_id("stSidebar").get_by_text("Thinking", exact=True).click()
    settle(page)
    click(page, "Start")
    says(page, "nothing about a real model")
    page.get_by_test_id("stEChartsChart").locator("text", has_text="3").last.click(force=True)
    says(page, "Time in Rome? #1")
    says(page, "Thinking: ")
    page.get_by_text("Edit a description").click()
    page.get_by_test_id("stMain").get_by_role("combobox", name="Tool").click()
    page.get_by_role("option", name="get_time").click()
    settle(page)
    page.get_by_label("The description to try").fill("Tell whether a city is foggy.")
    click(page, "Start")
    says(page, "3 paired questions")
    says(page, '+    """Tell whether a city is foggy."""')
    page.reload()
    says(page, "3 paired questions")
    says(page, "9 requests")


def test_a_presets_question_follows_the_language_and_a_typed_one_stays(app, visit):
    page = visit(f"{app}/compare")
    flip(page, "中文")
    question = page.locator(".st-key-compare_question input")
    expect(question).to_have_value("杭州的天气怎么样？")
    question.fill("几点了？")
    flip(page, "English")
    says(page, "Run all")
    expect(question).to_have_value("几点了？")


def test_a_visitor_pays_on_a_click_stops_resumes_and_is_seen_by_nobody(provider, visit, tmp_path):
    provider.script = [late := replace(picks("get_weather"), hold=threading.Event())]
    env = {
        "TOOLSTEP_SHARED_HOST": "127.0.0.1",
        "TOOLSTEP_SHARE_KEYS": "1",
        "DEEPSEEK_API_KEY": "sk-class-0123456789",
        "DEEPSEEK_BASE_URL": provider.url,
    }
    with running_app(tmp_path, env) as app:
        page = visit(app + EVALUATE)
        says(page, "72 requests")
        upload(page, SUITE.encode())
        says(page, "9 requests to deepseek-flash: about")
        page.get_by_label("At once").fill("1")
        page.keyboard.press("Enter")
        settle(page)
        assert provider.seen == []
        button(page, "Start").dblclick()
        says(page, "0 of 9")
        page.get_by_test_id("stMain").get_by_role("button", name="Stop").click()
        says(page, "Waiting for the replies")
        late.hold.set()
        says(page, "Stopped at 1 of 9")
        page.reload()
        says(page, "8 requests")
        click(page, "Resume")
        says(page, "Accuracy (4/9)")
        assert len(provider.seen) == 9
        stranger = visit(page.url)
        says(stranger, "There is no evaluation")
        expect(stranger.get_by_text("Results of")).to_have_count(0)


def test_an_edit_in_the_table_outlasts_a_visit_to_another_page(app, visit):
    page = visit(app + EVALUATE)
    says(page, "72 requests")
    page.get_by_test_id("stDataFrame").dblclick(position={"x": 200, "y": 50}, delay=50)
    page.locator("#portal textarea").fill("Is Paris foggy?")
    page.keyboard.press("Enter")
    page.wait_for_timeout(500)  # The table sends its edits after a pause.
    settle(page)
    page.get_by_role("link", name="Playground").click()
    says(page, "Ask a question")
    page.get_by_role("link", name="Compare").click()
    says(page, "72 requests")
    assert b'"Is Paris foggy?","get_weather"' in download(page, "Save as CSV")
