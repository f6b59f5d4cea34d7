import json
from collections import Counter
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.simulator.asking import CASES, ask, last_calls, load, made, play, tool, verdict, written
from toolstep.core.setup import RECOVERY_PROMPT
from toolstep.core.wire import CHAT, WIRES, ToolCall
from toolstep.core.wire.chat import write_call
from toolstep.simulator.planner import abstained, plan, tools_for
from toolstep.simulator.planner.literals import read_date, read_number, read_time
from toolstep.toolbox.catalog import load_catalog

WEATHER = tool("weather", "The weather in a city. 查询城市天气。", {"city": ""})
CLOCK = tool("clock", "The time in a city. 查询城市时间。", {"city": ""})
MATHS = tool("maths", "", {"op add|subtract|multiply|divide": "", "a num": "", "b num": ""})
TOOLS = [WEATHER, CLOCK, MATHS]


def user(text):
    return {"role": "user", "content": text}


def exchange(*calls):
    """An assistant message and its tool messages, from (name, arguments, result)."""
    wire = [write_call(ToolCall(f"c{n}", call[0], call[1])) for n, call in enumerate(calls)]
    results = [
        {"role": "tool", "tool_call_id": f"c{n}", "content": call[2]}
        for n, call in enumerate(calls)
    ]
    return [{"role": "assistant", "content": "", "tool_calls": wire}, *results]


def loop(messages, run, tools=TOOLS):
    """Play a turn to its end. Returns each iteration's calls, and the answer."""
    messages = list(messages)
    return play(messages, tools, run), messages[-1]["content"]


@pytest.fixture(params=["en", "zh"])
def bundled(request):
    tools = load_catalog(saved=False, language=request.param).tools
    return {name: tool.spec.schema for name, tool in tools.items()}


def test_few_questions_get_a_wrong_call_and_nearly_all_the_right_ones(bundled):
    """The rest take an understanding that matching words does not give."""
    verdicts = {
        question: verdict(last_calls(question, tools or list(bundled.values())), calls)
        for tools, questions in map(load, sorted(CASES.glob("*.yaml")))
        for question, calls in questions.items()
    }
    counts, missed = Counter(verdicts.values()), {q: v for q, v in verdicts.items() if v != "right"}
    assert counts["wrong"] <= 0.02 * len(verdicts), missed
    assert counts["right"] >= 0.95 * len(verdicts), missed


@pytest.mark.parametrize(
    ("question", "calls"),
    [
        ("Call get_time for Tokyo", [("get_time", {"city": "Tokyo"})]),
        ("调用 get_weather1 查一下成都", [("get_weather1", {"city": "成都"})]),
        ("What does the get_weather tool do?", []),
    ],
)
def test_a_tools_own_name_chooses_it_and_is_no_argument(bundled, question, calls):
    assert last_calls(question, list(bundled.values())) == calls


def test_a_result_may_answer_a_call_of_an_earlier_reply():
    first, second, third = (
        {"type": "function_call", "call_id": name, "name": "f", "arguments": "{}"} for name in "abc"
    )
    a, b, c = (WIRES["responses"].write_result(name, f"got {name}") for name in "abc")
    items = [{"role": "user", "content": "Go"}, first, second, a, third, b, c]
    assert "got b" in plan(WIRES["responses"].view({"input": items})).text


@pytest.mark.parametrize(
    "question", ["Don't check the weather, just tell me a joke", "今天天气真好，给我讲个笑话吧"]
)
def test_a_refused_or_merely_mentioned_tool_is_not_called(question):
    rounds, answer = loop([user(question)], str)
    assert not rounds and abstained(answer)


@pytest.mark.parametrize(
    ("question", "word"),
    [
        ("Who predicts the weather in Oslo?", '"predicts"'),
        ("Oslo 的天气影响农业产量吗", "“影响农业产量”"),
    ],
)
def test_words_that_a_tool_does_not_account_for_stop_the_call_and_are_named(question, word):
    rounds, answer = loop([user(question)], str)
    assert not rounds and abstained(answer) and word in answer


@pytest.mark.parametrize(
    ("question", "calls"),
    [
        ("Lock the back door", 'lock(door="back")'),
        ("Could you lock the back door?", 'lock(door="back")'),
        ("Is the back door locked?", ""),
        ("Paint the back door", ""),
    ],
)
def test_a_tool_that_changes_something_is_called_only_on_an_order(question, calls):
    lock = tool("lock", "Lock a door.", {"door front|back": ""})
    assert made(ask(question, [lock])) == written(calls)


@pytest.mark.parametrize(
    ("question", "texts"),
    [
        ("Search for salt and pepper", ["salt and pepper"]),
        ("Search for Bach and Handel", ["Bach", "Handel"]),
        ("Search for how to boil rice", ["how to boil rice"]),
    ],
)
def test_free_text_stays_whole_and_listed_names_get_a_call_each(question, texts):
    reply = ask(question, [tool("search", "Search the web.", {"query": ""})])
    assert [arguments["query"] for _, arguments in made(reply)] == texts


def test_a_date_and_a_time_fill_one_datetime():
    meet = tool("book_meeting", "Book a meeting.", {"start_datetime": ""})
    reply = ask("Book a meeting on 2031-05-03 at 2pm", [meet])
    assert made(reply) == written('book_meeting(start_datetime="2031-05-03T14:00:00")')


def test_it_does_not_pretend_to_compare_earlier_results():
    results = exchange(*(("weather", f'{{"city":"{c}"}}', "14 °C") for c in ("Paris", "Tokyo")))
    history = [user("Weather in Paris and Tokyo?"), *results]
    rounds, answer = loop([*history, user("Which of the two is colder?")], str)
    assert not rounds and abstained(answer)


@pytest.mark.parametrize(
    ("question", "part"),
    [
        ("Weather in Oslo, and write a poem", '"write a poem"'),
        ("Weather in Oslo, and why is the sky blue?", '"why is the sky blue"'),
        ("Weather in Oslo tomorrow?", '"tomorrow"'),
        ("Weather in Oslo, then sing, then the time in Rome", '"sing", "the time in Rome"'),
        ("Is the weather in Oslo colder than Rome?", '"colder than"'),
        ("查一下成都的天气，再讲个笑话", "“讲个笑话”"),
    ],
)
def test_it_names_the_part_that_it_could_not_do(question, part):
    rounds, answer = loop([user(question)], lambda call: "sunny")
    assert len(rounds) == 1 and "sunny" in answer and part in answer and abstained(answer)


def test_a_whole_answer_is_no_abstention(bundled):
    for question, calls in load(CASES / "bundled.yaml")[1].items():
        _, answer = loop([user(question)], lambda call: "ok", list(bundled.values()))
        compares = question.startswith(("Compare", "比较"))
        assert abstained(answer) == (compares or not calls), answer


def test_it_names_the_bundled_tool_that_would_fit(bundled):
    views = list(map(CHAT.read_tool, bundled.values()))
    assert tools_for("What is 12 times 7?", views) == ["calculator"]
    assert tools_for("Why is the sea salty?", views) == []


def test_a_vague_description_makes_it_miss(bundled):
    question = "Find flights from Rome to Paris tomorrow"
    assert ask(question, [bundled["search_flights"]]).calls
    assert not ask(question, [bundled["tool1"]]).calls


def test_a_tool_named_in_the_question_wins(bundled):
    reply = ask("Use get_weather2 for Paris", list(bundled.values()))
    assert made(reply) == written('get_weather2(city="Paris")')


def test_it_does_not_add_when_asked_to_multiply(bundled):
    assert not ask("计算两个数 12 乘以 7", [bundled["add"]]).calls


@pytest.mark.parametrize(
    ("question", "formula"),
    [("What is (2 + 3) * 4?", "(2 + 3) * 4"), ("Multiply 3 by 4", "3 * 4"), ("三加五", "3 + 5")],
)
def test_a_formula_goes_to_a_tool_that_takes_one(question, formula):
    evaluate = tool("evaluate", "Evaluate a math expression.", {"expression": ""})
    assert made(ask(question, [evaluate])) == [("evaluate", {"expression": formula})]


@pytest.mark.parametrize("question", ["What is 2 + 3 * 4?", "Add 1, 2 and 3"])
def test_it_gives_no_partial_result_for_two_operations(question):
    assert "one operation at a time" in ask(question, TOOLS).text


def test_nested_models_are_filled():
    address = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    ship = tool("ship_parcel", "Ship a parcel.", {"address": ""})
    ship["function"]["parameters"] |= {
        "properties": {"address": {"anyOf": [{"$ref": "#/$defs/Address"}, {"type": "null"}]}},
        "$defs": {"Address": address},
    }
    assert made(ask("Ship it to Oslo", [ship])) == written('ship_parcel(address={"city": "Oslo"})')


@pytest.mark.parametrize(
    ("question", "reasoning", "answer"),
    [
        ("Weather in 杭州?", '"Weather", which matches', "Here is"),
        ("Oslo 的天气", "“天气”", "结果"),
    ],
)
def test_it_reasons_and_answers_in_the_language_of_the_question(question, reasoning, answer):
    assert reasoning in ask(question, TOOLS).reasoning
    _, content = loop([user(question)], lambda call: "sunny")
    assert content.startswith(answer) and "sunny" in content


@pytest.mark.parametrize(
    ("question", "given", "city"),
    [("What's the weather?", "Oslo", "Oslo"), ("天气如何", "杭州", "杭州")],
)
def test_it_asks_for_a_missing_argument_and_uses_the_reply(question, given, city):
    asked = ask(question, TOOLS)
    assert "city" in asked.text and not asked.calls
    history = [user(question), {"role": "assistant", "content": asked.text}]
    assert made(ask(given, TOOLS, history)) == [("weather", {"city": city})]


@pytest.mark.parametrize(
    ("question", "calls"),
    [
        ("And Rome?", 'weather(city="Rome")'),
        ("What about Rome and Lima?", 'weather(city="Rome"), weather(city="Lima")'),
        ("那上海呢？", 'weather(city="上海")'),
        ("What time is it there?", 'clock(city="Oslo")'),
        ("Thanks!", ""),
        ("Now write a poem", ""),
        ("And who painted the Mona Lisa?", ""),
    ],
)
def test_a_follow_up_builds_on_the_last_call(question, calls):
    history = [user("Weather in Oslo?"), *exchange(("weather", '{"city":"Oslo"}', "sunny"))]
    assert made(ask(question, TOOLS, history)) == written(calls)


def test_a_follow_up_about_tomorrow_keeps_the_city(bundled):
    history = [user("杭州天气"), *exchange(("get_weather", '{"city":"杭州"}', "晴"))]
    reply = ask("明天呢？", list(bundled.values()), history)
    assert made(reply) == written('get_weather_and_forecast(city="杭州", include_forecast=True)')


@pytest.mark.parametrize("question", ["Add 3 and 4, then multiply by 2", "3 加 4，然后乘以 2"])
def test_then_starts_another_iteration_with_the_result(question):
    rounds, answer = loop([user(question)], lambda call: "7")
    assert not abstained(answer)
    assert rounds == [
        written('maths(op="add", a=3, b=4)'),
        written('maths(op="multiply", a=7, b=2)'),
    ]


def test_a_follow_up_calculates_on_the_last_result():
    history = [user("3 + 4"), *exchange(("maths", '{"op":"add","a":3,"b":4}', "7"))]
    reply = ask("Now multiply that by 2", TOOLS, history)
    assert made(reply) == written('maths(op="multiply", a=7, b=2)')


def test_tool_choice_none_calls_nothing():
    reply = ask("Weather in Oslo?", TOOLS, tool_choice="none")
    assert not reply.calls and "tool_choice" in reply.reasoning


def test_a_named_choice_beats_a_better_match():
    choice = {"type": "function", "function": {"name": "clock"}}
    assert made(ask("Weather in Oslo?", TOOLS, tool_choice=choice)) == written('clock(city="Oslo")')


def test_a_forced_call_guesses_valid_arguments_and_says_so():
    reply = ask("Hello", [MATHS], tool_choice="required")
    assert made(reply) == written('maths(op="add", a=1, b=1)')
    assert "guess" in reply.reasoning


def test_forcing_every_iteration_never_reaches_an_answer():
    messages = [user("Weather in Oslo?"), *exchange(("weather", '{"city":"Oslo"}', "sunny"))]
    assert plan(CHAT.view({"messages": messages, "tools": TOOLS, "tool_choice": "required"})).calls


@pytest.mark.parametrize(
    ("name", "arguments"), [("wether", '{"city":"Oslo"}'), ("weather", '{"ci')]
)
def test_it_mends_its_own_faulty_call_and_only_that_one(name, arguments):
    failed = exchange((name, arguments, "Error: bad"), ("weather", '{"city":"Rome"}', "hot"))
    rounds, answer = loop([user("Weather in Oslo and Rome?"), *failed], lambda call: "cold")
    assert rounds == [written('weather(city="Oslo")')]
    assert "hot" in answer and "cold" in answer and "bad" not in answer


@pytest.mark.parametrize(
    ("system", "tries"),
    [("Be brief.", 1), (RECOVERY_PROMPT, 2), ("失败时请重试", 2), ("Do not retry.", 1)],
)
def test_a_failing_tool_is_retried_only_on_instruction_then_reported(system, tries):
    messages = [{"role": "system", "content": system}, user("Weather in Oslo?")]
    rounds, answer = loop(messages, lambda call: "Error: the station is down")
    assert len(rounds) == tries
    assert "failed: the station is down" in answer


def test_it_finds_one_tool_among_200_after_2000_messages():
    tools = [tool(f"report_{n}", f"Report number {n}.", {"city": ""}) for n in range(199)]
    history = [user("Report"), *exchange(("report_1", "{}", "ok")), user("Hi")] * 500
    assert made(ask("Weather in Oslo?", [*tools, WEATHER], history)) == written(
        'weather(city="Oslo")'
    )


@pytest.mark.parametrize(
    ("read", "text", "value"),
    [
        (read_number, "1,250.5", 1250.5),
        (read_number, "two thousand five hundred six", 2506),
        (read_number, "十二万三千零五", 123005),
        (read_number, "1.5万", 15000),
        (read_date, "3rd of March 2031", "2031-03-03"),
        (read_date, "2031/2/30", "2031/2/30"),
        (read_time, "12am", "00:00"),
        (read_time, "下午三点十五分", "15:15"),
    ],
)
def test_literals_are_read_as_people_write_them(read, text, value):
    assert read(text) == value


@pytest.mark.parametrize("text", ["next Friday", "周五", "下周五"])
def test_a_weekday_is_a_coming_one(text):
    day = date.fromisoformat(read_date(text))
    assert day.weekday() == 4 and day >= date.today()


PIECES = [
    *"天气的和三个点月号加呢3-*(,:《》 \n",
    "weather",
    "time",
    "Oslo",
    " and ",
    " then ",
    "May",
]
QUESTIONS = st.text() | st.lists(st.sampled_from(PIECES), max_size=20).map("".join)


@given(QUESTIONS, st.sampled_from(["ok", "Error: no", "7", "{}", ""]))
def test_any_turn_ends_in_an_answer(question, result):
    tools = TOOLS + load(CASES / "everyday.yaml")[0]
    _, answer = loop(
        [{"role": "system", "content": "retry"}, user(question)], lambda _: result, tools
    )
    assert answer
    assert json.loads(ask(question, [MATHS], tool_choice="required").calls[0].arguments).keys() == {
        "op",
        "a",
        "b",
    }


@pytest.mark.parametrize(("question", "level"), [("音量调到五十", 50), ("把音量设为三十五。", 35)])
def test_a_chinese_numeral_needs_no_unit_as_the_target_of_a_change(question, level):
    volume = tool("set_volume", "调节音量。", {"level int": ""})
    [call] = plan(CHAT.view({"messages": [user(question)], "tools": [volume]})).calls
    assert json.loads(call.arguments) == {"level": level}
