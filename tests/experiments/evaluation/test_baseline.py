from dataclasses import replace

import pytest

from tests.experiments.evaluation.picking import SUITE, plan
from toolstep.core.setup import Setup
from toolstep.experiments.evaluation.baseline import differences
from toolstep.experiments.evaluation.saved import Evaluation
from toolstep.experiments.evaluation.wording import baseline_told

CUSTOM = Setup(provider="custom", base_url="http://127.0.0.1:1/v1", thinking=False)
TOOLS = '''
    def get_weather(city: {kind}) -> str:
        """{description}"""
    def get_time() -> str:
        """Time."""
    def rival() -> str:
        """Rival."""
'''


def named(before, after):
    return [difference.what.en for difference in differences(before, after)]


@pytest.mark.parametrize(
    ("change", "what"),
    [
        ({"model": "other"}, "Model"),
        ({"base_url": "http://127.0.0.1:2/v1"}, "Base URL"),
        ({"borrowed": "vllm"}, "Rules"),
        ({"thinking": True}, "Thinking"),
        ({"effort": "max"}, "Reasoning effort"),
        ({"system": "Be brief."}, "System prompt"),
        ({"extra": {"temperature": 0}}, "Other request fields"),
    ],
)
def test_each_setting_that_a_plan_keeps_is_named(change, what):
    assert named(plan(CUSTOM), plan(replace(CUSTOM, **change))) == [what]


def test_each_change_to_the_tools_is_named(tools_from):
    def offering(order=(0, 1, 2), kind="str", description="Weather."):
        tools = tools_from(TOOLS.format(kind=kind, description=description))
        return plan(CUSTOM, tools=[tools[index] for index in order])

    before = offering()
    assert named(before, offering()) == []
    assert named(before, offering(order=(0, 1))) == ["Tools not in both"]
    assert named(before, offering(order=(2, 1, 0))) == ["Order of tools"]
    assert named(before, offering(kind="float")) == ["Schema of get_weather"]
    assert named(before, offering(description="Rain or sun.")) == ["Description of get_weather"]


def test_a_long_value_is_shown_where_it_differs_and_unpaired_questions_are_counted():
    before = plan(replace(CUSTOM, system="Be kind. " * 50 + "Be brief."))
    after = plan(replace(CUSTOM, system="Be kind. " * 50 + "Be long."), SUITE + "more,\n")
    _, system, questions = baseline_told(Evaluation(before), Evaluation(after))
    assert "Be brief. → …" in system.en and system.en.endswith("Be long.")
    assert questions.en == "Questions not in both: 0 → 1"
