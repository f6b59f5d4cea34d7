import re
import shutil
import subprocess
import sys

import pytest
from langchain_core.utils.function_calling import convert_to_openai_tool

from toolstep.core.profiles import PROFILES
from toolstep.toolbox.catalog import load_catalog
from toolstep.toolbox.lint import lint
from toolstep.toolbox.sources.bundled import BUNDLED, chinese_phrases
from toolstep.toolbox.tokens import estimate_tokens

HAN, PROSE = "[\u4e00-\u9fff]", r"[A-Za-z]{2,} [a-z]{2,}"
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
    ("get_news", {}, "sample data"),
    ("search_products", {"query": "耳机", "max_price": 100}, "99 CNY (sample"),
    ("add", {"a": 0.1, "b": 0.2}, "0.3"),
    ("calculator", {"operation": "multiply", "a": 12345, "b": 6789}, "83810205"),
    ("divide", {"a": 1, "b": 0}, "Error: cannot divide"),
    ("get_user_info", {"user_id": "1001"}, "User One"),
    ("async_search", {"query": "tea"}, "tea"),
]


@pytest.mark.parametrize(("name", "arguments", "expected"), CALLS)
def test_a_bundled_tool_answers(call, name, arguments, expected):
    outcome = call(load_catalog().tools[name], arguments)
    assert outcome.ok
    assert expected in outcome.content


@pytest.mark.parametrize(("name", "arguments"), [each[:2] for each in CALLS])
def test_a_result_is_in_one_language_and_holds_the_same_numbers(call, name, arguments):
    def result(language):
        text = call(load_catalog(language=language).tools[name], arguments).content
        for echoed in filter(lambda value: isinstance(value, str), arguments.values()):
            text = text.replace(echoed, "")
        return text

    english, chinese = result("en"), result("zh")
    assert not re.search(HAN, english)
    assert not re.search(PROSE, chinese)
    assert name == "get_time" or re.findall(r"\d+", english) == re.findall(r"\d+", chinese)


def test_code_and_schemas_are_in_one_language_under_the_same_names():
    english, chinese = (load_catalog(language=language).tools for language in ("en", "zh"))
    assert list(english) == list(chinese)
    for name, tool in english.items():
        assert not re.search(HAN, tool.definition + str(tool.spec.schema))
        words = re.findall(r'"[^"\n]*"|#.*', chinese[name].definition)
        assert not re.search(PROSE, "|".join([*words, str(chinese[name].spec.schema)]))


def test_a_users_file_among_the_bundled_ones_is_loaded_as_written(tmp_path, monkeypatch, call):
    folder = shutil.copytree(BUNDLED, tmp_path / "tools")
    monkeypatch.setattr("toolstep.toolbox.sources.bundled.BUNDLED", folder)
    (folder / "_sky.py").write_text("SKY = 'sunny'", encoding="utf-8")
    code = 'from _sky import SKY\ndef office():\n    return "Paris" + SKY'
    (folder / "mine.py").write_text(code, encoding="utf-8")
    english, chinese = (load_catalog(language=each).tools["office"] for each in ("en", "zh"))
    assert chinese is english and call(chinese).content == "Parissunny"


def test_every_translation_is_used():
    code = "".join(path.read_text("utf-8") for path in BUNDLED.glob("*.py"))
    assert [phrase for phrase in chinese_phrases() if phrase not in code] == []


@pytest.mark.parametrize("language", ["en", "zh"])
def test_each_source_stands_alone_and_gives_the_same_schema(language):
    catalog = load_catalog(language=language)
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
@pytest.mark.parametrize("language", ["en", "zh"])
def test_only_the_tools_that_teach_a_fault_have_findings(profile, language):
    findings = lint(list(load_catalog(language=language).tools.values()), profile)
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
