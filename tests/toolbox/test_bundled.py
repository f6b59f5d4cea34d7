import subprocess
import sys

import pytest
from langchain_core.utils.function_calling import convert_to_openai_tool

from toolstep.core.profiles import PROFILES
from toolstep.toolbox.catalog import load_catalog
from toolstep.toolbox.lint import lint
from toolstep.toolbox.tokens import estimate_tokens

CALLS = [
    ("get_weather", {"city": "杭州市"}, "25 °C"),
    ("get_weather", {"city": "new york"}, "12 °C"),
    ("get_weather", {"city": "Atlantis"}, "No sample data"),
    ("get_weather_and_forecast", {"city": "Hangzhou", "unit": "fahrenheit"}, "77 °F"),
    ("get_weather_and_forecast", {"city": "Rome", "include_forecast": True}, "Tomorrow"),
    ("get_weather2", {"city": "Paris"}, "Station 2"),
    ("get_time", {"city": "东京"}, "Asia/Tokyo"),
    ("get_stock_price", {"company": "苹果公司", "timeframe": "week"}, "186.20"),
    ("search_news", {"company": "Initech"}, "not found"),
    ("get_news", {}, "sample 示例数据"),
    ("search_products", {"query": "耳机", "max_price": 100}, "99 CNY (sample"),
    ("add", {"a": 0.1, "b": 0.2}, "0.3"),
    ("calculator", {"operation": "multiply", "a": 12345, "b": 6789}, "83810205"),
    ("divide", {"a": 1, "b": 0}, "Error: cannot divide"),
    ("get_user_info", {"user_id": "1001"}, "张三"),
    ("async_search", {"query": "tea"}, "tea"),
]


@pytest.mark.parametrize(("name", "arguments", "expected"), CALLS)
def test_a_bundled_tool_answers(call, name, arguments, expected):
    outcome = call(load_catalog().tools[name], arguments)
    assert outcome.ok
    assert expected in outcome.content


def test_each_source_stands_alone_and_gives_the_same_schema():
    catalog = load_catalog()
    assert not catalog.problems
    for tool in catalog.tools.values():
        scope = {}
        exec(tool.spec.source, scope)
        assert convert_to_openai_tool(scope[tool.variable]) == tool.spec.schema
    assert "ForecastQuery" not in catalog.tools["get_weather"].spec.source
    shown = catalog.tools["get_weather_and_forecast"].definition
    assert shown.startswith("class ForecastQuery")
    assert "SAMPLE_WEATHER" not in shown


@pytest.mark.parametrize("profile", PROFILES.values(), ids=PROFILES)
def test_only_the_tools_that_teach_a_fault_have_findings(profile):
    findings = lint(list(load_catalog().tools.values()), profile)
    assert {name: {f.rule for f in found} for name, found in findings.items() if found} == {
        "tool1": {"vague-description", "undescribed-parameter"},
        "do_everything": {"vague-description", "undescribed-parameter", "catch-all"},
        "get_weather1": {"lookalike"},
        "get_weather2": {"lookalike"},
        "search_products": {"schema-not-enforced"},
    }
    assert all(f.severity == "warning" for found in findings.values() for f in found)


def test_importing_the_catalog_does_not_import_langchain():
    code = "import sys, toolstep.toolbox.catalog, toolstep.toolbox.execute; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "toolstep.toolbox.tool" in modules
    assert "langchain_core" not in modules


def test_a_chinese_character_costs_twice_an_english_one():
    def cost(text):
        return estimate_tokens({"description": text}) - estimate_tokens({"description": ""})

    assert (cost("a" * 100), cost("天" * 100)) == (30, 60)
