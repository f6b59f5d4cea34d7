"""Judging what a model sent back."""

from dataclasses import replace

from toolstep.core.findings import Finding
from toolstep.core.json import Json, as_text
from toolstep.core.wire import CHOICE_MODES, Api, WireFormat
from toolstep.doctor.replies import rules, streams
from toolstep.doctor.replies.rule import CheckedReply, Field, ReplyRule

_NO_ANSWER = (
    rules.call_as_text,
    rules.reasoning_only,
    rules.call_missing,
    rules.reply_empty,
)
"""Each of these would explain those after it, so only the first that applies is reported."""
_OTHERS = (
    rules.arguments_broken,
    rules.reasoning_in_text,
    streams.stream_index_shared,
    streams.stream_index_missing,
    streams.stream_name_repeated,
    streams.stream_finish_missing,
)

_POINTERS: dict[Api, dict[Field, str]] = {
    "chat": {
        "text": "/choices/0/message/content",
        "reasoning": "/choices/0/message",
        "calls": "/choices/0/message/tool_calls",
        "ending": "/choices/0/finish_reason",
    },
    "responses": {"text": "/output", "ending": "/status"},
    "messages": {"text": "/content", "ending": "/stop_reason"},
}


def check_reply(reply: CheckedReply) -> list[Finding]:
    """Every fault in a reply. Pointers are into the response, as it would be if not streamed."""
    if failure := _findings(rules.reply_failed, reply):
        return failure
    applicable = () if reply.has_other_output else _NO_ANSWER
    first: list[Finding] = next(filter(None, (_findings(rule, reply) for rule in applicable)), [])
    return first + [finding for rule in _OTHERS for finding in _findings(rule, reply)]


def read_response(body: str, wire: WireFormat) -> CheckedReply:
    """Read a whole response or a stream, whose request is not known."""
    reply = wire.read_reply(body.encode())
    return CheckedReply(
        wire,
        wire.message(reply.items),
        reply.finish_reason,
        body=body,
        error=reply.error,
        complete=reply.complete,
        items=reply.items,
    )


def answering(request: Json, reply: CheckedReply) -> CheckedReply:
    """The reply, with the tools that its request offered and the choice that it forced."""
    view = reply.wire.view(request)
    known = view.choice in CHOICE_MODES
    choice = as_text(view.chosen) if view.choice == "named" else view.choice if known else None
    return replace(reply, tools=view.tools, choice=choice if view.tools else None)


def _findings(rule: ReplyRule, reply: CheckedReply) -> list[Finding]:
    pointers = _POINTERS[reply.wire.api]
    return [
        Finding(
            rule.id,
            "warning" if flaw.tolerated else rule.severity,
            pointers.get(flaw.field, pointers["text"]),
            rule.message + flaw.detail if flaw.detail else rule.message,
            flaw.advice or rule.advice,
            reply.error,
            rule.evidence,
        )
        for flaw in rule.find(reply)
    ]
