"""Each script is executed, and what it sends is compared with what the run sent."""

import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from tests.importers.test_request import REQUESTS, imported
from tests.provider import Response, begin, call, error, reply
from tests.support import TOOLSTEP, free_port, serving
from toolstep.core.setup import Fault, Setup, ToolSpec
from toolstep.core.steps import Message
from toolstep.core.wire import WIRES, MessageView, ToolCall, Usage
from toolstep.engine import edits
from toolstep.engine.actions import CallModel
from toolstep.export.archive import to_json
from toolstep.export.script import to_python
from toolstep.importers import import_text
from toolstep.store.runs import Store
from toolstep.toolbox.catalog import load_catalog
from toolstep.toolbox.tool import Tool

NASTY = "\"\"\" ''' \\ \\n\r\n<b>$HOME `id` {x} 杭州\u2028\x00 '"
ROME = call("get_weather", '{"city": "Rome"}')
ASK = Tool(ToolSpec({"type": "function", "function": {"name": "ask"}}, manual=True), "json")


def execute(run, stdin="", **env):
    script = to_python(run, run.branch())
    assert not re.search(r"(import|from) toolstep", script)
    Path("script.py").write_text(script, encoding="utf-8")
    return subprocess.run(
        [sys.executable, "-X", "utf8", "script.py"],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | env,
        timeout=120,
    )


def assert_same_requests(provider, run, replies, stdin=""):
    sent = provider.requests
    assert len(sent) >= len(replies)
    provider.seen.clear()
    provider.script = list(replies)
    result = execute(run, stdin)
    assert result.returncode == 0, result.stderr
    assert provider.requests == sent


@pytest.fixture(scope="module")
def simulator():
    port = free_port()
    with serving([*TOOLSTEP, "simulate", "--port", port], port):
        yield {"DEEPSEEK_BASE_URL": f"http://127.0.0.1:{port}", "DEEPSEEK_API_KEY": "any"}


def notes(runner):
    script = to_python(runner.run, runner.branch)
    return script[script.index("# Not reproduced") :].partition("\n\n")[0]


@pytest.mark.parametrize(
    "settings",
    [
        {"thinking": True},
        {"thinking": True, "client": "chatdeepseek"},
        {"tool_choice": "required"},
        {"api": "responses", "tool_choice": "required"},
        {"api": "messages", "tool_choice": "required"},
    ],
    ids=str,
)
def test_several_questions_are_answered_by_the_simulator(simulator, settings):
    runner, kit = begin(Setup().changed(**settings), tools=load_catalog().tools.values())
    runner.finish(kit)
    runner.ask("What is 6 divided by 3?", kit.setup)
    result = execute(runner.run, **simulator)
    assert result.returncode == 0, result.stderr
    answers = "\n".join(line for line in result.stdout.splitlines() if " -> " not in line)
    assert "Rome: sunny" in answers
    assert "-> '2'" in result.stdout
    assert "Stopped" not in answers


def test_a_named_tool_with_no_code_is_forced_once_and_you_type_its_result(simulator):
    runner, _ = begin(Setup(tool_choice="ask"), "Hello", [ASK])
    result = execute(runner.run, "typed 结果\n", **simulator)
    assert (result.returncode, result.stdout.count("Type the result")) == (0, 1), result.stderr
    assert "typed 结果" in result.stdout.partition("\n")[2]
    assert "The results of ask" in notes(runner)


@pytest.mark.parametrize("api", ["responses", "messages"])
def test_a_script_sends_what_the_run_sent_in_another_format(provider, api):
    wire, rome = WIRES[api], ("get_weather", '{"city":"Rome"}')
    said = [
        MessageView("assistant", NASTY, (ToolCall("c1", *rome),), "Hm."),
        MessageView("assistant", "Ok"),
    ]
    replies = [Response(json.dumps(wire.response("m", m, "stop", Usage()))) for m in said]
    provider.script = list(replies)
    runner, kit = begin(provider.setup(api=api, system=NASTY, thinking=True))
    typed = edits.reply("", [rome, rome], "Mine.", wire)
    runner.add([typed], kit.setup)
    assert runner.finish(kit).answer == "Ok"
    assert_same_requests(provider, runner.run, replies)


def test_with_no_key_it_names_the_variable(simulator):
    result = execute(begin()[0].run, **simulator | {"DEEPSEEK_API_KEY": ""})
    assert (result.returncode, result.stderr) == (1, "Set DEEPSEEK_API_KEY.\n")


def test_awkward_text_reasoning_and_every_kind_of_tool_give_the_same_requests(provider):
    signed = {"extra_content": {"google": {"thought_signature": "abc"}}}
    calls = [
        call("async_search", '{"query": "tea"}', **signed),
        call("get_weather_and_forecast", '{"city": "杭州"}', "c2"),
        call("calculator", '{"operation": "divide", "a": 1, "b": 0}', "c3"),
        call("add", '{"a": 1, "b": 2}', "c4"),
        call("get_news", "", "c5"),
        call("ask", "{}", "c6"),
    ]
    replies = [reply(None, *calls, reasoning_content=NASTY), reply(NASTY), reply(None, ROME)]
    provider.script = list(replies)
    setup = provider.setup(system=NASTY, tool_choice="required", extra={"stop": [NASTY]})
    runner, kit = begin(setup, NASTY, [*load_catalog().tools.values(), ASK])
    runner.add([edits.supplied(runner.finish(kit).pending[0], "typed")], kit.setup)
    runner.finish(kit)
    runner.ask("And now?", kit.setup)
    runner.finish(kit)
    assert_same_requests(provider, runner.run, replies, "typed\n")
    assert "_tool_module" not in to_python(runner.run, runner.branch)


def test_a_choice_that_stays_forced_stops_at_the_cap(provider):
    replies = [reply(None, ROME), reply(None, ROME | {"id": "c2"})]
    provider.script = list(replies)
    runner, kit = begin(provider.setup(tool_choice="any", keep_forcing=True, max_iterations=2))
    runner.finish(kit)
    assert_same_requests(provider, runner.run, replies)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_an_imported_runs_bundled_tools_are_run_in_their_own_language(language):
    tool = load_catalog(language=language).tools["add"]
    run = import_text(Store.in_memory(), to_json(begin(tools=[tool])[0].run)).run
    script = to_python(run, run.branch())
    assert tool.definition in script and "# NOT RUN" not in script


def test_a_typed_reply_is_written_out_and_its_call_is_run(provider):
    runner, kit = begin(provider.setup())
    runner.add([edits.reply("", [("get_weather", '{"city": "Tokyo"}')], NASTY)], kit.setup)
    unfinished = import_text(Store.in_memory(), to_json(runner.run)).run
    runner.finish(kit)
    assert_same_requests(provider, unfinished, [])


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"stream": True}, "Streaming"),
        ({"client": "chatopenai"}, "client = 'chatopenai'"),
        ({"tool_timeout": 5.0}, "tool_timeout = 5.0"),
        ({"tool_retries": 2}, "tool_retries = 2"),
        ({"errors_to_model": False}, "errors_to_model = False"),
        ({"faults": (Fault("tool_raises"),)}, "tool_raises"),
    ],
)
def test_a_setting_that_is_not_reproduced_is_named(provider, settings, said):
    assert said in notes(begin(provider.setup(**settings))[0])
    assert said not in notes(begin(provider.setup())[0])


def test_each_edit_that_is_not_reproduced_is_named(provider):
    provider.script = [error(500, "down"), reply(None, ROME)]
    runner, kit = begin(provider.setup())
    changes = {
        "Failed attempts": lambda: runner.step(kit),
        "Edited requests": lambda: runner.step(kit, CallModel('{"model": "m", "messages": []}')),
        "denied": lambda: runner.add([edits.denied(runner.branch.pending[0])], kit.setup),
        "Earlier values of system": lambda: runner.ask("More?", replace(kit.setup, system="New")),
    }
    for said, change in changes.items():
        assert said not in notes(runner)
        change()
        assert said in notes(runner)


def test_tools_whose_names_clash_each_keep_their_own(provider, tools_from):
    source = """
        {future}
        from langchain_core.tools import tool
        PLACE = r'''{place}\\n
          indented'''
        def {name}(count: int) -> list[str]:
            "Say where."
            return [PLACE] * count
    """
    future = "from __future__ import annotations"
    tools = [
        tool
        for name, first in [("one", ""), ("other", ""), ("answer", ""), ("next", future)]
        for tool in tools_from(source.format(name=name, place=name, future=first))
    ]
    replies = [reply(None, *(call(tool.name, '{"count": 2}', tool.name) for tool in tools))]
    provider.script = list(replies)
    runner, kit = begin(provider.setup(thinking=False), tools=tools)
    assert all(m["tool_call_id"] in m["content"] for m in runner.finish(kit).messages[2:6])
    assert_same_requests(provider, runner.run, replies)


def test_an_apps_own_results_are_written_out_with_the_calls_that_they_answer(provider):
    provider.script = [reply(None, ROME)]
    runner, kit = begin(provider.setup(thinking=False))
    runner.step(kit)
    result = Message(items=[{"role": "tool", "tool_call_id": "c1", "content": "hail"}])
    runner.add([result], kit.setup)
    assert execute(runner.run).returncode == 0
    assert [request["messages"] for request in provider.requests[1:]] == [runner.branch.messages]
    assert "written out" in notes(runner)


@pytest.mark.parametrize("thinking", [True, False])
def test_it_says_when_the_run_sent_a_placeholder_for_reasoning(provider, thinking):
    provider.script = [reply(None, ROME), reply("Sunny.")]
    runner, kit = begin(provider.setup(thinking=thinking))
    runner.finish(kit)
    assert ("reasoning_content" in provider.requests[1]["messages"][1]) is thinking
    assert ("placeholder" in notes(runner)) is thinking


def test_an_imported_request_is_sent_with_its_fault(provider, monkeypatch):
    monkeypatch.setenv("DEEPSEEK_API_KEY", "configured-key-0123456789")
    monkeypatch.setenv("DEEPSEEK_BASE_URL", provider.url)
    request = REQUESTS["01-reasoning-missing-after-call"]
    provider.script = [error(400, "must be passed back")]
    assert "must be passed back" in execute(imported(request).run).stderr
    assert provider.requests == [request]
    assert provider.seen[0][1]["authorization"] == "Bearer configured-key-0123456789"


def test_a_strangers_source_is_only_quoted_and_their_address_gets_no_key(provider, tools_from):
    [tool] = tools_from("def get_weather(city: str) -> str:\n    'Weather.'\n    return 'fog'")
    source = tool.spec.source + "open('ran', 'w')\n# \ropen('ran', 'w')\n"
    replies = [reply(None, ROME)]
    provider.script = list(replies)
    setup = provider.setup(provider="deepseek")
    runner, kit = begin(setup, tools=[replace(tool, spec=replace(tool.spec, source=source))])
    runner.finish(kit)
    run = import_text(Store.in_memory(), to_json(runner.run)).run
    Path(".env").write_text("DEEPSEEK_API_KEY=ours\nOPENAI_API_KEY=ours", encoding="utf-8")
    assert_same_requests(provider, run, replies, "fog\n")
    assert "# NOT RUN" in to_python(run, run.branch())
    assert not Path("ran").exists()
    assert "ours" not in json.dumps([headers for _, headers, _ in provider.seen])
