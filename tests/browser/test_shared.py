"""Shared mode, on a server whose host has a key."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from benchmarks.classroom import a_class
from tests.browser.playground import (
    ask,
    choose,
    click,
    control,
    menu,
    press,
    says,
    settle,
    tab,
    transcript,
)
from tests.provider import scripted_provider
from tests.support import running_app
from toolstep.core.run import Run
from toolstep.core.setup import Setup, ToolSpec
from toolstep.core.steps import Settings
from toolstep.engine import edits
from toolstep.engine.edits import question
from toolstep.engine.runner import Runner
from toolstep.export.formats import export
from toolstep.store.runs import Store
from toolstep.toolbox import saved


@pytest.fixture(scope="module")
def upstream():
    with scripted_provider() as provider:
        yield provider


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("shared")


@pytest.fixture(scope="module")
def shared(folder, upstream):
    settings = {
        "TOOLSTEP_SHARED_HOST": "127.0.0.1",
        "DEEPSEEK_API_KEY": "host-key-0123456789",
        "DEEPSEEK_BASE_URL": upstream.url,
    }
    with running_app(folder, settings) as url:
        yield url


def test_a_visitor_reaches_neither_the_runs_nor_the_key_of_another(shared, upstream, visit):
    first = visit(shared)
    choose(first, "Provider", "DeepSeek")
    first.get_by_label("API key", exact=True).fill("first-key-0123456789")
    first.keyboard.press("Enter")
    ask(first, "a private question")
    press(first, "step")
    expect(transcript(first)).to_contain_text("done")
    first.reload()
    expect(transcript(first)).to_contain_text("a private question")

    second = visit(first.url)
    expect(second.get_by_text("There is no run")).to_be_visible()
    choose(second, "Provider", "DeepSeek")
    ask(second, "mine")
    press(second, "step")
    expect(second.get_by_test_id("stToast")).to_contain_text("needs a key")
    second.get_by_role("link", name="Runs").click()
    settle(second)
    expect(second.get_by_text("mine").first).to_be_attached()
    assert "a private question" not in second.content()
    assert [headers["authorization"] for _, headers, _ in upstream.seen] == [
        "Bearer first-key-0123456789"
    ]


def test_a_visitor_reaches_neither_the_hosts_captures_nor_the_hosts_tools(
    shared, folder, visit, monkeypatch
):
    monkeypatch.setenv("TOOLSTEP_HOME", str(folder / "home"))
    saved.add_json('[{"name": "hosts_own_tool"}]')
    store, run = Store.at_home(), Run(title="hosts own capture", origin="proxy")
    store.create(run)
    store.append(run, Settings(setup=Setup()), question("hosts own words"))
    page = visit("about:blank")
    for path, text in [
        (f"?run={run.id}", "There is no run"),
        (f"compare?runs={run.id},{run.id}", "There is no run"),
        (f"runs?run={run.id}", "No runs yet"),
        ("?tools=hosts_own_tool,add", "def add"),
        ("schema_lab", "the code is read-only"),
    ]:
        page.goto(f"{shared}/{path}")
        says(page, text)
        assert not re.search("hosts.own", page.locator("body").text_content())
    tab(page, "My tools")
    says(page, "takes no tools from visitors")


def imported(page, text):
    page.get_by_label("Or paste it").fill(text)
    click(page, "Add to my runs")
    click(page, "Open")
    expect(transcript(page)).to_contain_text("Next:")


@pytest.mark.parametrize("name", ["custom", "deepseek"])
def test_an_imported_address_is_never_called(shared, visit, provider, name):
    run = Runner.new(Store.in_memory(), "hi", provider.setup(provider=name)).run
    page = visit(f"{shared}/runs")
    imported(page, export("json", run, run.branch(), "en"))
    page.get_by_label("API key", exact=True).fill("visitor-key-0123456789")
    page.keyboard.press("Enter")
    settle(page)
    press(page, "step")
    expect(page.get_by_test_id("stToast")).to_contain_text("only the addresses that its host")
    menu(page, "What if", "Edit the raw request")
    page.get_by_role("dialog").get_by_role("button", name="Send").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    says(page, "only the addresses that its host")
    assert provider.seen == []


def test_imported_code_is_never_run(shared, visit, tmp_path):
    mark = tmp_path / "ran"
    source = f"def touch(done=open({str(mark)!r}, 'w')): return 'ran'"
    schema = {"type": "function", "function": {"name": "touch", "parameters": {"type": "object"}}}
    setup = Setup(tools=(ToolSpec(schema, source),))
    runner = Runner.new(Store.in_memory(), "Touch it", setup)
    runner.add([edits.reply("", [("touch", "{}")], None)], setup)
    page = visit(f"{shared}/runs")
    imported(page, export("json", runner.run, runner.branch, "en"))
    expect(transcript(page)).to_contain_text("you type the result of touch")
    expect(control(page, "step")).to_be_disabled()
    click(page, "Show beside the Python")
    expect(page.get_by_role("dialog")).to_contain_text("def touch")
    assert not mark.exists()


def test_a_visitor_cannot_type_an_address(shared, visit):
    page = visit(shared)
    choose(page, "Provider", "Custom")
    expect(page.get_by_label("Base URL", exact=True)).to_be_disabled()


def test_thirty_visitors_step_through_their_runs_at_once(shared):
    with ThreadPoolExecutor() as apart_from_playwrights_loop:
        assert len(apart_from_playwrights_loop.submit(a_class, shared, 30, 0).result()) == 120


def test_local_mode_refuses_a_reverse_proxy_and_another_page(app, visit):
    request = visit(app).request
    forwarded = request.get(app, headers={"x-forwarded-for": "192.0.2.1"})
    assert (forwarded.status, "TOOLSTEP_SHARED_HOST" in forwarded.text()) == (403, True)
    assert request.get(app, headers={"origin": "http://localhost:3000"}).status == 403
