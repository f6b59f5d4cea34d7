"""What toolstep itself tells the model about a call is in the run's language."""

from dataclasses import replace

import pytest

from tests.provider import begin, call, reply
from tests.ui.driver import Page
from toolstep.cli import main
from toolstep.core.setup import Fault, Setup
from toolstep.core.steps import ToolResult
from toolstep.toolbox.loader import load_python
from toolstep.toolbox.pasted import load_pasted

CODE = '''
import time
from langchain_core.tools import tool

@tool
def nap(seconds: float) -> str:
    """Sleep."""
    time.sleep(seconds)
    return "z" * 2**24
'''


def results(branch):
    return [step.content for step in branch.steps if isinstance(step, ToolResult)]


@pytest.mark.parametrize(
    ("name", "arguments", "english", "chinese"),
    [
        ("naps", "{}", "there is no tool named 'naps'.", "没有名为 'naps' 的工具。"),
        ("nap", '{"seconds": ', "one complete JSON object.", "完整的 JSON 对象。"),
        ("nap", "[]", "not an array.", "收到的却是：数组。"),
        ("nap", '{"hours": 1}', "Unknown argument 'hours'.", "未知的参数 'hours'。"),
        ("nap", "{}", "Invalid arguments. seconds", "参数无效。seconds"),
        ("nap", '{"seconds": 2}', "timed out after 0.3 s.", "工具运行超过 0.3 秒。"),
        ("nap", '{"seconds": 0}', "limit", "上限"),
    ],
)
def test_a_failed_call_is_explained_in_each_language(provider, name, arguments, english, chinese):
    tools = load_python(CODE, "nap.py", "file").tools.values()
    for language, said, unsaid in [("en", english, chinese), ("zh", chinese, english)]:
        provider.script = [reply(None, call(name, arguments))]
        runner, kit = begin(provider.setup(tool_timeout=0.3), tools=tools)
        [result] = results(runner.finish(replace(kit, language=language)))
        assert result.startswith("Error: ") and said in result and unsaid not in result


def test_the_worker_reports_in_the_runs_language(provider):
    provider.script = [reply(None, call("nap", "{}"))]
    runner, kit = begin(provider.setup(), tools=load_pasted(CODE).tools.values())
    assert results(runner.finish(replace(kit, language="zh")))[0].startswith("Error: 参数无效。")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("tool_raises", "ConnectionError: 服务不可用"), ("tool_hangs", "工具未能在 0.1 秒内完成。")],
)
def test_the_planner_recognises_a_chinese_fault(fault, cause):
    runner, kit = begin(
        Setup().changed(faults=[Fault(fault)], tool_timeout=0.1), "杭州天气怎么样？"
    )
    assert f"调用 get_weather 失败：{cause}" in runner.finish(replace(kit, language="zh")).answer


def test_a_command_follows_toolstep_lang(provider, monkeypatch):
    monkeypatch.setenv("TOOLSTEP_LANG", "zh")
    monkeypatch.setenv("CUSTOM_BASE_URL", provider.url)
    provider.script = [reply(None, call("nap", "{}"))]
    assert main(["run", "你好", "--provider", "custom", "--model", "m"]) == 0
    assert provider.requests[1]["messages"][-1]["content"].startswith("Error: 没有名为 'nap'")


def test_a_denial_keeps_the_language_that_the_run_began_in():
    page = Page(locale="zh-CN")
    page.click("杭州和北京的天气怎么样？")
    page.click("单步")
    page.switch_language("en")
    page.choose("What if", "Deny the call")
    page.ask("Never mind")
    assert page.text.count("Error: 用户拒绝了这次调用") == 2 and "the user denied" not in page.text
