import json

import pytest
from hypothesis import given
from hypothesis import strategies as some

from tests.experiments.evaluation.picking import ended, picks, plan
from tests.provider import reply
from toolstep.clients.request import exact_request
from toolstep.core.from_request import messages_from, run_from, setup_from
from toolstep.core.limits import decode
from toolstep.core.profiles import DEEPSEEK
from toolstep.core.setup import Setup
from toolstep.core.text import ToolstepError
from toolstep.core.wire import WIRES, MessageView, ToolCall
from toolstep.experiments.evaluation.case import Case, case_from, unmentioned
from toolstep.experiments.evaluation.scores import scores_of
from toolstep.experiments.evaluation.suite import cases_of, read_suite, write_jsonl, write_suite

TALK = [
    MessageView("user", "Weather in Oslo?"),
    MessageView("assistant", calls=(ToolCall("c1", "get_weather", '{"city":"Oslo"}'),)),
    MessageView("tool", "sunny", call_id="c1"),
    MessageView("assistant", "Sunny."),
    MessageView("user", "What time is it there?"),
]


def history(api="chat", talk=TALK):
    wire = WIRES[api]
    return wire.conversation("", map(wire.write, talk))[wire.keys.history]


def line(**fields):
    return json.dumps(fields, ensure_ascii=False) + "\n"


def said(request, api):
    return [(m.role, m.text, m.calls, m.call_id) for m in WIRES[api].view(request).messages]


@pytest.mark.parametrize("sent", WIRES)
@pytest.mark.parametrize("saved", WIRES)
def test_a_history_in_any_format_is_sent_in_any_other_while_thinking(saved, sent):
    suite = line(messages=history(saved), expected=["get_time"], arguments={"city": "Oslo"})
    asked = plan(Setup(api=sent, thinking=True), suite)
    request = exact_request(asked.branch_for(0))
    assert said(request, sent) == [(m.role, m.text, m.calls, m.call_id) for m in TALK]
    assert scores_of(ended(asked).evaluation).correct == (1, 1)


def test_text_parts_take_the_form_of_the_format_that_is_sent():
    item = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Hi"}]}
    branch = plan(Setup(), line(messages=[item], expected=[])).branch_for(0)
    assert branch.messages == [{"role": "user", "content": "Hi"}]


@pytest.mark.parametrize(("given", "sent"), [("", "Own."), ("Given.", "Given.")])
def test_the_evaluations_system_prompt_replaces_a_cases_own(given, sent):
    suite = line(messages=[{"role": "system", "content": "Own."}, *history()], expected=[])
    messages = plan(Setup(system=given), suite).branch_for(0).messages
    assert messages == [{"role": "system", "content": sent}, *history()]


@pytest.mark.parametrize("api", WIRES)
def test_every_opening_system_message_is_sent(api):
    prompts = [{"role": "system", "content": "One."}, {"role": "developer", "content": "Two."}]
    branch = plan(Setup(api=api), line(messages=[*prompts, *history()], expected=[])).branch_for(0)
    assert [text for _, text, *_ in said(exact_request(branch), api)][:2] == [
        "One.\n\nTwo.",
        TALK[0].text,
    ]


@pytest.mark.parametrize("api", WIRES)
def test_any_model_step_of_a_captured_run_becomes_a_case(api):
    wire = WIRES[api]
    request = {"model": "m"} | wire.conversation("Be brief.", map(wire.write, TALK))
    if api == "messages":
        request["system"] = [{"type": "text", "text": "Be brief."}]
    setup = setup_from(request, DEEPSEEK.speaking(api), "")
    run = run_from(messages_from(request, wire), setup, "proxy", 0)
    steps = run.branch().message_steps
    case = case_from(run, steps[3].id, [["get_time"], []])
    assert (case.question, case.picks) == ("Weather in Oslo?", (("get_time",), ()))
    branch = plan(Setup(api=api), write_jsonl([case]).decode()).branch_for(0)
    assert said(exact_request(branch), api) == said(request, api)[:4]
    with pytest.raises(ToolstepError, match="model's steps"):
        case_from(run, steps[2].id, [[]])


@pytest.mark.parametrize(
    ("expected", "answer", "right"),
    [
        ("get_weather or get_time", picks("get_time"), True),
        ("get_weather或get_time", picks("get_time", city="Oslo"), False),
        ("get_weather or get_time", picks("get_stock_price"), False),
        ("get_weather or get_stock_price", picks("get_stock_price", company="Apple"), True),
        ("get_weather OR none", reply("Which city?"), True),
        ("get_weather|get_time", picks("get_time"), False),
    ],
)
def test_or_accepts_either_pick_and_a_bar_still_expects_both(provider, expected, answer, right):
    provider.script = [answer]
    suite = f'question;expected;arguments\nx;{expected};{{"city": "Rome"}}'
    scores = scores_of(ended(plan(provider.setup(), suite)).evaluation)
    assert scores.correct == (right, 1)
    assert not right or all(wanted == picked for wanted, picked in scores.confusion)


@given(some.text("='\",; \r\n\xa0\u2028a天", min_size=1), some.sampled_from([None, *WIRES]))
def test_nothing_of_a_case_is_lost_in_the_table_or_in_either_file(text, api):
    talk = [*TALK[:4], MessageView("user", text)]
    messages = tuple(history(api, talk)) if api else ()
    cases = (Case(text, (), ("c",), ({"q": text},), (("a", "b"),), messages),)
    assert cases_of([(1, cases[0].row())]) == cases
    for write in (write_suite, write_jsonl):
        assert read_suite(decode(write(cases), "suite")) == (cases, [])


def test_a_long_history_fits_in_a_cell():
    cases = (
        Case(
            "?" * 200_000,
            messages=(*history(), {"role": "user", "content": "?" * 200_000}),
        ),
    )
    assert read_suite(decode(write_suite(cases), "suite.csv")).cases == cases


@pytest.mark.parametrize(
    "text",
    [
        '\r\n{"question":"x","any_of":[["a"],["b"]]}\r\n\r\n{"question":"y","expected":[]}',
        '{"Question":"x","any_of":["a","b"],"expected":null}\n{"question":"y","expected":null}\n',
        '[\n {"question": "x",\n  "expected": "a or b"},\n {"问题": "y", "期望工具": ""}\n]',
    ],
)
def test_jsonl_reads_the_same_however_it_was_saved(text):
    assert read_suite(text).cases == (Case("x", ("a",), alternatives=(("b",),)), Case("y"))


def test_a_question_follows_messages_that_end_with_an_answer():
    (case,) = read_suite(line(messages=history()[:4], question=TALK[4].text, expected=[])).cases
    assert list(case.messages) == history()


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ('{"question": "x",', "Row 2 .* JSON object"),
        (line(question="x"), "Row 2 .* either"),
        (line(question=history(), expected=[]), "Row 2 .* must be text"),
        (line(question="x", expected=["a"], any_of=[["b"]]), "either"),
        (line(question="x", expected=[["a"], ["b"]]), "not a list of tool names"),
        (line(question="x", expected=[], forbiden=["a"]), "misspelt"),
        (line(question="x", expected=[], params={"a": 1}), "looks like expectations"),
        (line(messages=history()[:4], expected=[]), "Row 2 .* Leave out the reply"),
        (line(messages=history()[:2] + history()[3:], expected=[]), "id 'c1'"),
        (line(messages=[{"type": "human"}], expected=[]), "one from the user"),
        (line(messages=history(), question="Edited", expected=[]), "last message"),
    ],
)
def test_a_doubtful_json_case_is_refused(text, why):
    with pytest.raises(ToolstepError, match=why):
        read_suite(line(question="fine", expected=[]) + text)


def test_a_broken_json_list_is_refused_with_the_line_at_fault():
    with pytest.raises(ToolstepError, match="trailing comma at line 3"):
        read_suite('[\n{"question": "x", "expected": []},\n]')


def test_tools_that_no_case_mentions_are_found():
    case = Case("x", ("A",), ("b",), alternatives=(("c",),), messages=tuple(history()))
    assert unmentioned(["a", "b", "c", "d", "get_weather"], [case]) == ["d"]
