"""What people do in the middle of things: change language, go back, refresh, open everything."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.playground import (
    INSPECTOR_TABS,
    ask,
    click,
    control,
    download,
    flip,
    go_to,
    inspector,
    menu,
    press,
    says,
    tab,
    transcript,
    use_provider,
)
from tests.provider import call, reply
from tests.support import running_app

SLOW_TO_LOAD = """import os, time

def _wait():
    while not os.path.exists({!r}):
        time.sleep(0.02)

def get_tide(city: str, waited=_wait()):
    return "high"
"""


def open_tabs(page):
    return page.get_by_role("tab", selected=True)


def test_a_change_of_language_during_a_hanging_tool_keeps_what_is_open(app, visit):
    page = visit(f"{app}/?faults=tool_hangs:1")
    ask(page, "What's the weather in Rome?")
    flip(page, "More settings")
    tab(page, "Timeline")
    control(page, "run").click()
    expect(transcript(page)).to_contain_text("Running get_weather")
    page.get_by_text("中文", exact=True).click()
    expect(transcript(page)).to_contain_text("正在执行 get_weather")
    press(page, "stop")
    expect(control(page, "step")).to_contain_text("重试")
    expect(open_tabs(page)).to_have_text("时间线")
    expect(page.get_by_label("轮数上限")).to_be_visible()


@pytest.mark.parametrize(
    ("path", "english", "chinese"),
    [
        ("schema_lab", "My tools", "我的工具"),
        ("schema_lab", "Call it directly", "直接调用"),
        ("doctor", "Diagnose your own error", "诊断你的报错"),
        ("doctor?tab=fixes", "Placeholder", "占位内容"),
        ("lessons?lesson=2&part=2", "Timeline", "时间线"),
    ],
)
def test_an_open_tab_outlasts_a_change_of_language(app, visit, path, english, chinese):
    page = visit(f"{app}/{path}")
    tab(page, english)
    flip(page, "中文")
    expect(open_tabs(page).filter(has_text=chinese)).to_be_visible()


def test_the_browsers_back_button_turns_one_page_of_the_course(app, visit):
    page = visit(f"{app}/lessons?lesson=1&part=4")
    click(page, "Next")
    says(page, "A model never runs a tool")
    page.go_back()
    says(page, "Try this")
    assert page.url.endswith("lesson=1&part=4")


def test_a_huge_text_is_shown_a_page_at_a_time(app, visit, provider):
    provider.script = [reply(text := "长 x" * 100_000 + "the end")]
    page = visit(app)
    use_provider(page, provider)
    ask(page, "hi")
    press(page, "step")
    transcript(page).get_by_text("Show all 300,007 characters").click()
    transcript(page).get_by_role("button", name="Page 11").click()
    expect(transcript(page)).to_contain_text("the end")
    expect(transcript(page)).not_to_contain_text("长")
    assert download(page, "Download all of it").decode() == text
    ask(page, "And now?")
    menu(page, "What if", "Edit the raw request")
    expect(page.get_by_role("dialog")).to_contain_text("would hang the browser's editor")


def test_every_tab_opens_on_a_failed_call_and_on_a_failed_tool(app, visit):
    page = visit(f"{app}/?faults=stream_cut:1,tool_raises:1&provider_retries=0&errors_to_model=0")
    ask(page, "What's the weather in Rome?")
    for failure in ("The reply was cut off", "ConnectionError"):
        press(page, "run")
        expect(transcript(page)).to_contain_text(failure)
        for name in INSPECTOR_TABS:
            tab(page, name)
        expect(inspector(page)).to_contain_text("This link restores")


def test_a_question_asked_while_the_tools_still_load_has_them(visit, tmp_path):
    gate, file = tmp_path / "gate", tmp_path / "slow.py"
    file.write_text(SLOW_TO_LOAD.format(str(gate)), "utf-8")
    with running_app(tmp_path, {"TOOLSTEP_TOOLS_FILES": str(file)}) as url:
        page = visit(url)
        page.get_by_test_id("stChatInputTextArea").fill("What's the weather in Rome?")
        page.keyboard.press("Enter")
        expect(page.get_by_test_id("stChatInputTextArea")).to_have_value("")
        gate.touch()
        press(page, "step")
        expect(transcript(page)).to_contain_text("Next: run get_weather")


def test_a_result_can_be_typed_in_the_dialog_while_the_transcript_asks_for_it(app, visit):
    page = visit(f"{app}/runs")
    tools = [{"type": "function", "function": {"name": "ping"}}]
    messages = [
        {"role": "user", "content": "Ping"},
        {"role": "assistant", "content": "", "tool_calls": [call("ping", "{}")]},
    ]
    page.get_by_label("Or paste it").fill(json.dumps({"messages": messages, "tools": tools}))
    click(page, "Add to my runs")
    says(page, "ping({})")
    click(page, "Open")
    says(page, "What ping returns")
    menu(page, "What if", "Supply the result")
    page.get_by_role("dialog").get_by_role("textbox").fill("pong")
    page.get_by_role("dialog").get_by_role("button", name="Use this result").click()
    expect(transcript(page)).to_contain_text("pong")


def test_earlier_steps_appear_where_the_reader_is(app, visit):
    page = visit(f"{app}/?tool_choice=required&keep_forcing=1&stream=0")
    ask(page, "What's the weather in Rome?")
    press(page, "run")
    says(page, "Stopped at the cap")
    click(page, "Show earlier")
    says(page, "What's the weather in Rome?")
    expect(page.get_by_text("Stopped at the cap")).not_to_be_in_viewport()
    press(page, "back")
    expect(page.get_by_text("Next:")).to_be_in_viewport()


def test_a_forced_choice_with_no_tool_is_said_to_do_nothing(app, visit):
    page = visit(f"{app}/?tools=&tool_choice=required")
    expect(page.get_by_text("with none, this has no effect")).to_be_visible()


def test_a_damaged_database_is_named_on_each_page_that_needs_it(visit, tmp_path):
    with running_app(tmp_path) as url:
        page = visit(f"{url}/compare?view=evaluate")
        says(page, "72 requests")
    for file in (tmp_path / "home").glob("*.*"):
        file.write_bytes(b"no database" * 1000)
    with running_app(tmp_path) as url:
        for path in ("runs", "compare?view=evaluate", ""):
            page.goto(f"{url}/{path}")
            says(page, "is damaged")
        says(page, "def get_weather")
        go_to(page, "Compare")
        click(page, "Run all")
        says(page, "is damaged")
