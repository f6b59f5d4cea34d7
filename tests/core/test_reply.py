from hypothesis import given
from hypothesis import strategies as st

from tests.provider import call, reply, stream
from toolstep.core.reply import ReplyReader, read_reply
from toolstep.core.wire import ToolCall, calls_of, dumps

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
    reader = ReplyReader()
    for start in range(0, len(data), size):
        reader.feed(data[start : start + size])
    message = reader.finish().message
    assert (message["role"], message["reasoning_content"]) == ("assistant", "想一想")
    assert calls_of(message) == [ToolCall("a", "f", "{}"), ToolCall("b", "g", "{}")]


def test_calls_with_one_index_or_none_stay_apart():
    for extra, ids in [({"index": 0}, "ab"), ({}, "ab"), ({}, ["", ""])]:
        body = stream(*({"tool_calls": [call("f", "{}", id, **extra)]} for id in ids)).body
        assert [c.arguments for c in calls_of(read_reply(body.encode()).message)] == ["{}", "{}"]


def test_blank_lines_may_come_before_a_body():
    assert read_reply(b"\n\n\n" + reply("hi").body.encode()).message["content"] == "hi"


def test_an_empty_list_of_calls_is_not_sent_back():
    assert "tool_calls" not in read_reply(reply("hi", tool_calls=[]).body.encode()).message


def test_an_unreadable_chunk_spoils_the_reply():
    assert not read_reply(("data: {oops\n\n" + STREAM).encode()).complete


def test_errors_are_unwrapped():
    assert read_reply(b'[{"error": {"message": "from Gemini"}}]').error == "from Gemini"
    wrapped = b'{"error": {"message": "Provider error", "metadata": {"raw": "the cause"}}}'
    assert read_reply(wrapped).error == "Provider error: the cause"


@given(st.lists(JSON, max_size=4))
def test_any_deltas_give_a_message_that_can_be_sent(deltas):
    message = read_reply(stream(*deltas).body.encode()).message
    assert message["content"] is not None or message["tool_calls"]


@given(JSON.map(dumps).map(str.encode) | st.binary())
def test_any_body_is_complete_only_with_a_message(body):
    read = read_reply(body)
    assert read.message or not read.complete


@given(st.text(), st.integers(0, 20))
def test_text_may_be_split_between_the_halves_of_a_character(text, cut):
    units = f"😀{text}😀".encode("utf-16-le")
    halves = (
        part.decode("utf-16-le", "surrogatepass") for part in (units[: 2 * cut], units[2 * cut :])
    )
    read = read_reply(stream(*({"content": half} for half in halves)).body.encode())
    assert (read.complete, read.message["content"]) == (True, f"😀{text}😀")


def test_half_a_character_that_stays_alone_is_replaced_wherever_it_is():
    half = "\ud83d"
    read = read_reply(
        reply(f"a{half}b", call(half, half), finish=half, **{half: [half]}).body.encode()
    )
    assert read.message["content"] == "a\ufffdb"
    assert dumps([read.message, read.finish_reason]).count("\ufffd") == 6
    assert read_reply(b'{"error": {"code": "\\ud83d"}}').error == '{"code":"\ufffd"}'
    assert not read_reply(reply(half, x=float("nan")).body.encode()).complete


def test_a_byte_order_mark_costs_no_chunk():
    for body in (reply("hi").body, stream({"content": "h"}, {"content": "i"}).body):
        assert read_reply(body.encode("utf-8-sig")).message["content"] == "hi"


def test_a_count_that_cannot_be_one_is_zero():
    usage = {"prompt_tokens": -5, "completion_tokens": 10**400}
    assert read_reply(dumps({"usage": usage}).encode()).usage.total == 0
