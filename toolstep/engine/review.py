"""The doctor's findings on a run's replies. They are computed on demand, and never saved."""

from dataclasses import replace

from toolstep.core.branch import Branch
from toolstep.core.findings import Finding
from toolstep.core.steps import Exchange, Failure, Message, Step, role_of
from toolstep.doctor.replies import check_reply, read_response
from toolstep.doctor.replies.repeats import check_repeats
from toolstep.doctor.replies.rule import CheckedReply
from toolstep.engine import edits


def review(step: Step, branch: Branch) -> list[Finding]:
    """Return the findings for the reply in `step`, which is on `branch` or follows its tip."""
    reply = _checked(step, branch)
    return check_reply(reply) if reply else []


def repeats(branch: Branch) -> list[Finding]:
    return check_repeats(step.view for step in branch.message_steps)


def is_no_answer(branch: Branch) -> bool:
    """Whether the turn ended in a reply that has an error, such as a call written as text."""
    reply = _last(branch)
    return reply is not None and any(finding.severity == "error" for finding in check_reply(reply))


def as_a_call(branch: Branch) -> Message | None:
    """If the last reply wrote its calls as text, return a replacement that really makes them."""
    reply = _last(branch)
    if not (reply and reply.written and (written := reply.written[1]).calls):
        return None
    text = written.prose if reply.written[0] == "text" else reply.spoken.text
    calls = [(call.name, call.arguments) for call in written.calls]
    return edits.reply(text, calls, reply.spoken.reasoning, reply.wire)


def _last(branch: Branch) -> CheckedReply | None:
    """The reply that ends the turn, if one does."""
    if branch.answer is None or (step := branch.last_reply) is None:
        return None
    return _checked(step, branch)


def _checked(step: Step, branch: Branch) -> CheckedReply | None:
    """Return the step's reply for the rules, or None if it was typed or has an injected fault."""
    if not isinstance(step, Failure) and role_of(step) != "assistant":
        return None
    before = branch.before(step)
    wire, tools = before.setup.wire, [tool.view for tool in before.setup.tools]
    match step:
        case Exchange(injected=False, capture=capture):
            reply = CheckedReply(
                wire, step.view, step.finish_reason, body=capture.response, items=step.items
            )
            if step.edited:  # The user wrote the request, so the settings do not describe it.
                return reply
            choice = before.next_choice if tools else None
            return replace(reply, tools=tools, choice="required" if choice == "any" else choice)
        case Message(reconstructed=True):
            return CheckedReply(wire, step.view, tools=tools or None, items=step.items)
        case Failure(cause="server_error", retry_in=None, capture=capture) if capture:
            reply = read_response(capture.response, wire)
            return reply if reply.failed else None
    return None
