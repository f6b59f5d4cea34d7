"""What happened to one request, as a log line and as a step."""

import time
from dataclasses import dataclass, field, replace

from toolstep.core.delta import Delta
from toolstep.core.keys import MASK
from toolstep.core.outcome import outcome_of
from toolstep.core.steps import Capture, Cause, Exchange, Failure
from toolstep.core.text import Text
from toolstep.core.wire import dumps, loads
from toolstep.doctor.check import check
from toolstep.proxy.caller import Caller
from toolstep.proxy.chat import Chat

_KEPT_HEADERS = ("content-type", "retry-after", "x-request-id", "x-ds-trace-id")


@dataclass
class Passage:
    method: str
    path: str
    """Below the base URL, and without the query, which can hold a key."""
    caller: Caller
    started: float = field(default_factory=time.time)
    seconds: float = 0.0
    chat: Chat | None = None
    status: int = 0
    """The upstream's, or the proxy's own refusal."""
    headers: dict[str, str] = field(default_factory=dict)
    cause: Cause | None = None
    """Why the upstream's response did not reach the client whole."""
    trouble: Text | None = None

    @property
    def size(self) -> int:
        """About how many bytes it holds in memory, parsed JSON included."""
        chat = self.chat
        return 4096 + (4 * len(chat.forwarded) + 2 * len(chat.reader.body) if chat else 0)

    def line(self, *remarks: Text) -> Text:
        head = f"{self.status or '---'} {self.method} {self.path} {self.seconds * 1000:.0f} ms"
        notes = self.chat.notes if self.chat else ()
        parts = [Text(head, head), *filter(None, [self.trouble]), *notes, *remarks]
        en, zh = " | ".join(part.en for part in parts), " | ".join(part.zh for part in parts)
        return Text(*(" ".join(self.caller.hide(line).split()) for line in (en, zh)))


def findings_of(chat: Chat) -> Text:
    """The faults in what the app sent, with the last place of each."""
    case = chat.case
    findings = check(case.request, case.profile, case.base_url)
    last = {(finding.severity, finding.rule): finding.pointer or "/" for finding in findings}
    en = [f"{severity} {rule} {at}" for (severity, rule), at in sorted(last.items())]
    zh = [line.replace("error ", "错误 ", 1).replace("warning ", "警告 ", 1) for line in en]
    return Text(", ".join(en) or "no findings", "，".join(zh) or "未发现问题")


def step_of(passage: Passage, chat: Chat) -> Exchange | Failure:
    """The step, with no credential left in it. Its request is whole, not yet a delta."""
    hide = passage.caller.hide
    forwarded = hide(chat.forwarded.decode())
    reply, response = chat.reader.finish(), hide(chat.reader.body.decode(errors="replace"))
    message = hide(said := dumps(reply.message))
    if message != said and MASK not in response:
        response = MASK  # A stream spelt a key out in pieces.
    headers = passage.headers
    capture = Capture(
        url=hide(chat.case.base_url + passage.path),
        request=Delta.between("", forwarded),
        status=0 if passage.cause == "no_connection" else passage.status,
        headers={name: hide(headers[name]) for name in _KEPT_HEADERS if name in headers},
        response=response,
        original=Delta.between(forwarded, hide(chat.sent.decode())) if chat.notes else None,
        notes=chat.notes,
    )
    step = outcome_of(capture, replace(reply, message=loads(message), error=hide(reply.error)))
    if isinstance(step, Failure) and passage.cause and capture.status < 300:
        detail = hide(passage.trouble.en) if passage.trouble else ""
        step = replace(step, cause=passage.cause, detail=detail)
    return replace(step, started=passage.started, seconds=passage.seconds)
