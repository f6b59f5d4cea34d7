import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.provider import call, reply, stream
from toolstep.core.json import dumps
from toolstep.core.wire import CHAT, ToolCall

STREAM = stream(
    {"role": "assistant", "content": None, "reasoning_content": ""},
    {"role": "assistant", "reasoning_content": "想一想"},
    {"tool_calls": [call("f", "", "a", index=0), call("g", "{", "b", index=1)]},
    {"tool_calls": [{"index": 0, "function": {"arguments": "{}"}}]},
    {"tool_calls": [{"index": 1, "id": "", "function": {"name": "g", "arguments": "}"}}]},
    finish="tool_calls",
).body

KEYS = [
    "choices",
    "delta",
    "message",
    "tool_calls",
    "function",
    "index",
    "id",
    "content",
    "error",
    "usage",
    "arguments",
]
JSON = st.recursive(
    st.none() | st.integers(0, 2) | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4)
    ),
)


@given(st.integers(1, 200), st.sampled_from(["\n", "\r\n"]))
def test_a_stream_reads_the_same_however_it_is_split(size, newline):
    data = (": keep-alive\n\n" + STREAM).replace("\n", newline).encode()
    reader = CHAT.reader()
    for start in range(0, len(data), size):
        reader.feed(data[start : start + size])
    message = reader.finish().items[0]
    assert (message["role"], message["reasoning_content"]) == ("assistant", "想一想")
    assert list(CHAT.message([message]).calls) == [
        ToolCall("a", "f", "{}"),
        ToolCall("b", "g", "{}"),
    ]


def test_calls_with_one_index_or_none_stay_apart():
    for extra, ids in [({"index": 0}, "ab"), ({}, "ab"), ({}, ["", ""])]:
        body = stream(*({"tool_calls": [call("f", "{}", id, **extra)]} for id in ids)).body
        assert [c.arguments for c in CHAT.message(CHAT.read_reply(body.encode()).items).calls] == [
            "{}",
            "{}",
        ]


def test_text_that_a_stream_sends_as_parts_is_not_lost():
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Six sevens."}]}
    pieces = ["", [thought], [thought, {"type": "text", "text": "It"}], " is 42."]
    read = CHAT.read_reply(stream(*({"content": piece} for piece in pieces)).body.encode())
    assert read.items[0]["content"] == "It is 42."


def streamed_call(*functions):
    deltas = ({"tool_calls": [{"index": 0, "function": function}]} for function in functions)
    return CHAT.message(CHAT.read_reply(stream(*deltas).body.encode()).items).calls[0]


@pytest.mark.parametrize("names", [["get_", "time"], ["get_time"] * 2, ["", "get_time", "", None]])
def test_a_name_may_be_streamed_in_pieces_or_repeated(names):
    assert streamed_call(*({"name": name} for name in names)).name == "get_time"


def test_arguments_that_are_streamed_as_an_object_arrive_unchanged():
    arguments = {"due": None, "content": ["a"], "options": {"name": "b", "tool_calls": [1]}}
    assert streamed_call({"arguments": ""}, {"arguments": arguments}).parsed() == arguments


def test_blank_lines_may_come_before_a_body():
    assert CHAT.read_reply(b"\n\n\n" + reply("hi").body.encode()).items[0]["content"] == "hi"


def test_an_empty_list_of_calls_is_not_sent_back():
    assert "tool_calls" not in CHAT.read_reply(reply("hi", tool_calls=[]).body.encode()).items[0]


def test_an_unreadable_chunk_spoils_the_reply():
    assert not CHAT.read_reply(("data: {oops\n\n" + STREAM).encode()).complete


def test_errors_are_unwrapped():
    assert CHAT.read_reply(b'[{"error": {"message": "from Gemini"}}]').error == "from Gemini"
    wrapped = b'{"error": {"message": "Provider error", "metadata": {"raw": "the cause"}}}'
    assert CHAT.read_reply(wrapped).error == "Provider error: the cause"


@given(st.lists(JSON, max_size=4))
def test_any_deltas_give_a_message_that_can_be_sent(deltas):
    message = CHAT.read_reply(stream(*deltas).body.encode()).items[0]
    assert message["content"] is not None or message["tool_calls"]


@given(JSON.map(dumps).map(str.encode) | st.binary())
def test_any_body_is_complete_only_with_a_message(body):
    read = CHAT.read_reply(body)
    assert read.items or not read.complete


@given(st.text(), st.integers(0, 20))
def test_text_may_be_split_between_the_halves_of_a_character(text, cut):
    units = f"😀{text}😀".encode("utf-16-le")
    halves = (
        part.decode("utf-16-le", "surrogatepass") for part in (units[: 2 * cut], units[2 * cut :])
    )
    read = CHAT.read_reply(stream(*({"content": half} for half in halves)).body.encode())
    assert (read.complete, read.items[0]["content"]) == (True, f"😀{text}😀")


def test_half_a_character_that_stays_alone_is_replaced_wherever_it_is():
    half = "\ud83d"
    read = CHAT.read_reply(
        reply(f"a{half}b", call(half, half), finish=half, **{half: [half]}).body.encode()
    )
    assert read.items[0]["content"] == "a\ufffdb"
    assert dumps([read.items[0], read.finish_reason]).count("\ufffd") == 6
    assert CHAT.read_reply(b'{"error": {"code": "\\ud83d"}}').error == '{"code":"\ufffd"}'
    assert not CHAT.read_reply(reply(half, x=float("nan")).body.encode()).complete


def test_a_byte_order_mark_costs_no_chunk():
    for body in (reply("hi").body, stream({"content": "h"}, {"content": "i"}).body):
        assert CHAT.read_reply(body.encode("utf-8-sig")).items[0]["content"] == "hi"


def test_a_count_that_cannot_be_one_is_zero():
    usage = {"prompt_tokens": -5, "completion_tokens": 10**400}
    assert CHAT.read_reply(dumps({"usage": usage}).encode()).usage.total == 0
