import json
import threading
from pathlib import Path

import httpx2
import psutil
import pytest

from tests.debug.launching import KEY, app, script, started
from tests.provider import error, reply, stream
from tests.support import free_port, toolstep, wait_until
from toolstep.core.config import home
from toolstep.core.text import ToolstepError
from toolstep.core.wire import ToolCall
from toolstep.engine.description import describe
from toolstep.store.launches import Breakpoints

ROME = ToolCall("", "get_weather", '{"city": "Rome"}')


def kinds(branch):
    return " ".join(step.kind for step in branch.steps[1:])


def marks(run):
    return [set(item.marks) & {"edited", "repaired"} for item in describe(run.branch())]


def test_a_tutorial_goes_from_the_400_to_an_answer_by_a_repair_with_its_real_reasoning():
    with started("debug", "--simulate", "--no-pause", "--", *app("tutorial")) as session:
        debugger, hold = session.debugger, session.hold("request", "error")
        assert [finding.rule for finding in hold.findings] == ["reasoning-missing"]
        (change,) = debugger.changes(debugger.store.load(hold.run), hold)
        assert (change.kind, change.after.position) == ("reasoning", 1)
        debugger.run_on(hold)
        hold = session.hold("reply", "refusal")
        assert "must be passed back" in session.branch(hold).steps[-1].detail
        debugger.repair(hold)
        hold = session.hold("request")
        sent = json.loads(hold.request)["messages"][1]
        assert sent["reasoning_content"] == change.before.reasoning
        debugger.run_on(hold)
        launch = session.ended()
        assert (launch.status, "sunny" in launch.output) == (3, True)
        assert kinds(session.runs()[0].branch()) == "message exchange message exchange"
        assert marks(session.runs()[0])[-1] == {"repaired"}


def test_an_agent_waits_past_its_timeout_and_takes_an_edited_reply_and_result():
    with started("debug", "--simulate", "--", *app("agent")) as session:
        debugger, hold = session.debugger, session.hold("request")
        assert kinds(session.branch(hold)) == "message"
        debugger.set_breakpoints(session.id, Breakpoints(tools=("get_weather",)))
        debugger.run_on(hold)
        debugger.reply(session.hold("reply", "tool"), "", [ROME])
        hold = session.hold("reply", "tool")
        edited = session.branch(hold).steps[-1]
        assert edited.edited
        debugger.step(hold)
        debugger.edit_result(session.hold("request"), edited.view.calls[0].id, "hail")
        hold = session.hold("request")
        result = session.branch(hold).steps[-1]
        assert (result.edited, result.view.text) == (True, "hail")
        debugger.run_on(hold)
        launch = session.ended()
        assert launch.output.startswith("Rome | ")
        assert (launch.status, "hail" in launch.output) == (0, True)


@pytest.mark.parametrize("name", ["claude", "responses"])
def test_the_other_formats_take_edits_in_a_stream_and_replay(name):
    with started("debug", "--simulate", "--", *app(name)) as session:
        debugger = session.debugger
        session.step("request")
        real = session.branch(hold := session.hold("reply")).steps[-1].view
        debugger.reply(hold, "", [ROME])
        typed = session.branch(hold := session.hold("reply")).steps[-1].view
        assert typed.reasoning == real.reasoning != ""
        debugger.step(hold)
        hold = session.hold("request")
        assert "Rome: sunny" in hold.request
        debugger.edit_result(hold, typed.calls[0].id, "hail")
        debugger.run_on(session.hold("request"))
        output = session.ended().output
        assert "hail" in output
    replayed = toolstep("replay", session.runs()[0].id, "--", *app(name))
    assert (replayed.returncode, replayed.stdout) == (0, output)


def test_a_simulated_openai_model_leads_to_no_finding_against_the_app():
    code = """
        url, asked = "https://api.openai.com/v1/responses", [dict(role="user", content="Hi")]
        said = httpx.post(url, json=dict(model="gpt-4o", input=asked)).json()["output"]
        httpx.post(url, json=dict(model="gpt-4o", input=asked + said + asked))
    """
    with started("debug", "--simulate", "--", *script(code, "")) as session:
        session.step("request", "reply")
        assert session.hold("request").findings == ()


def test_an_edit_is_made_again_and_marked_and_a_masked_secret_goes_out_whole(provider):
    code = f"""
        first = ["My key is {KEY}", "I am Ann."]
        say(*first, say(*first), "Who am I?")
    """
    with started("debug", "--", *script(code, provider.url)) as session:
        hold = session.hold("request")
        request = json.loads(hold.request.replace("Ann", "Bob")) | {"seed": 1}
        with pytest.raises(ToolstepError, match="stream cannot"):
            session.debugger.edit_request(hold, request | {"stream": True})
        with pytest.raises(ToolstepError, match="messages must be a list"):
            session.debugger.edit_request(hold, request | {"messages": "Hi"})
        session.debugger.edit_request(hold, request)
        with pytest.raises(ToolstepError, match="no longer held"):
            session.debugger.step(hold)
        session.step("request", "reply")
        hold = session.hold("request")
        assert hold.notes[-1].en == "Changed as you asked: /seed, /messages/1."
        assert "Ann" in hold.original
        session.debugger.run_on(hold)
        session.ended()
    for sent in provider.requests:
        assert [m["content"] for m in sent["messages"][:2]] == [f"My key is {KEY}", "I am Bob."]
        assert sent["seed"] == 1
    assert len(provider.requests) == 2
    assert marks(session.runs()[0])[-3:] == [{"edited"}, set(), {"edited"}]


def test_an_edited_reply_reaches_the_app_with_the_secret_that_its_mask_stands_for(provider):
    provider.script = [reply(f"Log in with {KEY}.")]
    code = f'sys.exit(say("Hi")["content"] != "Never log in with {KEY}.")'
    with started("debug", "--", *script(code, provider.url)) as session:
        session.step("request")
        session.debugger.reply(session.hold("reply"), "Never log in with ****.")
        session.step("reply")
        assert session.ended().status == 0
        assert not any(KEY.encode() in path.read_bytes() for path in home().iterdir())


def test_injected_faults_and_a_played_model_reach_the_app_and_replay(provider):
    code = """
        for _ in range(4):
            try:
                response = ask("Hi")
                print(response.status_code, "played" in response.text)
            except httpx.RemoteProtocolError:
                print("cut")
    """
    with started("debug", "--", *(command := script(code, provider.url))) as session:
        for fault in ("429", "500", "cut"):
            session.debugger.inject(session.hold("request"), fault)
        session.debugger.reply(session.hold("request"), "played")
        session.step("reply")
        output = session.ended().output
    assert output.splitlines() == ["429 False", "500 False", "cut", "200 True"]
    (run,) = session.runs()
    assert [step.injected for step in run.branch().steps[2:]] == [True, True, True, False]
    Path("run.json").write_text(toolstep("runs", "export", run.id).stdout, encoding="utf-8")
    replayed = toolstep("replay", "run.json", "--", *command)
    assert (replayed.returncode, replayed.stdout.splitlines()) == (0, output.splitlines())
    assert len(provider.seen) == 1


def test_a_restart_serves_the_recording_up_to_a_step_and_then_holds(provider):
    provider.script = [reply("one"), reply("two"), reply("three")]
    code = """
        first = say("Hi")
        print(first["content"], say("Hi", first, "More")["content"])
    """
    with started("debug", "--no-pause", "--", *script(code, provider.url)) as session:
        assert session.ended().output.split() == ["one", "two"]
        (old,) = session.runs()
        session.debugger.restart(session.id, old, old.branch().steps[-2].id)
        hold = session.hold("request")
        assert (len(provider.seen), hold.run != old.id) == (2, True)
        assert kinds(session.branch(hold)) == "message exchange message"
        assert not any(marks(session.runs()[0]))
        session.debugger.run_on(hold)
        assert session.ended().output.split() == ["one", "three"]


def test_a_restart_makes_the_recorded_edits_again_and_marks_them(provider):
    with started("debug", "--", *script('say("A", say("A"), "B")', provider.url)) as session:
        session.step("request", "reply")
        request = json.loads((hold := session.hold("request")).request)
        request["messages"].append({"role": "user", "content": "Mine"})
        session.debugger.edit_request(hold, request)
        session.debugger.run_on(session.hold("request"))
        session.ended()
        (old,) = session.runs()
        session.debugger.restart(session.id, old, old.cursor)
        wait_until(lambda: session.launch.restart is None)
        session.ended()
    (new,) = session.runs()
    assert (new.id != old.id, len(provider.seen)) == (True, 2)
    assert (new.branch().messages, marks(new)) == (old.branch().messages, marks(old))


def test_an_app_with_no_key_shows_its_output_while_it_is_held(provider):
    code = """
        print("starting")
        httpx.post(sys.argv[1] + "/chat/completions", json={})
    """
    with started("debug", "--", *script(code, provider.url)) as session:
        wait_until(lambda: "starting" in session.launch.output)
        assert session.launch.status is None


def test_concurrent_conversations_are_each_held_and_run_on_frees_them_all(provider):
    code = """
        from concurrent.futures import ThreadPoolExecutor
        list(ThreadPoolExecutor().map(lambda q: say(q, say(q), "More"), ["A", "B", "B"]))
    """
    with started("debug", "--", *script(code, provider.url)) as session:
        first, *others = session.holds(3)
        before = session.debugger.revision()
        session.debugger.step(first)
        *still, answered = session.holds(3)
        assert (still, answered.point, len(provider.seen)) == (others, "reply", 1)
        assert session.debugger.revision() != before
        session.debugger.run_on(answered)
        assert session.ended().status == 0
    assert [kinds(run.branch()) for run in session.runs()] == [
        "message exchange message exchange"
    ] * 3


def test_a_stream_that_nothing_can_hold_reaches_the_app_as_it_arrives(provider):
    provider.script = [unfinished := stream({"content": "Half"}, finish=None)]
    unfinished.hold = threading.Event()
    code = """
        with httpx.stream("POST", sys.argv[1] + "/chat/completions", json={}) as response:
            print(next(response.iter_lines()))
    """
    done = toolstep("debug", "--no-ui", "--", *script(code, provider.url))
    unfinished.hold.set()
    assert "Half" in done.stdout


def test_an_app_that_dies_while_held_loses_no_step_and_sends_nothing(provider):
    code = """
        import os, pathlib
        pathlib.Path("pid").write_text(str(os.getpid()))
        say("Hi")
    """
    with started("debug", "--", *script(code, provider.url)) as session:
        session.hold("request")
        psutil.Process(int(Path("pid").read_text(encoding="utf-8"))).kill()
        assert session.ended().status
        assert session.debugger.holds(session.id) == provider.seen == []
    assert session.runs()[0].branch().steps[-1].cause == "stopped"


def test_a_clients_retry_joins_its_hold_and_nothing_is_sent_twice(provider):
    port, request = (
        free_port(),
        {"model": "gpt-4o", "messages": [{"role": "user", "content": "Hi"}]},
    )
    url = f"http://127.0.0.1:{port}/v1/chat/completions"
    with started("proxy", "--pause", "--upstream", provider.url, "--port", port) as session:
        for point in ("request", "reply"):
            for _ in range(2):
                with pytest.raises(httpx2.ReadTimeout):
                    httpx2.post(url, json=request, timeout=httpx2.Timeout(60, read=0.3))
                wait_until(lambda: session.holds(1)[0].client_left)
            session.step(point)
        assert httpx2.post(url, json=request).json()["choices"][0]["message"]["content"] == "done"
    assert (len(provider.seen), len(session.runs())) == (1, 1)


def test_the_key_is_in_no_file_and_other_traffic_is_untouched(provider):
    provider.script = [reply("ok"), reply("ok"), error(401, f"Bad key {KEY}")]
    code = """
        httpx.post(sys.argv[1] + "/surveys/responses", json=dict(stars=5))
        httpx.get(sys.argv[1] + "/chat/completions")
        print(ask("Hi").text)
    """
    with started("debug", "--no-pause", "--", *script(code, provider.url)) as session:
        session.debugger.step(session.hold("reply", "refusal"))
        assert "Bad key ****" in session.ended().output
        assert not any(KEY.encode() in path.read_bytes() for path in home().iterdir())
    survey, listing, chat = (headers for _, headers, _ in provider.seen)
    assert survey["accept-encoding"] == listing["accept-encoding"] != chat["accept-encoding"]
    assert chat["authorization"] == f"Bearer {KEY}"
    assert "toolstep" not in str(chat)


def test_a_target_address_is_taken_only_with_the_launchs_token(provider):
    code = """
        import os, urllib.request as web
        origin, url = sys.argv[1][:-3], os.environ["TOOLSTEP_DEBUG_URL"] + "/chat/completions"
        headers = {"x-toolstep-origin": origin, "x-toolstep-token": "wrong"}
        web.urlopen(web.Request(url, b"{}", headers))
    """
    done = toolstep("debug", "--no-ui", "--", *script(code, provider.url))
    assert ("HTTP Error 403" in done.stderr, provider.seen) == (True, [])
