import json
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from tests.provider import call, error, reply, stream
from tests.proxy.running import called, captured, listening, proxy_to, said, system, user
from toolstep.clients.request import exact_request
from toolstep.core.config import home
from toolstep.core.profiles import DEEPSEEK
from toolstep.core.steps import Exchange
from toolstep.core.wire import CHAT
from toolstep.engine.actions import WaitForResult, next_action
from toolstep.engine.edits import question, supplied
from toolstep.engine.job import Kit
from toolstep.engine.runner import Runner
from toolstep.proxy.caller import Caller
from toolstep.proxy.capture_worker import CaptureWorker
from toolstep.proxy.captures import Captures
from toolstep.proxy.flow import Flow
from toolstep.proxy.memory import Memory
from toolstep.proxy.parsing import ParsedRequest
from toolstep.store.runs import Store

CALLING = reply(None, call("weather", '{"city": "Paris"}'), reasoning_content="real")


def kinds(run):
    return " ".join(step.kind for step in run.branch().steps)


def flow(text):
    body = json.dumps({"model": "deepseek-flash", "messages": [user(text)]}).encode()
    one = Flow("POST", "", "/chat/completions", Caller(()), status=200)
    one.capture(ParsedRequest(body, CHAT), DEEPSEEK)
    one.response.feed(reply("ok").body.encode())
    return one


def test_a_conversation_is_one_run_across_a_restart_with_both_requests(provider):
    provider.script = [CALLING]
    with proxy_to(provider.url) as app:
        app.chat(system("Be brief."), user("Paris?"))
    with proxy_to(provider.url) as app:
        sent = app.chat(system("Be brief."), user("Paris?"), *called()).request.content
    (run,) = captured()
    assert (run.origin, run.title) == ("proxy", "Paris?")
    assert kinds(run) == "settings message exchange message exchange"
    last = run.branch().steps[-1]
    forwarded = run.request_of(last.id)
    assert forwarded.encode() == provider.seen[1][2]
    assert run.original_of(last.id).encode() == sent
    assert "/messages/2" in last.capture.notes[0].zh
    assert exact_request(run.branch(last.parent)) == json.loads(forwarded)


def test_retries_new_prompts_trimming_and_new_ids_stay_in_the_run(provider):
    provider.script = [error(503, "busy"), CALLING, error(503, "busy")]
    with proxy_to(provider.url) as app:
        for _ in range(2):
            app.chat(user("Hi"), said("Hello."), user("Paris?"))
        for _ in range(2):
            app.chat(user("Hi"), said("Hello."), user("Paris?"), *called(id="renamed"))
        app.chat(system("New."), user("Paris?"), *called(id="renamed"), said("done"), user("Bye"))
    (run,) = captured()
    assert kinds(run) == (
        "settings message message message failure exchange message failure exchange "
        "settings message exchange"
    )
    assert run.branch().messages[5]["tool_call_id"] == "c1"


def test_a_capture_can_be_stepped_and_forked():
    with proxy_to("simulator") as app:
        app.chat(user("What is the weather in Paris?"))
    runner = Runner.open(Store.at_home(), captured()[0].id)
    setup, waiting = runner.branch.setup, next_action(runner.branch)
    assert isinstance(waiting, WaitForResult)
    fork = runner.run.cursor
    for result in ("hail", "fog"):
        runner.store.move(runner.run, fork)
        runner.add([supplied(waiting.call, result)], setup)
        assert result in runner.finish(Kit(setup)).answer
    assert len(runner.run.leaves()) == 2


@pytest.mark.parametrize("identical", [False, True])
def test_a_hundred_conversations_at_once_with_one_call_id_are_kept_apart(identical):
    async def respond(request):
        first, *rest = (await request.json())["messages"]
        if rest:
            return Response(reply(rest[0]["reasoning_content"]).body)
        return Response(CALLING.body.replace("real", first["content"]))

    together = threading.Barrier(100)

    def converse(n):
        asked = user("Paris?" if identical else f"Paris, number {n}?")
        app.chat(asked)
        together.wait(60)
        answer = app.chat(asked, *called(result=str(n))).json()
        assert answer["choices"][0]["message"]["content"] == asked["content"]

    provider = Starlette(routes=[Route("/chat/completions", respond, methods=["POST"])])
    with listening(provider) as url, proxy_to(url) as app, ThreadPoolExecutor(100) as pool:
        list(pool.map(converse, range(100)))
    runs = captured()
    assert [kinds(run) for run in runs] == ["settings message exchange message exchange"] * 100
    assert {run.branch().messages[2]["content"] for run in runs} == set(map(str, range(100)))
    assert all(run.branch().answer == run.title for run in runs)


def test_credentials_reach_no_file_and_no_log(provider):
    keys = ["first/key+0123", "second-key-456", "third-key-789"]
    echo = " ".join(keys)
    provider.script = [
        error(401, f"Bad keys: {echo} first%2Fkey%2B0123", **{"x-request-id": echo}),
        stream({"reasoning_content": "second-"}, {"reasoning_content": "key-456"}),
    ]
    headers = {"authorization": f"Bearer {keys[0]}", "api-key": keys[1]}
    request = {"model": "deepseek-flash", "messages": [user(f"My keys: {echo}")]}
    with proxy_to(provider.url) as app:
        for _ in range(2):
            app.post("/chat/completions", params={"key": keys[2]}, json=request, headers=headers)
    written = b"".join(map(type(home()).read_bytes, home().iterdir())) + str(app.log).encode()
    assert b"Bad keys" in written
    assert isinstance(captured()[0].branch().steps[-1], Exchange)
    assert not [
        piece for piece in (b"+0123", b"2B0123", b"key-456", b"key-789") if piece in written
    ]


def test_a_key_that_a_cut_stream_repeats_in_pieces_is_not_saved(provider):
    provider.script = [stream({"content": "sk-alice"}, {"content": "-0123"}, finish=None)]
    with proxy_to(provider.url) as app:
        app.chat(user("Hi"))
    assert "sk-alice" not in captured()[0].branch().steps[-1].capture.response


def test_a_key_in_the_body_is_a_credential_too(provider):
    request = {"model": "deepseek-flash", "messages": [user("Hi")], "api_key": "body-secret-42"}
    with proxy_to(provider.url) as app:
        app.post("/chat/completions", json=request)
    assert provider.requests == [request]
    assert captured()[0].branch().setup.extra == {"api_key": "****"}
    assert not any(b"body-secret" in path.read_bytes() for path in home().iterdir())


def test_an_unusable_data_folder_fails_no_request_and_no_repair(provider):
    home().write_bytes(b"a file, not a folder")
    provider.script = [CALLING]
    with proxy_to(provider.url) as app:
        app.chat(user("Paris?"))
        assert app.chat(user("Paris?"), *called()).status_code == 200
    assert provider.requests[1]["messages"][1]["reasoning_content"] == "real"
    assert "Cannot use" in app.log[-1]
    assert app.log[-1].endswith("Not captured.")


def test_locked_files_hold_up_no_request_and_the_backlog_is_saved_at_exit(provider):
    provider.script = [CALLING]
    Store.at_home()
    with (
        proxy_to(provider.url) as app,
        closing(sqlite3.connect(home() / "runs.db")) as runs,
        closing(sqlite3.connect(home() / "proxy-reasoning.db")) as reasoning,
    ):
        runs.execute("BEGIN IMMEDIATE")
        reasoning.execute("BEGIN IMMEDIATE")
        app.chat(user("Paris?"))
        app.chat(user("Paris?"), *called())
        assert runs.execute("SELECT count(*) FROM runs").fetchone() == (0,)
    assert provider.requests[1]["messages"][1]["reasoning_content"] == "real"
    assert kinds(captured()[0]) == "settings message exchange message exchange"


def test_a_full_backlog_drops_captures_and_says_so():
    log, store = [], Store.at_home()
    worker = CaptureWorker(lambda line: log.append(line.en), backlog_bytes=1)
    with store.database.writing():
        for text in ("kept", "dropped"):
            worker.submit(flow(text))
    worker.close()
    assert [run.title for run in captured()] == ["kept"]
    assert "Not captured" in log[0]


def test_a_fault_in_saving_costs_one_capture_and_the_log_says_so():
    log, broken = [], flow("lost")
    broken.profile = None
    worker = CaptureWorker(lambda line: log.append(line.en))
    for one in (broken, flow("kept")):
        worker.submit(one)
    worker.close()
    assert [run.title for run in captured()] == ["kept"]
    assert "Not captured" in log[0]


def test_a_reply_that_the_app_rewords_goes_on_as_a_branch_of_the_same_run(provider):
    provider.script = [reply("<think>Hm.</think>Hello.")]
    with proxy_to(provider.url) as app:
        app.chat(user("Hi"))
        sent = app.chat(user("Hi"), said("Hello."), user("Bye")).request.content
    (run,) = captured()
    assert run.branch().messages == [user("Hi"), said("Hello."), user("Bye"), said("done")]
    assert (len(run.leaves()), run.original_of(run.cursor).encode()) == (2, sent)


def test_another_history_with_the_same_ending_is_another_run(provider):
    with proxy_to(provider.url) as app:
        app.chat(user("I am Ann."), said("Hello."), user("Thanks"))
        app.chat(user("I am Bob."), said("Hello."), user("Thanks"), said("done"), user("Bye"))
    assert [run.title for run in captured()] == ["I am Ann.", "I am Bob."]


def capturing(log):
    captures = Captures(Store.at_home(), Memory(home() / "index.db", pytest.fail), log, 20_000)

    def capture(text):
        one = flow(text)
        return captures.save(one, one.step())

    return capture


def test_a_live_run_is_never_pruned_and_the_log_names_those_that_are():
    log, store = [], Store.at_home()
    capture = capturing(log.append)
    idle, huge_and_idle = capture("idle"), capture("huge " * 9000)
    with store.database.writing() as db:
        db.execute("UPDATE runs SET updated = updated - 7200")
    live = [capture("live " * 9000) for _ in range(3)]
    assert [run.id for run in captured()] == [run.id for run in (idle, *live)]
    (note,) = log
    assert "deleted 1 of the captures" in note.en
    assert huge_and_idle.id in note.en
    assert huge_and_idle.id in note.zh


def test_pruning_keeps_to_the_limit_and_spares_what_the_user_touched(monkeypatch):
    monkeypatch.setattr("toolstep.proxy.captures.LIVE_SECONDS", 0)
    store, capture = Store.at_home(), capturing(lambda _: None)
    store.rename(capture("first").id, "renamed")
    store.append(capture("continued"), question("More?"))
    store.create(replace(capture("copied"), id="own", title="own", origin="user"))
    for n in range(60):
        capture(str(n))
    titles = [run.title for run in captured()]
    assert titles[:3] == ["renamed", "continued", "own"]
    assert titles[-1] == "59"
    with store.database.reading() as db:
        assert db.execute("SELECT sum(size) FROM runs WHERE NOT kept").fetchone()[0] <= 20_000
