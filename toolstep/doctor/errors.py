"""Explaining an error's text: what it means, and the place in the request that it names."""

import re
from itertools import islice

from toolstep.core.errors import (
    FIELD,
    STATUS_LINE,
    KnownError,
    letters,
    recognise,
    rule_for,
    status_in,
)
from toolstep.core.findings import Finding
from toolstep.core.labels import clipped
from toolstep.core.profiles import DEEPSEEK, Profile
from toolstep.core.text import Text
from toolstep.core.wire import Api
from toolstep.doctor.known_errors import FAILURES, UNKNOWN
from toolstep.doctor.rules import RULES

_PLACE = re.compile(
    r"tools\[(?P<tool>\d{1,6})\]\.function_?[dD]eclarations\[(?P<declaration>\d{1,6})\]"
    r"|\b(?P<path>(?:messages|input|tools)\.?\[\d++\](?:\.?\[\d++\]|\.[a-z_]++)*+)"
    # A dotted path names a block's type too, so it is sure only up to its last number.
    r"|\b(?P<dotted>(?:messages|input|tools)(?:\.|', )\d++(?:\.content\.\d++)?)"
    r"|(?:at (?:message )?index |at position |in message\[)(?P<message>\d++)"
    r"""|\bparam\\*+["']?: ?\\*+["'](?P<param>[a-z_.]++)\\*+["']"""
)
_MOST_PLACES = 1000
_NEAR = 400
"""How many characters from its words an error can name its place."""

_REFUSAL = re.compile(
    r"(?=[eEBAIHSs45])"  # Passing over other characters at once keeps a long log quick.
    r"""(?:\berror\\*+["']?: ?\{[^{}]{0,200}?\bmessage\\*+["']?: ?\\*+["']"""
    rf"|\b[Ee]rror(?: code)?:? \(?[45]\d\d\b|{STATUS_LINE}"
    r"""|(?:HTTP|[Ss]tatus:?) [45]\d\d\b|(?<=[ (])[45]\d\d ["<{]"""
    r"""|(?:BadRequest|API|APICall|APIStatus|InternalServer)Error\]?: (?=\w))[^"'\\\n]{0,200}"""
)
"""What only a provider's error looks like, so that it counts even beside a request."""
_COMPLAINT = re.compile(
    r"(?i:error|exception|invalid|fail|unsupported|not (?:support|allow)|must )|错误|报错|失败|非法"
)
_MESSAGE = re.compile(r"""\bmessage\\*+["']?: ?(\\*+["'])(.{1,300}?)\1\s*+[,}]""", re.DOTALL)
_UNSUPPORTED = "(not support|unsupported)"
_KEYWORDS = {
    "result-orphan": r"tool.{0,30}id\b.*not found|unexpected role.{0,12}tool\b",
    "call-unanswered": r"(missing|without|no) tool.?(result|output|response)",
    "arguments-not-json": r"arguments.*json|json.*arguments",
    "choice-without-tools": r"tool_choice.*(requires|only).*tools",
    "choice-unsupported": rf"tool.?choice.*{_UNSUPPORTED}|{_UNSUPPORTED}.*tool.?choice",
    "tools-unsupported": rf"(tool|function).{{0,20}}{_UNSUPPORTED}|not support (tool|function)",
    "context-too-long": r"context.{0,20}(length|size|window)|(prompt|input) is too long",
    "call-id-invalid": r"tool.?call.?id.*(must be|invalid|too long)",
}
"""Every server words the common faults in its own way. These hint at one, and prove nothing."""


def explain_error(text: str, profile: Profile = DEEPSEEK) -> list[Finding]:
    """What each known error message in `text` means."""
    return [explained(error, text, profile.api) for error in recognise(text, profile)]


def explained(error: KnownError, text: str, api: Api) -> Finding:
    places = (
        place
        for place in islice(_PLACE.finditer(text), _MOST_PLACES)
        if error.phrases[0] in letters(text[max(place.start() - _NEAR, 0) : place.end() + _NEAR])
    )
    place = next(places, None)
    pointer = _pointer(place)
    if pointer.startswith("/input"):
        api = "responses"
    elif place and place["dotted"] and "." in place[0]:
        api = "messages"
    message, advice = FAILURES.get(error.rule) or RULES[error.rule].texts(error.api or api)
    wording = FIELD.sub("…", error.wording)
    return Finding(error.rule, "error", pointer, message, advice, wording, error.evidence)


def unknown_error(text: str, status: int = 0) -> Finding:
    """What can be said of an error whose message is unknown: its status, and any place named."""
    rule = rule_for(status or status_in(text))
    message, advice = FAILURES.get(rule, UNKNOWN)
    message_field = _MESSAGE.search(text)
    said = clipped(message_field[2] if message_field else text, 300)
    guess = next((each for each, words in _KEYWORDS.items() if re.search(words, said.lower())), "")
    if guess and not rule:
        likely, advice = FAILURES.get(guess) or RULES[guess].texts("chat")
        message += (
            Text("By its words, it probably means this:", "从措辞看，它很可能是指：") + likely
        )
    pointer = "" if rule else _pointer(_PLACE.search(text))
    return Finding(rule or "error-unknown", "error", pointer, message, advice, said)


def refusal_in(text: str, quoted: str = "") -> str:
    """The first passage of `text` that is a provider's error and is not in `quoted`, or ""."""
    signs = list(_REFUSAL.finditer(text))
    quoted = letters(quoted) if signs else ""
    passages = (text[s.start() : s.end() + _NEAR] for s in signs if letters(s[0]) not in quoted)
    return next(passages, "")


def errors_in(text: str, profile: Profile) -> list[Finding]:
    """What text that is an error and nothing else means, known or not."""
    return explain_error(text, profile) or [unknown_error(refusal_in(text) or text)]


def reads_as_error(text: str) -> bool:
    """Whether text that holds no request could be an error."""
    return bool(_COMPLAINT.search(text) or status_in(text) or recognise(text))


def _pointer(place: re.Match[str] | None) -> str:
    if not place:
        return ""
    if place["tool"]:  # Gemini's clients send one list of declarations, or one list for each.
        return f"/tools/{int(place['tool']) + int(place['declaration'])}"
    if place["message"]:
        return f"/messages/{place['message']}"
    return "/" + "/".join(re.findall(r"\w+", place["path"] or place["dotted"] or place["param"]))
