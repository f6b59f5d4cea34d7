import re

import pytest
from playwright.sync_api import expect

from tests.browser.playground import choose, tab
from tests.support import running_app
from toolstep.ui.schema_lab.examples import EXAMPLES

TIDES = '''from langchain_core.tools import tool
from absent_package import Chat

@tool
def get_tide(harbour: str = "Dalian") -> str:
    """Get the next high tide at a harbour."""
    return f"{harbour}: high water at 06:12"

print(Chat().bind_tools([get_tide]).invoke("When is high tide?"))
'''


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Its own app, since the tools saved here would show up in other tests."""
    with running_app(tmp_path_factory.mktemp("lab")) as url:
        yield f"{url}/schema_lab"


def paste(page, code):
    expect(page.get_by_text("Loses nothing.")).to_be_visible()
    page.get_by_label("Python", exact=True).fill(code)
    page.keyboard.press("Control+Enter")


def shown(page, text):
    return page.get_by_text(text).filter(visible=True).first


def test_a_pasted_tool_shows_its_schema_and_runs_in_the_playground(visit, lab):
    page = visit(lab)
    paste(page, TIDES)
    expect(shown(page, '"name": "get_tide"')).to_be_visible()
    expect(shown(page, "invalid Google-Style docstring")).to_be_visible()
    page.get_by_role("button", name="Use in the playground").first.click()
    question = page.get_by_test_id("stChatInputTextArea")
    question.fill("When is the next high tide?")
    question.press("Enter")
    result = page.get_by_text("Dalian: high water at 06:12")
    expect(shown(page, "Next:")).to_be_visible()
    step = page.get_by_role("button", name="Step").filter(visible=True).first
    step.click()
    expect(shown(page, "call_00_")).to_be_visible()
    expect(result).to_have_count(0)
    step.click()
    expect(result.first).to_be_visible()


def test_an_edit_shows_what_it_changed_and_a_trap_is_named(visit, lab):
    page = visit(lab)
    paste(page, page.get_by_label("Python", exact=True).input_value().replace("guests", "config"))
    expect(shown(page, "value for config never reaches")).to_be_visible()
    expect(page.get_by_test_id("stCode").filter(has_text='"guests"')).to_contain_text('"config"')


def test_a_tool_is_called_from_a_form(visit, lab):
    page = visit(lab, "zh-CN")
    page.get_by_role("tab", name="直接调用").click()
    call = page.get_by_test_id("stFormSubmitButton").get_by_text("调用")
    call.click()
    expect(shown(page, "name: Field required")).to_be_visible()
    page.get_by_role("textbox", name="name").fill("张三")
    call.click()
    expect(shown(page, '"content": "张三: a table for 2"')).to_be_visible()


def test_a_click_before_the_editor_has_loaded_does_not_empty_it(visit, lab):
    page, held = visit("about:blank"), []
    page.route("**/TextArea.*.js", lambda route: held.append(route))
    page.goto(lab)
    for name in ("Call it directly", "Five styles"):
        tab(page, name)
    (script,) = held
    script.continue_()
    expect(page.get_by_label("Python", exact=True)).to_have_value(EXAMPLES[0].code)
    choose(page, "Start from", "A Pydantic alias")
    expect(page.get_by_label("Python", exact=True)).to_have_value(re.compile("class Trip"))


def test_tool_json_is_added_and_removed(visit, lab):
    page = visit(lab)
    page.get_by_role("tab", name="My tools").click()
    page.get_by_text("Tool JSON").click()
    page.get_by_label("A request, its tools array").fill('[{"name": "ping"}]')
    page.get_by_role("button", name="Add", exact=True).click()
    entry = page.get_by_text("Tool JSON ping")
    expect(entry).to_be_visible()
    page.get_by_role("button", name="Remove").first.click()
    page.get_by_role("button", name="Remove for good").click()
    expect(entry).to_have_count(0)


def test_a_shared_server_shows_examples_and_takes_no_code(visit, tmp_path):
    with running_app(tmp_path, {"TOOLSTEP_SHARED_HOST": "class.example"}) as url:
        page = visit(f"{url}/schema_lab")
        expect(shown(page, "Loses nothing.")).to_be_visible()
        expect(page.locator("textarea:visible")).to_have_count(0)
        page.get_by_role("combobox", name="Start from").fill("search_flights")
        page.keyboard.press("Enter")
        expect(shown(page, '"name": "search_flights"')).to_be_visible()


def test_one_of_200_tools_in_a_named_file_is_found_by_typing(visit, tmp_path):
    file = tmp_path / "many.py"
    file.write_text("".join(f"def meter_{n}(): return {n}\n" for n in range(200)), encoding="utf-8")
    with running_app(tmp_path, {"TOOLSTEP_TOOLS_FILES": str(file)}) as url:
        page = visit(f"{url}/schema_lab")
        page.get_by_role("tab", name="My tools").click()
        page.get_by_role("combobox", name="Inspect or call").fill("meter_173")
        page.keyboard.press("Enter")
        expect(shown(page, '"name": "meter_173"')).to_be_visible()
