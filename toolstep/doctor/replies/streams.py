"""Quirks of a Chat Completions stream that toolstep reads through, but that break other clients."""

from collections import Counter
from collections.abc import Iterator

from toolstep.core.json import Json, as_text
from toolstep.core.patch import found_at
from toolstep.core.text import Text
from toolstep.doctor.replies.rule import CheckedReply, Flaw, reply_rule

_ADVICE = Text(
    "Likely cause: the server or a gateway. Update it, or turn streaming off in such a client.",
    "可能的原因：服务端或网关。请升级它，或在这类客户端中关闭流式输出。",
)


@reply_rule(
    "warning",
    Text(
        "Streamed calls share one index. A client that goes by the index joins them into one.",
        "流中的多个调用共用同一个 index。按 index 拼接的客户端会把它们合成一个。",
    ),
    _ADVICE,
    "apache/maka/issues/1976",
)
def stream_index_shared(reply: CheckedReply) -> Iterator[Flaw]:
    identified = (piece for piece in reply.call_pieces if _is_indexed(piece) and piece.get("id"))
    pairs = {(piece["index"], as_text(piece["id"])) for piece in identified}
    if len(pairs) > len(dict(pairs)):
        yield Flaw("calls")


@reply_rule(
    "warning",
    Text(
        "A streamed call has no index. Some clients crash on that, or drop the call.",
        "流中的调用没有 index。有些客户端会因此崩溃，或丢弃该调用。",
    ),
    _ADVICE,
    "AstrBotDevs/AstrBot/pull/6692",
)
def stream_index_missing(reply: CheckedReply) -> Iterator[Flaw]:
    if not all(map(_is_indexed, reply.call_pieces)):
        yield Flaw("calls")


@reply_rule(
    "warning",
    Text(
        "The stream repeats a call's name on its later pieces. A client that joins the pieces "
        "gets the name several times over.",
        "流在后续分片中重复了调用的名称。逐片拼接的客户端会得到重复多遍的名称。",
    ),
    _ADVICE,
    "SillyTavern/SillyTavern/pull/5948",
)
def stream_name_repeated(reply: CheckedReply) -> Iterator[Flaw]:
    named = Counter(as_text(found_at(piece, ("function", "name"))) for piece in reply.call_pieces)
    if named.total() - named[""] > len(reply.message.calls):
        yield Flaw("calls")


@reply_rule(
    "warning",
    Text(
        "The stream is whole, but gives no finish reason. Some agents stop there.",
        "流是完整的，但没有给出结束原因。有些 agent 会就此停止。",
    ),
    _ADVICE,
    "OpenRouterTeam/ai-sdk-provider/issues/420",
)
def stream_finish_missing(reply: CheckedReply) -> Iterator[Flaw]:
    if not reply.finish_reason and reply.body.rstrip().endswith("[DONE]"):
        yield Flaw("ending")


def _is_indexed(piece: Json) -> bool:
    return isinstance(piece.get("index"), int)
