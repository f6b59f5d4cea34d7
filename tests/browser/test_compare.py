import threading
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.browser.playground import (
    button,
    click,
    download,
    flip,
    says,
    sends,
    settle,
)
from tests.experiments.evaluation.picking import SUITE, picks
from tests.support import running_app

EVALUATE = "/compare?view=evaluate"


def upload(page, data):
    file = {"name": "suite.csv", "mimeType": "text/csv", "buffer": data}
    page.locator("input[type=file]").set_input_files(file)


def in_popover(page, name):
    """Open a setup's popover, and return it."""
    click(page, name)
    expect(body := page.get_by_test_id("stPopoverBody")).to_be_visible()
    return body


def close_popover(page):
    page.keyboard.press("Escape")
    expect(page.get_by_test_id("stPopoverBody")).to_have_count(0)
    settle(page)


def test_a_closed_popover_undoes_no_preset_and_sends_no_translated_label(app, visit):
    page = visit(f"{app}/compare", "zh-CN")
    expect(in_popover(page, "A · auto")).to_contain_text("系统提示词")
    close_popover(page)
    page.get_by_role("radio", name="English").click()
    click(page, "Run all")
    says(page, "Settings that differ: tool_choice.")
    expect(in_popover(page, "A · auto")).to_contain_text("System prompt")
    close_popover(page)
    click(page, "Stock and patched client")
    click(page, "Run all")
    says(page, "Fails HTTP 400")


@pytest.mark.tour
def test_a_prompt_stays_on_its_setup_through_a_removal_and_a_refresh(app, visit):
    page = visit(f"{app}/compare")
    in_popover(page, "B · none").get_by_label("System prompt").fill("Be brief.")
    page.keyboard.press("Enter")
    says(page, "Be brief.")
    close_popover(page)
    in_popover(page, "A · auto").get_by_role("button", name="Remove this setup").click()
    says(page, "A · custom")
    page.reload()
    says(page, "A · custom")
    click(page, "Run all")
    says(page, "Settings that differ: tool_choice, System prompt.")
    expect(page.get_by_text("System prompt: Be brief.")).to_have_count(1)


@pytest.mark.tour
def test_a_cell_of_the_chart_opens_its_trials(app, visit):
    page = visit(app + EVALUATE)
    says(page, "72 requests")
    upload(page, b"question,expected\nIs Rome foggy?,get_weather\n=1+1,\nTime in Rome?,get_time")
    says(page, "9 requests")
    flip(page, "Thinking")
    click(page, "Start")
    says(page, "nothing about a real model")
    page.get_by_test_id("stEChartsChart").locator("text", has_text="3").last.click(force=True)
    says(page, "Time in Rome? #1")
    says(page, "which matches get_time")


@pytest.mark.tour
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


@pytest.mark.tour
def test_an_edit_in_the_table_outlasts_another_page_a_refresh_and_another_language(app, visit):
    page = visit(app + EVALUATE)
    says(page, "72 requests")
    page.get_by_test_id("stDataFrame").dblclick(position={"x": 200, "y": 50}, delay=50)
    page.locator("#portal textarea").fill("Is Paris foggy?")
    page.keyboard.press("Enter")
    sends(page, "Is Paris foggy?")  # The table sends its edits after a pause.
    settle(page)
    page.get_by_role("link", name="Playground").click()
    says(page, "Ask a question")
    page.get_by_role("link", name="Compare").click()
    says(page, "72 requests")
    page.reload()
    page.get_by_role("radio", name="中文").click()
    says(page, "72 次请求")
    assert b'"Is Paris foggy?","get_weather"' in download(page, "保存为 CSV")


@pytest.mark.tour
def test_an_edit_to_a_saved_suites_table_is_saved(app, visit):
    page = visit(f"{app}/compare")
    click(page, "Run all")
    says(page, "Settings that differ")
    page.get_by_role("link", name="Runs").click()
    page.locator('[class*="st-key-menu-case"] button:visible').first.click()
    page.get_by_role("dialog").get_by_role("combobox").first.click()
    page.get_by_role("option", name="get_weather").click()
    page.get_by_text("The model picked").click()
    click(page, "Save the case")
    click(page, "Open in Evaluate")
    says(page, "3 requests")
    page.get_by_test_id("stDataFrame").dblclick(position={"x": 200, "y": 50}, delay=50)
    page.locator("#portal textarea").fill("Is Paris foggy?")
    page.keyboard.press("Enter")
    sends(page, "Is Paris foggy?")
    settle(page)
    other = visit(page.url)
    assert b'"Is Paris foggy?"' in download(other, "Save as JSONL")


@pytest.mark.tour
def test_the_tables_toolbar_covers_no_control(app, visit):
    page = visit(app + EVALUATE)
    page.get_by_test_id("stDataFrame").hover()
    expect(toolbar := page.get_by_test_id("stElementToolbar")).to_have_css("opacity", "1")
    above = page.get_by_text("Edit a description").locator("xpath=ancestor::button").bounding_box()
    assert above["y"] + above["height"] <= toolbar.bounding_box()["y"]


def test_a_row_deleted_from_a_small_suite_stays_deleted(app, visit):
    page = visit(app + EVALUATE)
    upload(page, b"question,expected\nWeather in Rome?,get_weather\nTime in Oslo?,get_time\nHi,\n")
    says(page, "9 requests")
    grid = page.get_by_test_id("data-grid-canvas")
    for left in (2, 1):
        page.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 48})
        page.get_by_role("button", name="Delete row(s)").click()
        says(page, f"{3 * left} requests")
        settle(page)
        expect(grid.locator("tbody")).not_to_contain_text("Rome")
    expect(grid.locator("tbody")).not_to_contain_text("Oslo")
