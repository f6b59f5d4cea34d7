import gzip
import json
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.provider import Response, call, reply
from tests.proxy.running import RANDOM_ID, TOOLS, called, captured, proxy_to, said, system, user
from toolstep.core.patch import put
from toolstep.proxy.body import read_request
from toolstep.proxy.layout import Layout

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
    assert restored([ASKED[0], ASKED[3]]) == "real"


def test_nobody_elses_reasoning_is_handed_over(teach, restored):
    teach("Ann's secret")
    assert restored(key="sk-bob-456789") == " "
    assert restored([*ASKED[:3], user("And Paris?")]) == " "
    assert restored([ASKED[0], user("I am Bob."), *ASKED[2:]]) == " "
    assert restored(arguments='{"city": "Rome"}') == " "
    assert restored([system("You serve Bob."), *ASKED[1:]], id="other") == " "
    assert restored([ASKED[0]]) == " "


@pytest.mark.parametrize("id", ["call_0", "functions.weather:0", "call_000000000000000000000000"])
def test_a_short_id_does_not_carry_reasoning_to_another_prompt_or_model(teach, restored, id):
    teach("Ann's secret", id=id)
    assert restored([system("You serve Bob."), *ASKED[1:]], id=id) == " "
    assert restored([*ASKED[:2], system("Bob has taken over."), *ASKED[2:]], id=id) == " "
    assert restored(ASKED[1:], id=id) == " "
    for messages, sent_id in ((ASKED, id), (ASKED, "renamed"), ([ASKED[0], ASKED[3]], id)):
        assert restored(messages, id=sent_id, model="deepseek-v4-pro") == " "
    teach("the other model's", id=id, model="deepseek-v4-pro")
    assert restored(id=id) == "Ann's secret"


def test_a_random_id_is_proof_enough_whatever_became_of_the_history(teach, restored):
    asked = [*ASKED, *called(id="earlier", result="a long result")]
    teach("real", asked, RANDOM_ID)
    for history in (
        [system("It is 09:01."), *asked[1:]],
        [*ASKED, *called(id="earlier", result="[cleared]")],
        [ASKED[0], user("Summary: Ann asks about Paris.")],
        [*asked, user("Reminder: be brief.")],
        [*ASKED[:3], user("Paris? Reminder: be brief."), *asked[4:]],
        [],
    ):
        assert restored(history, id=RANDOM_ID) == "real"
    assert restored(asked, id=RANDOM_ID, model="deepseek-v4-pro") == "real"
    assert restored(asked, id=RANDOM_ID, key="sk-bob-456789") == " "
    assert restored(asked, '{"city": "Rome"}', RANDOM_ID) == " "


def test_a_long_id_that_the_provider_repeats_proves_nothing(teach, restored):
    teach("Ann's", id=RANDOM_ID)
    teach("Bob's", [user("I am Bob.")], RANDOM_ID)
    assert restored([user("I am Cid.")], id=RANDOM_ID) == " "
    assert restored(id=RANDOM_ID) == "Ann's"


@pytest.mark.parametrize("streamed", [False, True])
def test_each_choice_gets_its_own_reasoning_and_lookalikes_get_none(provider, restored, streamed):
    def answer(*ids):
        messages = [
            {"reasoning_content": f"choice {n}", "tool_calls": [call("weather", ARGUMENTS, id)]}
            for n, id in enumerate(ids)
        ]
        part = "delta" if streamed else "message"
        choices = [{"index": n, part: m, "finish_reason": "stop"} for n, m in enumerate(messages)]
        events = "".join(f"data: {json.dumps({'choices': [each]})}\n\n" for each in choices)
        provider.script = [Response(events if streamed else json.dumps({"choices": choices}))]
        restored([], n=2)

    asked = called(ARGUMENTS)
    answer("a", "b")
    assert [restored(asked, id=id) for id in ("a", "b", "z")] == ["choice 0", "choice 1", " "]
    answer("a", "a")
    assert restored(asked, id="a") == " "


@pytest.mark.parametrize(
    ("result", "encoding", "pack"),
    [
        (rb"sunny \ud83d", "identity", bytes),
        (rb"\uDE00 \\ud83d \ud83d\ud83d\ude00", "identity", bytes),
        ("晴".encode()[:2], "identity", bytes),
        (b"sunny", "gzip", gzip.compress),
        (rb"\ud83d", "Deflate", zlib.compress),
    ],
)
def test_a_half_character_or_gzip_stops_no_repair_or_capture(provider, result, encoding, pack):
    first, second = (
        json.dumps({"model": "deepseek-flash", "tools": TOOLS, "messages": messages})
        .encode()
        .replace(b"RESULT", result)
        for messages in ([user("RESULT")], [user("RESULT"), *called(ARGUMENTS, result="RESULT")])
    )
    provider.script = [reply(None, call("weather", ARGUMENTS), reasoning_content="real")]
    with proxy_to(provider.url) as app:
        for body in (packed := pack(first), pack(second)):
            app.post("/chat/completions", content=body, headers={"content-encoding": encoding})
    (_, kept, untouched), (_, headers, repaired) = provider.seen
    assert (kept["content-encoding"], untouched) == (encoding, packed)
    assert "content-encoding" not in headers
    assert repaired.replace(b',"reasoning_content":"real"', b"") == second != repaired
    (run,) = captured()
    assert run.original_of(run.cursor) == second.decode(errors="replace")


@given(st.text(st.sampled_from("\\ud83😀\ud83d\ude00")))
def test_only_half_characters_are_replaced_in_reading(text):
    mended = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    assert read_request(json.dumps({"x": text}).encode()) == {"x": mended}


@pytest.mark.parametrize(
    ("body", "encoding", "why"),
    [
        (gzip.compress(b"{}")[:-4], "gzip", "not valid gzip"),
        (gzip.compress(b" " * 21 * 2**20), "gzip", "20 MB"),
        (b"{}", "br", "not br"),
    ],
    ids=["cut short", "huge", "unknown"],
)
def test_a_body_that_cannot_be_unpacked_passes_and_the_log_says_why(provider, body, encoding, why):
    with proxy_to(provider.url) as app:
        app.post("/chat/completions", content=body, headers={"content-encoding": encoding})
    assert provider.seen[0][2] == body
    assert why in app.log[0]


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
    teach("real", model="a-relays-alias")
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
    repaired = with_field((body % ("", "null", "null")).encode(), "why", {1: '"', 2: "中", 3: ""})
    assert repaired.decode() == body % (',"why":"\\""', '"中"', '""')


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
    repaired = with_field(json.dumps(request, indent=indent).encode(), "why", values)
    for index in values:
        messages[index]["why"] = "新"
    assert json.loads(repaired) == request


def with_field(body, name, values):
    edits = [put(("messages", index, name), value) for index, value in values.items()]
    layout = Layout.of(body, "messages", None)
    return layout.with_items(layout.edited_items(edits))
