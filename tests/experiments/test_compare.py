import threading
from dataclasses import replace

import pytest

from tests.provider import Response, begin, call, error, finished, reply
from tests.support import free_port, wait_until
from toolstep.core.branch import Branch
from toolstep.core.setup import Fault, Setup
from toolstep.core.steps import ToolResult
from toolstep.core.text import Text, ToolstepError
from toolstep.core.wire import ToolCall
from toolstep.engine.edits import question
from toolstep.engine.job import Kit
from toolstep.experiments.compare import (
    differing_settings,
    finish_columns,
    parting_of,
    redescribed,
    running_batch,
    saved_columns,
    start_columns,
)
from toolstep.store.runs import Store
from toolstep.toolbox.catalog import load_catalog

QUESTION = "What's the weather in Paris and Rome?"


def kits(*setups):
    tools = [load_catalog().tools["get_weather"]]
    return {Text(str(n), str(n)): Kit.offering(tools, setup) for n, setup in enumerate(setups)}


def test_setups_part_where_one_calls_and_the_other_answers():
    columns = start_columns(Store.at_home(), QUESTION, kits(Setup(), Setup(tool_choice="none")))
    branches = finish_columns(columns)
    parting = parting_of(branches)
    assert differing_settings([branch.setup for branch in branches]) == ["tool_choice"]
    assert (parting.iteration, [move.kind for move in parting.moves]) == (1, ["calls", "answer"])
    assert [len(move.calls) for move in parting.moves] == [2, 0]
    again = saved_columns(Store.at_home(), [column.reference for column in columns])
    assert [column.branch.messages for column in again] == [b.messages for b in branches]


def test_a_slow_column_does_not_hold_up_another(provider):
    provider.script = [Response(reply("late").body, hold=(hold := threading.Event()))]
    slow, quick = start_columns(Store.at_home(), QUESTION, kits(provider.setup(), Setup()))
    wait_until(lambda: quick.branch.answer)
    assert running_batch([slow]) and slow.branch.answer is None
    hold.set()
    assert finish_columns([slow])[0].answer == "late"


@pytest.mark.parametrize("reopened", [False, True])
def test_stop_ends_every_column_without_waiting_for_a_silent_provider(provider, reopened):
    provider.script = [Response("", hold=(hold := threading.Event()))] * 2
    columns = start_columns(Store.at_home(), QUESTION, kits(provider.setup(), provider.setup()))
    wait_until(lambda: len(provider.seen) == 2)
    if reopened:
        columns = saved_columns(Store.at_home(), [each.reference for each in columns])
    running_batch(columns).stop()
    assert [branch.steps[-1].cause for branch in finish_columns(columns)] == ["stopped"] * 2
    hold.set()


def test_what_happens_to_a_run_later_does_not_change_its_column():
    store = Store.at_home()
    columns = start_columns(store, QUESTION, kits(Setup(), Setup()))
    ended = finish_columns(columns)
    first = columns[0].runner
    first.back()
    assert finish_columns(saved_columns(store, [each.runner.run.id for each in columns])) == ended
    first.ask("And in Tokyo?", first.branch.setup)
    assert finish_columns(columns) == ended
    assert finish_columns(saved_columns(store, [each.reference for each in columns])) == ended


def test_nothing_starts_unless_every_column_can():
    with pytest.raises(ToolstepError, match="needs a key"):
        start_columns(Store.at_home(), QUESTION, kits(Setup(), Setup(provider="deepseek")))
    assert Store.at_home().summaries() == []


@pytest.mark.parametrize("count", [1, 5])
def test_a_comparison_takes_two_to_four(count):
    with pytest.raises(ToolstepError, match="two to four"):
        start_columns(Store.at_home(), QUESTION, kits(*[Setup()] * count))


def test_ids_reasoning_spacing_and_retries_are_no_parting(provider):
    provider.script = [
        reply(None, call("get_weather", '{"city":"Rome"}', "a"), reasoning_content="Hm."),
        reply("Warm."),
        error(503, "busy"),
        reply(None, call("get_weather", '{ "city": "Rome" }', "b")),
        reply("Warm."),
    ]
    setup = provider.setup(provider_retries=1)
    assert parting_of([finished(setup), finished(setup)]) is None


def test_a_refusal_is_where_the_lossy_client_parts():
    branches = [finished(Setup(thinking=True, client=name)) for name in ("exact", "chatdeepseek")]
    parting = parting_of(branches)
    assert (parting.iteration, parting.moves[1].text) == (2, "HTTP 400")


def test_two_branches_of_one_run_compare():
    runner, kit = begin()
    first = runner.finish(kit).tip
    runner.add([question("Weather in Tokyo?")], kit.setup, parent=runner.branch.steps[0].id)
    second = runner.finish(kit).tip
    run = runner.run.id
    columns = saved_columns(runner.store, [f"{run}.{first}", f"{run}.{second}"])
    assert parting_of([column.branch for column in columns]).iteration == 0
    with pytest.raises(ToolstepError, match="no step"):
        saved_columns(runner.store, [run, f"{run}.nope"])


def test_a_new_description_leaves_the_original_tool_alone():
    (kit,) = kits(Setup()).values()
    vague = redescribed(kit.setup, {"get_weather": "Does a thing."})
    assert vague.tools[0].description == "Does a thing."
    assert "weather" in kit.setup.tools[0].description
    assert differing_settings([kit.setup, vague.changed(pace=1)]) == ["tools"]


def test_parallel_calls_count_once_and_pauses_not_at_all():
    result = ToolResult(call=ToolCall("c", "f", ""), content="")
    spans = [(10, 3), (11, 1), (12, 2), (100, 1)]
    assert Branch([replace(result, started=s, seconds=d) for s, d in spans]).seconds == 5


def test_a_tool_that_fails_parts_in_the_iteration_that_called_it():
    failing = Setup().changed(faults=(Fault("tool_raises", 2),), errors_to_model=False)
    parting = parting_of([finished(Setup()), finished(failing)])
    assert (parting.iteration, [move.kind for move in parting.moves]) == (1, ["result", "failure"])


def test_failures_with_different_causes_are_a_parting(provider):
    provider.script = [Response("not JSON")]
    nowhere = Setup(provider="custom", base_url=f"http://127.0.0.1:{free_port()}")
    setups = (each.changed(provider_retries=0) for each in (provider.setup(), nowhere))
    parting = parting_of(list(map(finished, setups)))
    assert [move.cause for move in parting.moves] == ["broken_reply", "no_connection"]
