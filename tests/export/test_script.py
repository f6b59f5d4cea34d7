"""Each script is executed, and what it sends is compared with what the run sent."""

import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from tests.export.test_importing import REQUESTS, imported
from tests.provider import begin, call, error, reply, stream
from tests.support import TOOLSTEP, free_port, serving
from toolstep.core.setup import Fault, Setup, ToolSpec
from toolstep.core.steps import Message
from toolstep.core.wire import ToolCall
from toolstep.engine import edits
from toolstep.engine.actions import CallModel, RunTools
from toolstep.export.archive import to_json
from toolstep.export.importing import import_text
from toolstep.export.script import to_python
from toolstep.store.runs import Store
from toolstep.toolbox.catalog import load_catalog
from toolstep.toolbox.tool import Tool

NASTY = "\"\"\" ''' \\ \\n\r\n<b>$HOME `id` {x} 杭州\u2028\x00 '"
ROME = call("get_weather", '{"city": "Rome"}')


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


def assert_same_requests(provider, run, replies):
    sent = provider.requests
    assert len(sent) >= len(replies)
    provider.seen.clear()
    provider.script = list(replies)
    result = execute(run)
    assert result.returncode == 0, result.stderr
    assert provider.requests == sent


def test_streamed_turns_with_awkward_text_and_changing_settings(provider):
    signed = {"extra_content": {"google": {"thought_signature": "abc"}}}
    replies = [
        reply(None, ROME, call("calculator", '{"operation":"divide","a":1,"b":0}', "c2")),
        reply(NASTY),
        stream(
            {"role": "assistant", "content": None, "reasoning_content": ""},
            {"role": "assistant", "reasoning_content": NASTY},
            {"tool_calls": [call("async_search", '{"que', index=0, **signed)]},
            {"tool_calls": [{"index": 0, "function": {"arguments": 'ry": "tea"}'}}]},
            {"tool_calls": [call("get_weather_and_forecast", '{"city":"杭州"}', "c2", index=1)]},
            finish="tool_calls",
        ),
        stream({"content": "do"}, {"content": "ne"}),
    ]
    provider.script = list(replies)
    setup = provider.setup(system=NASTY, tool_choice="required", extra={"temperature": 0.5})
    runner, kit = begin(setup, NASTY, load_catalog().tools.values())
    runner.finish(kit)
    later = replace(kit.setup, thinking=True, stream=True, tool_choice="auto", system="")
    runner.ask("And now?", later)
    runner.finish(replace(kit, setup=later))
    assert provider.requests[-1]["messages"][-3]["reasoning_content"] == NASTY
    assert_same_requests(provider, runner.run, replies)


def test_what_the_user_and_the_faults_did_is_done_again(provider):
    typed = Tool(ToolSpec({"type": "function", "function": {"name": "ask"}}, manual=True), "json")
    calls = [ROME | {"id": id} for id in "abc"] + [call("ask", "", "d")]
    replies = [reply(None, ROME), reply(None, *calls), reply("edited"), reply("last")]
    provider.script = list(replies)
    tools = [load_catalog().tools["get_weather"], typed]
    runner, kit = begin(provider.setup(faults=(Fault("unknown_tool"),)), tools=tools)
    for _ in range(4):
        runner.step(kit)
    kit = replace(kit, setup=replace(kit.setup, model="deepseek-v4-pro", faults=()))
    runner.step(kit, RunTools((ToolCall("b", "get_weather", '{"city": "Paris"}'),)))
    denied, manual = runner.branch.pending
    runner.add([edits.denied(denied), edits.supplied(manual, NASTY)], kit.setup)
    runner.step(kit, CallModel('{"model": "raw", "messages": []}'))
    runner.ask("Again?", kit.setup)
    runner.add([edits.reply("", [("get_weather", '{"city": "Tokyo"}')], "mine")], kit.setup)
    assert runner.finish(kit).answer == "last"
    assert_same_requests(provider, runner.run, replies)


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
        for name, first in [("one", ""), ("other", ""), ("merge", ""), ("next", future)]
        for tool in tools_from(source.format(name=name, place=name, future=first))
    ]
    replies = [reply(None, *(call(tool.name, '{"count": 2}', tool.name) for tool in tools))]
    provider.script = list(replies)
    runner, kit = begin(provider.setup(), tools=tools)
    assert all(m["tool_call_id"] in m["content"] for m in runner.finish(kit).messages[2:6])
    assert_same_requests(provider, runner.run, replies)


def test_an_apps_results_follow_their_calls_to_new_ids_and_other_calls_are_asked_for(provider):
    provider.script = [reply(None, ROME)]
    spec = replace(load_catalog().tools["get_weather"].spec, source="", manual=True)
    runner, kit = begin(provider.setup(), tools=[Tool(spec, "json")])
    runner.step(kit)
    result = Message(message={"role": "tool", "tool_call_id": "c1", "content": "hail"})
    runner.add([result], kit.setup)
    provider.script = [reply(None, call("get_weather", "{}", "x"), ROME | {"id": "y"})]
    assert execute(runner.run, stdin="typed\n").returncode == 0
    results = provider.requests[-1]["messages"][-2:]
    assert [(m["tool_call_id"], m["content"]) for m in results] == [("x", "typed"), ("y", "hail")]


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
    assert_same_requests(provider, run, replies)
    assert "# NOT RUN" in to_python(run, run.branch())
    assert not Path("ran").exists()
    assert "ours" not in json.dumps([headers for _, headers, _ in provider.seen])


@pytest.mark.parametrize("client", ["exact", "chatdeepseek"])
def test_a_simulator_run_passes_reasoning_back_whichever_client_it_used(client):
    runner, kit = begin(Setup(thinking=True, client=client))
    assert (runner.finish(kit).answer is None) == (client == "chatdeepseek")
    port = free_port()
    with serving([*TOOLSTEP, "simulate", "--port", port], port):
        url = f"http://127.0.0.1:{port}"
        result = execute(runner.run, DEEPSEEK_BASE_URL=url, DEEPSEEK_API_KEY="any")
    assert result.returncode == 0, result.stderr
    assert "Rome: sunny" in result.stdout.split("->")[-1].partition("\n")[2]


def test_a_stream_with_no_role_and_a_split_emoji_goes_back_as_it_does_here(provider):
    halves = [{"role": "", "content": "\ud83d"}, {"content": "\ude00", "tool_calls": [ROME]}]
    replies = [stream(*halves, finish="tool_calls"), stream({"content": "done"})]
    provider.script = list(replies)
    runner, kit = begin(provider.setup(stream=True))
    assert runner.finish(kit).messages[1]["content"] == "😀"
    assert_same_requests(provider, runner.run, replies)
