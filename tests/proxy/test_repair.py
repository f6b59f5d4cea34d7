import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.provider import call, reply
from tests.proxy.running import called, proxy_to, said, system, user
from toolstep.proxy.splice import with_field

ASKED = [system("Be brief."), user("I am Ann."), said("Hello."), user("Paris?")]
ARGUMENTS = '{"city": "巴黎", "days": 2.0}'


@pytest.fixture
def app(provider):
    with proxy_to(provider.url) as app:
        yield app


@pytest.fixture
def teach(app, provider):
    def teach(reasoning, messages=ASKED, id="c1", field="reasoning_content", **options):
        provider.script = [reply("", call("weather", ARGUMENTS, id), **{field: reasoning})]
        app.chat(*messages, **options)

    return teach


@pytest.fixture
def restored(app, provider):
    def restored(messages=ASKED, arguments=ARGUMENTS, id="c1", **options):
        app.chat(*messages, *called(arguments, id), **options)
        return provider.requests[-1]["messages"][-2].get("reasoning_content")

    return restored


def test_real_text_survives_what_clients_do_to_a_conversation(teach, restored):
    teach("real")
    assert restored() == "real"
    assert restored(arguments='{"days":2,"city":"\\u5df4\\u9ece"}') == "real"
    assert restored(id="renamed") == "real"
    assert restored([*ASKED[:3], user([{"type": "text", "text": "Paris?"}])]) == "real"
    assert restored([system("It is 09:01."), *ASKED[1:]]) == "real"
    assert restored([ASKED[0], ASKED[3]]) == "real"
    assert restored([ASKED[1], ASKED[3]]) == "real"


def test_nobody_elses_reasoning_is_handed_over(teach, restored):
    teach("Ann's secret")
    assert restored(key="sk-bob-456789") == " "
    assert restored([*ASKED[:3], user("And Paris?")]) == " "
    assert restored([ASKED[0], user("I am Bob."), *ASKED[2:]]) == " "
    assert restored(arguments='{"city": "Rome"}') == " "
    assert restored([system("You serve Bob."), *ASKED[1:]], id="other") == " "
    assert restored([ASKED[0]]) == " "


def test_a_trimmed_history_that_fits_two_conversations_gets_neither(teach, restored):
    teach("Ann's")
    teach("Bob's", [ASKED[0], user("I am Bob."), *ASKED[2:]])
    assert restored([ASKED[0], ASKED[3]]) == " "
    assert restored() == "Ann's"


def test_among_equal_matches_the_id_decides_and_then_the_newest(teach, restored):
    teach("first", id="a")
    teach("second", id="b")
    teach(None, id="thoughtless")
    teach("third", id="b")
    assert [restored(id=id) for id in ("a", "b", "thoughtless", "z")] == [
        "first",
        "third",
        " ",
        "third",
    ]


def test_empty_reasoning_is_real_reasoning(teach, restored):
    teach("")
    assert restored() == ""


def test_there_is_no_placeholder_where_the_provider_needs_none(teach, restored):
    assert restored(model="gpt-5") is None
    assert restored(id="call_00_ET_abc") is None
    teach("real")
    assert restored(thinking={"type": "disabled"}) is None
    assert restored(model="a-relays-alias") == "real"
    teach("under another name", field="reasoning", model="qwen3:8b")
    assert restored(model="qwen3:8b") is None


def test_an_earlier_turn_gets_real_text_or_nothing(app, provider):
    provider.script = [reply("Rome is fine.", reasoning_content="real")]
    app.chat(*ASKED)
    app.chat(*ASKED, said("Rome is fine."), user("Thanks"))
    messages = provider.requests[-1]["messages"]
    assert (messages[2], messages[4]["reasoning_content"]) == (said("Hello."), "real")


def test_reasoning_is_restored_after_a_restart_and_the_log_says_what_was_done(provider):
    provider.script = [reply(None, call("weather", '{"city": "Paris"}'), reasoning_content="real")]
    with proxy_to(provider.url) as app:
        app.chat(user("Paris?"))
    with proxy_to(provider.url) as app:
        app.chat(user("Paris?"), *called(), *called("{}", "c2"), tool_choice="required")
    request = provider.requests[1]
    assert [m.get("reasoning_content") for m in request["messages"][1::2]] == ["real", " "]
    assert request["tool_choice"] == "required"
    (line,) = app.log
    assert "real reasoning_content at /messages/1." in line
    assert "placeholder at /messages/3" in line
    assert "error forced-choice-thinking /tool_choice" in line


def test_no_repair_changes_nothing(provider):
    with proxy_to(provider.url, repair=False) as app:
        sent = app.chat(user("Paris?"), *called()).request.content
    assert provider.seen[0][2] == sent
    assert "error reasoning-missing /messages/1" in app.log[0]


def test_a_repair_leaves_every_other_byte_as_it_was():
    body = """ {"x": {"messages": [{}]}, "messages": 0, "n": 1.10E+2, "m\\u0065ssages" : [ 7,
        {"role": "\\u4e2d}]"%s} , {"why" : %s, "n": 1e400}, {"wh\\u0079":%s}] }\n"""
    repaired = with_field(body % ("", "null", "null"), "why", {1: '"', 2: "中", 3: ""})
    assert repaired == body % (',"why":"\\""', '"中"', '""')


_JSON = st.recursive(
    st.none() | st.integers() | st.text('"\\{}[],: 中why'),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["why", "messages"]), inner),
    max_leaves=5,
)


@given(
    st.lists(st.dictionaries(st.sampled_from(["why", "role"]), _JSON, min_size=1), min_size=1),
    _JSON,
    st.sampled_from([None, 2]),
)
def test_a_repair_means_the_same_as_setting_the_field(messages, other, indent):
    request = {"before": other, "messages": messages, "after": other}
    values = dict.fromkeys(range(0, len(messages), 2), "新")
    repaired = with_field(json.dumps(request, indent=indent), "why", values)
    for index in values:
        messages[index]["why"] = "新"
    assert json.loads(repaired) == request
