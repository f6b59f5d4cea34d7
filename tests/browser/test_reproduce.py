from threading import Event

from playwright.sync_api import expect

from tests.browser.playground import button, choose, click, settle, tab, transcript
from tests.provider import Response, error, stream
from tests.support import running_app
from toolstep.store.database import Database
from toolstep.store.runs import MIGRATIONS, Store


def cell(page, name):
    return page.locator(f".st-key-matrix-{name} button:visible")


def station(page, title):
    return page.get_by_test_id("stColumn").filter(has_text=title)


def use(page, provider):
    choose(page, "Provider", "Custom")
    for box, text in [
        (page.get_by_role("textbox", name="Base URL"), provider.url),
        (page.get_by_role("combobox", name="Model"), "deepseek-flash"),
    ]:
        box.fill(text)
        box.press("Enter")
        settle(page)


def test_the_first_screen_names_the_message_the_layer_and_the_fix(app, visit):
    page = visit(f"{app}/doctor")
    expect(page.get_by_role("alert").filter(has_text="must be passed back")).to_be_visible()
    expect(station(page, "Sent in request 2")).to_contain_text("lost here")
    expect(page.get_by_text("Which message: messages[1]")).to_be_in_viewport()
    expect(page.get_by_text("What to change: from toolstep.langchain")).to_be_in_viewport()
    expect(station(page, "Sent again with the field: 200")).to_contain_text('"reasoning_content"')

    page.get_by_text("Stock ChatOpenAI").click()
    expect(station(page, "Kept by LangChain")).to_contain_text("lost here")
    page.get_by_text("Simulator remembers call ids").click()
    expect(page.get_by_role("alert").filter(has_text="200 passed by luck")).to_be_visible()


def test_only_the_cell_that_is_opened_is_saved_and_only_once(tmp_path, visit):
    with running_app(tmp_path) as app:
        page = visit(f"{app}/doctor")
        for _ in range(2):
            tab(page, "When it happens")
            expect(cell(page, "patched-True-auto")).to_have_text("200 passed")
            cell(page, "chatopenai-True-auto").click()
            expect(transcript(page)).to_contain_text("must be passed back")
            page.get_by_role("link", name="Doctor").click()
        assert len(Store(Database(tmp_path / "home" / "runs.db", MIGRATIONS)).summaries()) == 1


def test_the_fixes_are_run_and_a_change_of_language_keeps_the_tab(app, visit):
    page = visit(f"{app}/doctor?tab=fixes", "zh-CN")
    expect(station(page, "回传思考内容")).to_contain_text("200 通过")
    expect(station(page, "改用 deepseek-reasoner")).to_contain_text("400 被拒绝")
    page.get_by_text("English").click()
    tab(page, "Without toolstep")
    expect(page.get_by_text("must go back too")).to_be_visible()


def test_a_paste_survives_a_look_at_another_tab(app, visit):
    page = visit(f"{app}/doctor?tab=diagnose")
    click(page, "Try an example")
    tab(page, "Fixes")
    expect(station(page, "Turn thinking off")).to_contain_text("200 passed")
    tab(page, "Diagnose your own error")
    expect(page.get_by_text("DeepSeek would refuse this request.")).to_be_visible()


def test_a_real_provider_is_called_on_a_click_and_can_be_stopped(app, visit, provider):
    page = visit(f"{app}/doctor?tab=matrix")
    expect(cell(page, "exact-False-auto")).to_be_visible()
    use(page, provider)
    start = button(page, "Send up to 64 requests")
    expect(start).to_be_enabled()
    assert not provider.seen

    hold = Event()
    provider.script += [error(400, "A new rule"), error(429, "Slow down")]
    provider.script += [stream({"content": "Hi"}), Response("", hold=hold)]
    start.dblclick()
    expect(cell(page, "chatopenai-True-none")).to_have_text("200 passed")
    expect(cell(page, "chatopenai-True-auto")).to_have_text("429 no verdict")
    page.locator(".st-key-matrix-stop button").click()
    expect(button(page, "Back to the simulator")).to_be_visible()
    hold.set()
    expect(page.get_by_text("agrees with our rules in 1 of the 2 loops")).to_be_visible()
    expect(page.get_by_text("Refused, though our rules allow it: A new rule")).to_be_visible()
    expect(cell(page, "exact-False-auto")).to_have_text("Not run")
    assert len(provider.seen) == 4
