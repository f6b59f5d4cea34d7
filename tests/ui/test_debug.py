"""The Debug page, on real launches of small apps."""

import json
from pathlib import Path

import httpx2
import pytest

from tests.debug.launching import KEY, app, script, started
from tests.provider import reply
from tests.support import free_port
from tests.ui.driver import Page

REQUEST, RESPONSE = "Paused before the request goes out", "Paused before the app gets the response"
MENU = ":material/more_horiz:"
AGENT = """
    messages = ["Weather?"]
    while (message := say(*messages)).get("tool_calls"):
        (call,) = message["tool_calls"]
        print("ran", call["function"]["name"], call["function"]["arguments"])
        messages += [message, dict(role="tool", tool_call_id=call["id"], content="sunny")]
    print(message["content"])
"""


def calling(name):
    call = {"id": "call_1", "type": "function", "function": {"name": name, "arguments": "{}"}}
    return reply(None, call)


def opened(session, text=REQUEST, locale="en-US"):
    page = Page(f"/?launch={session.id}", locale)
    page.wait_for(text)
    return page


def test_each_step_does_what_the_next_line_said_and_edits_reach_both_sides(provider):
    provider.script = [calling("get_weather"), reply("Take a hat")]
    with started("debug", "--", *script(AGENT, provider.url)) as session:
        page = opened(session)
        assert page.url == f"/debug?launch={session.id}"
        assert "Next: Step sends 1 message and holds the reply. Run goes on" in page.text
        assert provider.seen == []
        page.click("Step")
        page.wait_for("Step lets the app run get_weather")
        page.choose("What if", "Edit the reply")
        page.fill("Arguments, as JSON", '{"city": "Rome"}')
        page.click("Reply as the model")
        page.wait_for('get_weather({"city": "Rome"})  # call_1')
        page.click("Step")
        page.wait_for("Step sends 3 messages")
        page.choose("What if", "Edit a tool result")
        page.fill("Its result", "hail")
        page.click("Apply the edit")
        page.wait_for("Changed as you asked: /messages/2.")
        page.click("Run")
        page.wait_for("The app ended with exit status 0.")
        assert 'ran get_weather {"city": "Rome"}\nTake a hat' in page.text
    assert provider.requests[1]["messages"][2]["content"] == "hail"


def test_a_refused_edit_keeps_its_text_and_a_second_tab_decides_nothing_twice(provider):
    with started("debug", "--", *script(f"print('{KEY}', say('{KEY}'))", provider.url)) as session:
        page = opened(session)
        late, editing = page.second_tab(), page.second_tab()
        editing.choose("What if", "Edit the request")
        page.choose("What if", "Edit the request")
        page.refresh()
        request = json.loads(page.control("The request's body").value)
        for text, complaint in [("{", "Not valid JSON"), ("[]", "A request is a JSON object")]:
            page.fill("The request's body", text)
            page.click("Apply the edit")
            assert complaint in page.text
            assert page.control("The request's body").value == text
        page.fill("The request's body", json.dumps(request | {"seed": 7}))
        page.click("Apply the edit")
        page.wait_for("Changed as you asked: /seed.")
        late.click("Step")
        assert "This is no longer held." in late.text
        editing.fill("The request's body", "{}")
        editing.click("Apply the edit")
        assert "This is no longer held." in editing.text
        assert editing.control("The request's body").value == "{}"
        page.refresh()
        assert (REQUEST in page.text, provider.seen) == (True, [])
        page.click("Run")
        page.wait_for("exit status 0")
        for tab in ("Request", "Response", "Changes", "Prompt", "Timeline", "Output", "Share"):
            page.open(tab)
            assert KEY not in page.source + late.source + editing.source
        assert f"toolstep replay {session.id} -- " in page.text
    assert [sent["seed"] for sent in provider.requests] == [7]


def test_faults_and_a_played_model_reach_the_app(provider):
    code = """
        for number in range(4):
            try:
                print(ask(f"Try {number}").status_code, end=" ")
            except httpx.RemoteProtocolError:
                print("cut", end=" ")
        sys.exit(5)
    """
    with started("debug", "--", *script(code, provider.url)) as session:
        page = opened(session)
        for number, choice in enumerate(["429", "500", "Cut the reply", "Play the model"]):
            session.hold("request")
            page.redraw()
            assert f"Try {number}" in page.column("Try")
            page.choose("What if", choice)
        page.fill("The reply's text", "Played")
        page.click("Reply as the model")
        page.wait_for("Step hands the app this answer")
        page.click("Step")
        page.wait_for("The app ended with exit status 5.")
        assert "429 500 cut 200" in page.text
    assert len(provider.seen) == 1


def test_a_tool_breakpoint_holds_and_a_restart_warns_and_replays(provider):
    provider.script = [calling("pay"), reply("Paid")]
    with started("debug", "--", *script(AGENT, provider.url)) as session:
        page = opened(session)
        page.flip("The provider refuses")
        page.choose("A tool is about to be called", "pay")
        assert not session.launch.breakpoints.refusals
        page.click("Run")
        page.wait_for("Breakpoint: a tool is about to be called")
        page.click("Run")
        page.wait_for("exit status 0")
        page.choose(MENU, "Restart from here", nth=1)
        assert "the app's tools run again" in page.text
        assert (session.launch.status, session.launch.restart) == (0, None)
        page.click("Restart the app")
        page.wait_for("Step sends 3 messages")
        page.click("Restart")
        page.click("Restart the app")
        page.wait_for("Step sends 1 message ")
    assert len(provider.seen) == 2


def test_conversations_are_listed_together_and_what_the_app_trimmed_is_shown(provider):
    code = """
        from concurrent.futures import ThreadPoolExecutor
        def chat(name):
            say(name, say(name, "Remember 42"), "More")
        list(ThreadPoolExecutor().map(chat, ["Ann", "Bob"]))
    """
    with started("debug", "--", *script(code, provider.url)) as session:
        page = opened(session, "1 more paused")
        for name in ("Bob", "Ann"):
            page.choose("Conversations", name)
            page.click("Step")
            page.wait_for(RESPONSE)
            assert provider.requests[-1]["messages"][0]["content"] == name
        page.click("Step")
        session.holds(2)
        page.redraw()
        page.choose("Conversations", "Ann")
        assert "user: Remember 42 · The app left this message out." in page.text
        page.open("Changes")
        assert "Remember 42" in page.column("What the app changed")


def test_pause_holds_the_next_request_of_an_app_that_was_running(provider):
    gate = "import os, time\nwhile not os.path.exists('go'): time.sleep(0.01)\nsay('Hi')"
    with started("debug", "--no-pause", "--", *script(gate, provider.url)) as session:
        page = opened(session, "Waiting for the first model call")
        assert "Next: it runs to a breakpoint or the end." in page.text
        page.click("Pause")
        Path("go").touch()
        page.wait_for(REQUEST)
    assert provider.seen == []


@pytest.mark.parametrize("name", ["claude", "responses"])
def test_a_tool_result_is_edited_in_the_other_formats(name):
    with started("debug", "--simulate", "--", *app(name)) as session:
        session.step("request", "reply")
        page = opened(session, REQUEST)
        page.choose("What if", "Edit a tool result")
        assert "sunny" in page.control("Its result").value
        page.fill("Its result", "hail")
        page.click("Apply the edit")
        page.wait_for("Changed as you asked")
        for tab in ("Changes", "Prompt"):
            page.open(tab)
        assert "hail" in page.column("The text that a DeepSeek model reads")


def test_a_request_with_half_a_character_is_edited_and_a_trimmed_result_is_not(provider):
    code = r"""
        import json
        said = say("Hi", dict(role="tool", tool_call_id="a", content="old"))
        half = dict(role="user", content="cut \ud83d")
        request = dict(model="gpt-4o", messages=[dict(role="user", content="Hi"), said, half])
        headers = dict(authorization="Bearer KEY")
        httpx.post(sys.argv[1] + "/chat/completions", content=json.dumps(request), headers=headers)
    """.replace("KEY", KEY)
    with started("debug", "--", *script(code, provider.url)) as session:
        session.debugger.step(session.holds(1)[0])
        session.step("reply")
        page = opened(session, "Step sends 3 messages")
        page.choose("What if", "Edit a tool result")
        assert "This request holds no tool result." in page.text
        page = opened(session)
        page.choose("What if", "Edit the request")
        assert json.loads(page.control("The request's body").value)["model"] == "gpt-4o"


def test_an_app_that_makes_no_call_is_explained_in_chinese_too():
    with started("debug", "--", *script("print('nothing to ask')", "")) as session:
        page = opened(session, "toolstep saw no model call")
        assert "nothing to ask" in page.text
        page.switch_language("zh")
        assert "没有看到任何模型调用" in page.text
    page.wait_for("在终端中重新运行命令")
    assert page.control("重启").disabled


def test_a_paused_proxy_is_found_from_the_navigation_and_never_on_a_shared_server(
    provider, monkeypatch
):
    page, port = Page("/debug"), free_port()
    assert "toolstep debug -- python my_agent.py" in page.text
    request = {"model": "gpt-4o", "messages": [{"role": "user", "content": "Private words"}]}
    with started("proxy", "--pause", "--upstream", provider.url, "--port", port) as session:
        page.wait_for("Set your app's base URL")
        with pytest.raises(httpx2.ReadTimeout):
            url = f"http://127.0.0.1:{port}/v1/chat/completions"
            httpx2.post(url, json=request, timeout=httpx2.Timeout(60, read=0.3))
        page.wait_for("The app has stopped waiting")
        assert "Private words" in page.text
        assert "Restart" not in page.text
        monkeypatch.setenv("TOOLSTEP_SHARED_HOST", "127.0.0.1")
        assert "Private words" not in Page(f"/?launch={session.id}").source
        assert "A shared server shows no launches" in Page(f"/?launch={session.id}").text


def test_a_launch_that_is_gone_is_named():
    page = Page("/?launch=gone")
    assert "There is no launch gone." in page.text
    page.go_to("Debug")
    assert "Step through your own app" in page.text
