"""One request passing through the proxy, and its log line and step."""

import time
from dataclasses import dataclass, field, replace

from toolstep.core.delta import Delta
from toolstep.core.json import Json
from toolstep.core.outcome import outcome_of
from toolstep.core.profiles import Profile
from toolstep.core.redact import secrets_in
from toolstep.core.steps import Capture, Cause, Exchange, Failure
from toolstep.core.text import Text, verbatim
from toolstep.core.wire import CHAT, ReplyReader, WireFormat
from toolstep.doctor.rule import CheckedRequest
from toolstep.proxy.body import read_request
from toolstep.proxy.caller import Caller
from toolstep.proxy.parsing import ITEM_BYTES, ParsedRequest
from toolstep.store.redaction import redact_step

NOT_CAPTURED = Text("Not captured.", "未能捕获。")


@dataclass(slots=True, eq=False, repr=False)
class Flow:
    method: str
    base_url: str
    path: str
    """Without the query, which can hold a key."""
    caller: Caller
    root: str = ""
    """What `path` follows, where the provider serves this format away from its base URL."""
    started: float = field(default_factory=time.time)
    seconds: float = 0.0
    status: int = 0
    """The upstream's, or the proxy's own refusal."""
    headers: dict[str, str] = field(default_factory=dict)
    cause: Cause | None = None
    """Why the upstream's response did not reach the client whole."""
    trouble: Text | None = None

    captured: bool = False
    """Whether it is a model call that can be saved. Only such a flow has the fields below."""
    request: ParsedRequest = field(init=False)
    """What the app sent, decompressed."""
    profile: Profile = field(init=False)
    forwarded: bytes = b""
    notes: tuple[Text, ...] = ()
    """How `forwarded` differs from the request."""
    response: ReplyReader = field(default_factory=CHAT.reader)
    clean: bool = False
    """Whether the request is known to hold no secret, and so needs no masking."""

    def capture(self, request: ParsedRequest, profile: Profile) -> None:
        """Take the flow as this model call."""
        self.captured, self.request, self.profile = True, request, profile
        self.forwarded, self.response = request.data, request.wire.reader()

    @property
    def wire(self) -> WireFormat:
        return self.request.wire

    @property
    def url(self) -> str:
        return (self.root or self.base_url) + self.path

    @property
    def changed(self) -> bool:
        return self.captured and self.forwarded != self.request.data

    @property
    def size(self) -> int:
        """Roughly the bytes of memory that it shares with no earlier flow."""
        items = ITEM_BYTES * len(self.request.layout.new) if self.captured else 0
        return 2048 + items + 2 * len(self.forwarded) + len(self.response.body)

    def checked(self) -> CheckedRequest:
        """What the app sent, for the doctor's rules."""
        request = self.request
        return CheckedRequest(request.body, self.profile, self.base_url, viewed=request.view)

    def reset_response(self) -> None:
        self.status, self.headers, self.response = 0, {}, self.wire.reader()
        self.cause = self.trouble = None

    def search_for_secrets(self) -> None:
        """Set `clean`, reading only what the conversation's last clean request did not have."""
        carried, caller = self.request.carried, hash(self.caller)
        searched_for, searched = carried.get("clean", (None, b""))
        old = searched.decode(errors="replace") if searched_for == caller else ""
        text = self.request.data.decode(errors="replace")
        new = "\n".join(Delta.between(old, text).changes(text))
        self.clean = not secrets_in(new, self.caller.credentials)
        if self.clean:
            carried["clean"] = caller, self.request.data

    def masked(self, body: bytes) -> str:
        """What was sent or forwarded, with its secrets masked."""
        text = body.decode(errors="replace")
        return text if self.clean else self.caller.hide(text)

    def masked_request(self) -> Json:
        """The request as it goes upstream, with its secrets masked."""
        return read_request(self.masked(self.forwarded))

    def line(self, *remarks: Text) -> Text:
        """The line for the log, with its secrets masked."""
        head = f"{self.status or '---'} {self.method} {self.path} {self.seconds * 1000:.0f} ms"
        parts = [verbatim(head), *filter(None, [self.trouble]), *self.notes, *remarks]
        en, zh = " | ".join(part.en for part in parts), " | ".join(part.zh for part in parts)
        return Text(*(" ".join(self.caller.hide(line).split()) for line in (en, zh)))

    def step(self) -> Exchange | Failure:
        """The flow as a step, with its secrets masked and its request still whole."""
        original = self.request.data.decode(errors="replace")
        capture = Capture(
            url=self.url,
            request=Delta.whole(self.forwarded.decode(errors="replace")),
            status=0 if self.cause == "no_connection" else self.status,
            headers=self.headers,
            response=self.response.body.decode(errors="replace"),
            original=Delta.whole(original) if self.changed else None,
            notes=self.notes,
        )
        step = outcome_of(capture, self.response.finish(), self.wire)
        if isinstance(step, Failure) and self.cause and capture.status < 300:
            step = replace(step, cause=self.cause, detail=self.trouble.en if self.trouble else "")
        step = replace(step, started=self.started, seconds=self.seconds)
        secrets = self.caller.credentials
        bare = replace(step, capture=replace(capture, request=Delta.whole(""), original=None))
        if self.clean and not redact_step(bare, secrets).masked:
            return step
        return redact_step(step, secrets)
