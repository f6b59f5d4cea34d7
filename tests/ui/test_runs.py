import json

from tests.provider import begin, call, error, finished, reply
from tests.support import ROOT
from tests.ui.driver import Page
from toolstep.store.runs import Store

PASTES = ROOT / "tests" / "doctor" / "cases" / "pastes"


def listed(page, words):
    return [label for label in page.text_of("button").splitlines() if words in label]


def preview(page):
    return page.column("Rename")


def paste(page, text):
    page.fill("Paste it", text)
    page.click("Add to my runs")


def test_paging_searching_renaming_and_deleting():
    for number in range(12):
        begin(question=f"**Question** {number} !")
    page = Page("/runs")
    assert len(listed(page, "**Question**")) == 10
    assert "**Question** 11" in preview(page)
    page.click("Older")
    assert len(listed(page, "**Question**")) == 2
    page.click("**Question**", nth=0)
    assert "**Question** 1 !" in preview(page)
    page.refresh()
    assert "**Question** 1 !" in preview(page)
    page.fill("Search titles", "** 7")
    assert listed(page, "**Question**") == ["**Question** 7 !"]
    assert "**Question** 7" in preview(page)

    page.open("Rename")
    page.fill("Title", "彩排")
    assert listed(page, "彩排")
    page.open("Delete")
    assert len(Store.at_home().summaries()) == 12
    page.click("Delete for good")
    assert "No run matches" in page.text
    assert len(Store.at_home().summaries()) == 11


def test_the_search_finds_a_tools_name_and_an_errors_words(provider):
    provider.script = [error(402, "Insufficient Balance")]
    finished(provider.setup(), "Asked in vain")
    finished(question="Weather in Paris?")
    page = Page("/runs")
    for words, title in [("get_weather", "Weather in Paris?"), ("balance", "Asked in vain")]:
        page.fill("Search titles", words)
        assert listed(page, "in Paris") + listed(page, "Asked") == [title]


def test_the_preview_keeps_the_answer_after_back(provider):
    provider.script = [reply("Sunny all day")]
    runner, kit = begin(provider.setup())
    runner.finish(kit)
    assert "went back" not in preview(Page("/runs"))
    runner.back()
    shown = preview(Page("/runs"))
    assert "Sunny all day" in shown and "You went back in this run" in shown


def test_a_replay_sends_nothing_and_can_be_forked_live(provider):
    provider.script = [reply(None, call("get_weather", '{"city": "Rome"}')), reply("rehearsed")]
    finished(provider.setup())
    page = Page("/runs")
    page.click("Replay")
    assert "get_weather" not in page.column("Replay of a saved run")
    page.click("Step")
    assert "get_weather" in page.column("Replay of a saved run")
    page.click("Run")
    assert "rehearsed" in page.text
    page.click("Back")
    assert "rehearsed" not in page.text
    assert len(provider.seen) == 2

    provider.script = [reply("improvised")]
    page.click("Fork live")
    assert "Replay of a saved run" not in page.text
    page.click("Step")
    assert "improvised" in page.text
    (saved,) = Store.at_home().summaries()
    leaves = Store.at_home().load(saved.id).leaves()
    assert [leaf.items[0]["content"] for leaf in leaves] == ["rehearsed", "improvised"]


def test_an_imported_request_keeps_its_fault_and_goes_on_in_the_playground():
    body = (PASTES / "01-body.json").read_text("utf-8")
    page = Page("/runs")
    paste(page, "hello")
    assert "No request, reply or error" in page.text
    paste(page, body)
    assert "goes on with the simulator" in preview(page)
    page.click("Open")
    assert "The next request should be refused" in page.text
    page.click("Step")
    assert "HTTP 400" in page.text
    run = Store.at_home().load(Store.at_home().summaries()[0].id)
    assert json.loads(run.request_of(run.cursor)) == json.loads(body)


def test_the_settings_show_for_a_request_that_says_nothing_of_streaming():
    page = Page("/runs")
    paste(page, '{"model": "deepseek-flash", "messages": [{"role": "user", "content": "hi"}]}')
    page.click("Open")
    page.open("More settings")
    assert page.control("Iteration cap").value == 10


def test_each_export_downloads_and_the_json_imports_again():
    finished()
    page = Page("/runs")
    page.open("Export")
    for name in ("Python", "curl", "HTML", "JSON"):
        assert b"Paris and Rome" in page.download(name)
    page.upload(page.download("JSON"), "run.json")
    page.click("Add to my runs")
    assert len(listed(page, "Paris and Rome")) == 2
    assert "imported" in preview(page) and "Rome: sunny" in preview(page)


def test_a_result_can_be_typed_in_the_dialog_while_the_transcript_asks_for_it():
    tools = [{"type": "function", "function": {"name": "ping"}}]
    messages = [
        {"role": "user", "content": "Ping"},
        {"role": "assistant", "content": "", "tool_calls": [call("ping", "{}")]},
    ]
    page = Page("/runs")
    paste(page, json.dumps({"messages": messages, "tools": tools}))
    assert "ping({})" in page.text
    page.click("Open")
    assert "What ping returns" in page.text
    page.choose("What if", "Supply the result")
    page.fill("What ping returns", "pong")
    page.click("Use this result")
    assert "pong" in page.text
