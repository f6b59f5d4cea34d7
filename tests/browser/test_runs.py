import json
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.browser.playground import button, click, control, press, settle, transcript
from tests.provider import begin, call, reply
from tests.support import ROOT, running_app
from toolstep.core.delta import Delta
from toolstep.core.run import Run
from toolstep.core.setup import Setup
from toolstep.core.steps import Capture, Exchange, Settings
from toolstep.core.text import Text
from toolstep.engine.edits import question
from toolstep.store.runs import Store

PASTES = ROOT / "tests" / "doctor" / "cases" / "pastes"


@pytest.fixture(scope="module")
def own_app(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    with running_app(folder) as url:
        yield folder, f"{url}/runs"


@pytest.fixture
def url(own_app, monkeypatch):
    """The Runs page of an app with no runs, whose store the test shares."""
    folder, url = own_app
    monkeypatch.setenv("TOOLSTEP_HOME", str(folder / "home"))
    store = Store.at_home()
    for row in store.summaries():
        store.delete(row.id)
    return url


def rows(page):
    return page.locator(".st-key-runs-list button:visible")


def preview(page):
    return page.locator(".st-key-pane-run")


def paste(page, text):
    page.get_by_label("Or paste it").fill(text)
    click(page, "Add to my runs")


def test_paging_searching_renaming_and_deleting(url, visit):
    for number in range(12):
        begin(question=f"**Question** {number} ![x](http://pictures.invalid/x.png)")
    page = visit(url)
    expect(rows(page)).to_have_count(10)
    expect(preview(page)).to_contain_text("**Question** 11")
    click(page, "Older")
    expect(rows(page)).to_have_count(2)
    rows(page).first.click()
    expect(preview(page)).to_contain_text("**Question** 1 !")
    page.reload()
    expect(preview(page)).to_contain_text("**Question** 1 !")
    page.get_by_placeholder("Search titles").fill("** 7")
    expect(rows(page)).to_have_count(1)
    expect(preview(page)).to_contain_text("**Question** 7")

    click(page, "Rename")
    page.get_by_label("Title", exact=True).fill("彩排")
    click(page, "Save")
    expect(rows(page)).to_contain_text(["彩排"])
    click(page, "Delete")
    assert len(Store.at_home().summaries()) == 12
    click(page, "Delete for good")
    expect(page.get_by_text("No run matches")).to_be_visible()
    assert len(Store.at_home().summaries()) == 11


def test_a_replay_sends_nothing_and_can_be_forked_live(url, visit, provider):
    provider.script = [reply(None, call("get_weather", '{"city": "Rome"}')), reply("rehearsed")]
    runner, kit = begin(provider.setup())
    runner.finish(kit)
    page = visit(url)
    click(page, "Replay")
    expect(transcript(page)).to_contain_text("Replay of a saved run")
    expect(transcript(page)).not_to_contain_text("get_weather")
    press(page, "step")
    expect(transcript(page)).to_contain_text("get_weather")
    press(page, "run")
    expect(transcript(page)).to_contain_text("rehearsed")
    press(page, "back")
    expect(transcript(page)).not_to_contain_text("rehearsed")
    assert len(provider.seen) == 2

    provider.script = [reply("improvised")]
    click(page, "Fork live")
    expect(transcript(page)).not_to_contain_text("Replay of a saved run")
    press(page, "step")
    expect(transcript(page)).to_contain_text("improvised")
    leaves = Store.at_home().load(runner.run.id).leaves()
    assert [leaf.message["content"] for leaf in leaves] == ["rehearsed", "improvised"]


def test_an_imported_request_keeps_its_fault_and_goes_on_in_the_playground(url, visit):
    page = visit(url)
    paste(page, "hello")
    expect(page.get_by_text("No request and no known error")).to_be_visible()
    paste(page, (PASTES / "01-body.json").read_text("utf-8"))
    expect(preview(page)).to_contain_text("goes on with the simulator")
    click(page, "Open")
    expect(transcript(page)).to_contain_text("The next request should be refused")
    settle(page)
    control(page, "step").click()
    expect(transcript(page)).to_contain_text("HTTP 400")
    run = Store.at_home().load(Store.at_home().summaries()[0].id)
    assert json.loads(run.request_of(run.cursor)) == json.loads(
        (PASTES / "01-body.json").read_bytes()
    )


def test_the_settings_show_for_a_request_that_says_nothing_of_streaming(url, visit):
    page = visit(url)
    paste(page, '{"model": "deepseek-flash", "messages": [{"role": "user", "content": "hi"}]}')
    click(page, "Open")
    page.get_by_text("More settings").click()
    expect(page.get_by_label("Iteration cap")).to_have_value("10")


def test_each_export_downloads_and_the_json_imports_again(url, visit):
    runner, kit = begin()
    runner.finish(kit)
    page = visit(url)
    click(page, "Export")
    for name in ("Python", "curl", "HTML", "JSON"):
        with page.expect_download() as download:
            button(page, name).first.click()
        assert "Paris and Rome" in download.value.path().read_text("utf-8")
    page.keyboard.press("Escape")
    page.locator("input[type=file]").set_input_files(download.value.path())
    expect(page.get_by_text(download.value.path().name[:8])).to_be_visible()
    click(page, "Add to my runs")
    expect(rows(page)).to_have_count(2)
    expect(preview(page)).to_contain_text("imported")
    expect(preview(page)).to_contain_text("Rome: sunny")


def test_a_capture_appears_unasked_with_what_the_app_sent(url, visit):
    page = visit(url, "zh-CN")
    expect(page.get_by_text("还没有运行记录")).to_be_visible()
    sent, forwarded = (json.dumps({"messages": [m]}) for m in ({}, {"reasoning_content": "真"}))
    capture = Capture(
        url="",
        request=Delta.between("", forwarded),
        status=200,
        original=Delta.between(forwarded, sent),
        notes=(Text("Restored.", "已补回思考内容。"),),
    )
    answer = Exchange(capture=capture, message={"role": "assistant", "content": "晴"})
    store, run = Store.at_home(), Run(title="天气", origin="proxy")
    store.create(run)
    store.append(run, Settings(setup=Setup()), question("天气"), answer, keep=False)
    expect(preview(page)).to_contain_text("已补回思考内容")
    expect(preview(page)).to_contain_text('"reasoning_content": "真"')
    page.get_by_text("并排对照").click()
    expect(preview(page)).to_contain_text("实际转发的{")

    store.create(replace(run, id="0" * 12, title="更新的"))
    expect(rows(page)).to_have_count(2)
    expect(preview(page)).to_contain_text(run.id)
    store.delete(run.id)
    expect(preview(page)).to_contain_text("更新的")
