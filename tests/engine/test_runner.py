import socket
import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from tests.provider import begin, call, reply, stream
from tests.support import ROOT, TOOLSTEP, wait_until
from toolstep.core.json import dumps, loads
from toolstep.core.setup import Setup
from toolstep.core.text import ToolstepError
from toolstep.core.wire import CHAT
from toolstep.engine import edits
from toolstep.engine.actions import CallModel, RunTools, last_failure
from toolstep.engine.advice import explain_refusal
from toolstep.engine.runner import Runner
from toolstep.store.runs import Store
from toolstep.toolbox.execute import Outcome

SLOW = '''
import time

def slow() -> str:
    """Take a long time."""
    with open("calls", "a") as calls:
        calls.write("x")
    time.sleep(60)
    return "late"

def quick() -> str:
    """Answer at once."""
    return "early"
'''


def test_many_clicks_on_one_step_make_one_call(provider):
    provider.script = [reply(None, call("get_weather", '{"city": "Rome"}'))]
    runner, kit = begin(provider.setup())
    at, run_id = runner.run.cursor, runner.run.id
    with ThreadPoolExecutor(8) as tabs:
        list(tabs.map(lambda _: Runner.open(Store.at_home(), run_id).start(kit, at=at), range(32)))
    runner.wait()
    assert (len(provider.seen), len(runner.branch.pending)) == (1, 1)


def test_stop_does_not_wait_for_a_silent_stream(provider):
    provider.script = [
        replace(stream({"content": "so far"}, finish=None), hold=(hold := threading.Event()))
    ]
    runner, kit = begin(provider.setup(stream=True))
    runner.start(kit, to_the_end=True)
    wait_until(
        lambda: runner.job.reader and CHAT.message(runner.job.reader.so_far()).text == "so far"
    )
    runner.stop()
    assert (runner.job, last_failure(runner.branch).cause) == (None, "stopped")
    hold.set()
    assert runner.finish(kit).answer == "done"
    assert len(runner.run.leaves()) == 1


def test_a_killed_process_loses_no_finished_step_and_repeats_no_call(
    provider, tmp_path, monkeypatch
):
    (tmp_path / "slow.py").write_text(SLOW, encoding="utf-8")
    provider.script = [reply(None, call("slow", "{}", "a"), call("quick", "{}", "b"))]
    monkeypatch.setenv("DEEPSEEK_API_KEY", "k")
    monkeypatch.setenv("DEEPSEEK_BASE_URL", provider.url)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    store = Store.at_home()
    with subprocess.Popen([*TOOLSTEP, "run", "go", "--tools-file", "slow.py"]) as process:
        wait_until(lambda: store.summaries("early") and (tmp_path / "calls").exists())
        runner = Runner.open(store, store.summaries()[0].id)
        with pytest.raises(ToolstepError, match="Another process"):
            store.claim(runner.run, ["a"])
        process.kill()
    branch = Runner.open(store, runner.run.id).branch
    assert branch.messages[-1]["content"] == "early"
    assert (last_failure(branch).cause, last_failure(branch).call.name) == ("interrupted", "slow")
    assert Runner.open(store, runner.run.id).branch.tip == branch.tip
    assert (tmp_path / "calls").read_text(encoding="utf-8") == "x"


def test_a_full_disk_is_reported_and_destroys_nothing(provider):
    provider.script = [reply("long " * 100_000)]
    runner, kit = begin(provider.setup())
    with runner.store.database.reading() as db:
        db.execute("PRAGMA max_page_count = 30")
    with pytest.raises(ToolstepError, match="disk is full"):
        runner.finish(kit)
    assert runner.store.load(runner.run.id) == runner.run
    assert sqlite3.connect(runner.store.database.path).execute(
        "PRAGMA integrity_check"
    ).fetchone() == ("ok",)
    assert runner.finish(kit).answer == "done"


def test_an_edit_forks_and_the_old_branch_stays():
    runner, kit = begin()
    old = runner.finish(kit)
    result = old.message_steps[2]
    runner.add([edits.rewritten(result, "Paris: snow")], kit.setup, result.parent)
    assert "snow" in runner.finish(kit).answer
    saved = runner.store.load(runner.run.id)
    assert [saved.branch(leaf.id).answer for leaf in saved.leaves()] == [
        old.answer,
        runner.branch.answer,
    ]


def test_a_call_can_be_edited_or_denied():
    runner, kit = begin()
    paris, rome = runner.step(kit).pending
    runner.step(kit, RunTools((replace(paris, arguments='{"city": "Tokyo"}'),)))
    runner.add([edits.denied(rome)], kit.setup)
    edited, denied = runner.finish(kit).message_steps[2:4]
    assert (edited.edited, edited.content[:5], denied.outcome) == (True, "Tokyo", "denied")


def test_the_user_can_play_the_model():
    runner, kit = begin(Setup(thinking=True))
    runner.add([edits.reply("", [("get_weather", '{"city": "London"}')], "")], kit.setup)
    assert "London" in runner.finish(kit).answer


def test_a_raw_request_is_sent_as_it_was_edited():
    runner, kit = begin()
    request = loads(runner.run.request_of(runner.finish(kit).tip))
    runner.back()
    request["messages"][2]["tool_call_id"] = "spoilt"
    body = dumps(request, indent=1)
    failure = last_failure(runner.step(kit, CallModel(body)))
    assert (failure.edited, runner.run.request_of(failure.id)) == (True, body)
    assert explain_refusal(runner.run, failure)[0].pointer.startswith("/messages/")


@pytest.mark.parametrize("failing", ["a", "b"])
def test_a_bug_on_any_thread_is_reported_and_no_call_runs_twice(provider, monkeypatch, failing):
    ran, together = [], threading.Barrier(2, timeout=60)

    def execute(tool, tool_call, *_):
        ran.append(tool_call.id)
        together.wait()
        if tool_call.id == failing:
            raise KeyError("oops")
        return Outcome("fine", ok=True)

    monkeypatch.setattr("toolstep.engine.perform.execute", execute)
    provider.script = [reply(None, call("get_weather", "{}", "a"), call("get_weather", "{}", "b"))]
    runner, kit = begin(provider.setup())
    runner.start(kit, to_the_end=True)
    runner.wait()
    assert "KeyError('oops'), test_runner.py" in runner.error.text.en
    assert sorted(ran) == ["a", "b"]
    assert (last_failure(runner.branch).cause, last_failure(runner.branch).call.id) == (
        "stopped",
        failing,
    )
    with runner.store.database.reading() as db:
        assert db.execute("SELECT * FROM claims").fetchall() == []


def test_a_reply_is_saved_under_its_question_though_another_process_moves_the_cursor(provider):
    provider.script = [replace(stream({"content": "late"}), hold=(hold := threading.Event()))]
    runner, kit = begin(provider.setup(stream=True))
    asked = runner.run.cursor
    runner.start(kit)
    wait_until(lambda: provider.seen)
    runner.store.append(runner.store.load(runner.run.id), edits.question("Something else"))
    Runner.open(runner.store, runner.run.id)
    hold.set()
    runner.wait()
    assert (runner.branch.answer, runner.branch.steps[-1].parent) == ("late", asked)


@pytest.mark.parametrize("reused", [False, True])
def test_stop_closes_the_connection_to_a_silent_endpoint(reused):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/v1"
        runner, kit = begin(Setup(provider="custom", base_url=url))
        runner.start(kit, to_the_end=True)
        with server.accept()[0] as connection:
            connection.settimeout(20)

            def read_request():
                while not connection.recv(65536).endswith(b"}"):
                    pass

            read_request()
            if reused:
                connection.sendall(b"HTTP/1.1 503 Busy\r\ncontent-length: 0\r\n\r\n")
                read_request()
            runner.stop()
            assert connection.recv(1) == b""
