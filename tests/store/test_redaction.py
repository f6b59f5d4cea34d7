import pytest

from toolstep.core.delta import Delta
from toolstep.core.from_request import run_from
from toolstep.core.outcome import outcome_of
from toolstep.core.redact import MASK
from toolstep.core.setup import Setup
from toolstep.core.steps import Capture, Settings, ToolResult
from toolstep.core.wire import WIRES, MessageView, ToolCall, Usage
from toolstep.engine.edits import question
from toolstep.store.runs import Store

KEY = "sk-" + "9f3a" * 8


def stored(step):
    store = Store.in_memory()
    store.append(run := store.create(run_from([question("Hi")], Setup(), "user", 0)), step)
    return store.load(run.id).steps[run.cursor]


def events(wire, text):
    return list(wire.events(wire.response("m", MessageView("assistant", text), "stop", Usage())))


def outcome(wire, body):
    capture = Capture(url="", request=Delta.whole("{}"), status=200, response=body.decode())
    return outcome_of(capture, wire.read_reply(body), wire)


@pytest.mark.parametrize("wire", WIRES.values(), ids=WIRES)
@pytest.mark.parametrize(("lost", "kind"), [(0, "exchange"), (6, "failure")])
def test_a_stream_that_spells_a_secret_in_pieces_is_not_kept(wire, lost, kind):
    chunks = events(wire, f"Use {KEY} and then go on as you did before")
    step = stored(outcome(wire, b"".join(chunks[: len(chunks) - lost])))
    assert (step.kind, step.masked, step.capture.response) == (kind, True, MASK)


def test_a_stream_with_a_secret_in_one_chunk_keeps_the_rest():
    body = b"".join(events(WIRES["chat"], "SECRET"))
    step = stored(outcome(WIRES["chat"], body.replace(b"SECRET", KEY.encode())))
    assert step.capture.response == body.decode().replace("SECRET", MASK)


def test_a_result_that_holds_a_password_with_a_backslash_is_masked(monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", password := "Tr7\\kQ2#vL8$qR5@wZ")
    step = stored(ToolResult(call=ToolCall("c", "f", "{}"), content=f"{password} was refused"))
    assert step.content == f"{MASK} was refused"


def test_a_run_that_was_masked_when_it_was_created_can_be_continued():
    store, prompt = Store.in_memory(), f"Use {KEY}. " + "Answer in one sentence. " * 5
    run = store.create(run_from([question("Hi")], Setup(system=prompt), "proxy", 0))
    store.append(run, Settings(setup=Setup(system=f"{prompt}It is noon.")))
    assert store.load(run.id).branch().setup.system == f"{prompt}It is noon.".replace(KEY, MASK)
