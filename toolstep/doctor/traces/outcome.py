"""Explaining a traced call that got no reply."""

from dataclasses import replace

from toolstep.core.errors import recognise
from toolstep.core.findings import Finding
from toolstep.core.patch import pointer
from toolstep.core.profiles import Profile
from toolstep.core.text import Text
from toolstep.doctor.check import check, confirming
from toolstep.doctor.errors import errors_in
from toolstep.doctor.repair import Repair, repair
from toolstep.doctor.traces.call import ModelCall

_UNCONFIRMED = Text(
    "The trace shows this, but no error confirms that it was sent so.",
    "trace 中是这样记录的，但没有报错能证实实际发送的也是如此。",
)
_DROPPED = Text(
    "The trace holds the reasoning, so the client or a gateway left it out.",
    "trace 中保存着思考内容，可见是客户端或网关没有发送它。",
)
_AS_TRACED = Text(
    "Send the request as it was traced, with its reasoning.",
    "按 trace 记录的样子发送，带上思考内容。",
)


def unanswered(call: ModelCall, profile: Profile, url: str) -> tuple[list[Finding], Repair | None]:
    """What the call's error means, placed in the request where that shows it, and the repair."""
    reported = errors_in(call.error, profile) if call.error else []
    if not call.has_messages:
        return reported, None
    known, api = recognise(call.error, profile), call.wire.api
    profile = confirming(profile, known, check(call.request, profile, url, api))
    errors = [each for each in check(call.request, profile, url, api) if each.severity == "error"]
    if placed := [each for each in errors if any(each.rule in error.alike for error in known)]:
        return placed, repair(call.request, profile, url, api)
    lost = next((each for each in reported if each.rule == "reasoning-missing"), None)
    if lost and (reasoned := [message for message in call.messages if message.reasoning_in_place]):
        lost = replace(lost, pointer=pointer(reasoned[0].path), message=lost.message + _DROPPED)
        return [lost], None if errors else Repair(call.request, [_AS_TRACED])
    doubted = (replace(e, severity="warning", message=e.message + _UNCONFIRMED) for e in errors)
    return [*reported, *doubted], None
