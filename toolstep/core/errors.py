"""Recognising a provider's error, however a gateway, an SDK or a log has wrapped it.

This serves a pasted error and a live failure alike. The message decides, and the status only
where the message is unknown, because providers give the same fault different statuses.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache
from http import HTTPStatus

from toolstep.core.findings import Evidence
from toolstep.core.profiles import DEEPSEEK, PROFILES, Profile
from toolstep.core.profiles.wordings import WORDINGS
from toolstep.core.steps import Cause
from toolstep.core.wire import Api

FIELD = re.compile(r"\{\w+\}")
_SHORTEST_PHRASE = 12
"""In bytes. A shorter phrase is too common to identify an error."""
_ESCAPE = re.compile(r"\\u([0-9a-f]{4})|\\[nrt]|&#?\w{1,8};|\x1b\[[\d;]*+m")
_PUNCTUATION = bytes(byte for byte in range(128) if not chr(byte).isalnum())

_CAUSES: dict[str, Cause] = {
    "key-refused": "unauthorized",
    "no-balance": "no_balance",
    "rate-limited": "rate_limited",
    "overloaded": "server_error",
}
"""Every other error is a refusal."""
_BY_STATUS = {401: "key-refused", 402: "no-balance", 403: "access-denied", 429: "rate-limited"}
_BY_TYPE = {
    "authentication_error": 401,
    "permission_error": 403,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "overloaded_error": 529,
    "server_error": 500,
    "invalid_request_error": 400,
}
"""What an error's `type` or `code` stands for where it has no status, as inside a stream."""
_REASONS = "|".join(status.phrase for status in HTTPStatus if status >= 400)
STATUS_LINE = rf"[45]\d\d (?:{_REASONS})"
_STATUS = re.compile(
    rf"(?:(?:code|status|error|http)\W{{1,6}}|\A\W*+|(?={STATUS_LINE}))([45]\d\d)\b", re.IGNORECASE
)
_PLAINEST = ("call-unanswered", "result-orphan")
"""The rules to report when several share a message: they hold whatever the request was."""


@dataclass(frozen=True, slots=True)
class KnownError:
    rule: str
    wording: str
    evidence: Evidence
    api: Api | None = None
    """The format that it belongs to, if only one."""
    alike: frozenset[str] = frozenset()
    """The ids of all rules whose error message is this one or a part of it."""

    @property
    def phrases(self) -> list[str]:
        return _phrases(self.wording)


def recognise(text: str, profile: Profile = DEEPSEEK) -> list[KnownError]:
    """The known errors in `text`. One that is only a part of another is left out."""
    holds = cache(letters(text).__contains__)  # Many wordings share a phrase.
    sharing: dict[str, list[KnownError]] = defaultdict(list)
    for error in _known(profile.name, profile.api):
        if all(map(holds, error.phrases)):
            sharing["".join(error.phrases)].append(error)
    by_rule: dict[str, KnownError] = {}
    for words, (first, *_) in sharing.items():
        if not any(words != longer and words in longer for longer in sharing):
            alike = {each.rule for part in sharing if part in words for each in sharing[part]}
            by_rule.setdefault(first.rule, replace(first, alike=frozenset(alike)))
    return list(by_rule.values())


def cause_of(text: str, status: int = 0) -> Cause | None:
    """The kind of failure that an error reports. None if neither it nor a status says."""
    if known := recognise(text):
        causes = [_CAUSES.get(error.rule, "refused") for error in known]
        return next((cause for cause in _CAUSES.values() if cause in causes), "refused")
    status = status or status_in(text)
    if status == 408:
        return "timeout"
    return _CAUSES.get(rule_for(status), "refused") if status else None


def status_in(text: str) -> int:
    """The HTTP status that an error's text gives or implies, or 0."""
    if given := _STATUS.search(text):
        return int(given[1])
    return next((status for kind, status in _BY_TYPE.items() if kind in text), 0)


def rule_for(status: int) -> str:
    """The id of the error that a status means by itself, or "" if it says too little."""
    return "overloaded" if status >= 500 else _BY_STATUS.get(status, "")


def letters(text: str) -> str:
    """Keep only letters and digits, in lower case, so that quoting cannot affect a match."""
    unescaped = _ESCAPE.sub(lambda escape: chr(int(escape[1] or "20", 16)), text.lower())
    return re.sub(
        r"\W", "", unescaped.encode(errors="ignore").translate(None, _PUNCTUATION).decode()
    )


@cache
def _known(provider: str, api: Api) -> list[KnownError]:
    """Return every known error: those of `_PLAINEST` first, then this format's and provider's."""
    profiles = [profile.speaking(each) for profile in PROFILES.values() for each in profile.apis]
    profiles.sort(key=lambda profile: (profile.api != api, profile.name != provider))
    known = [
        KnownError(rule, policy.wording, policy.evidence, profile.api)
        for profile in profiles
        for rule, policy in profile.rules.items()
    ]
    known += [KnownError(rule, *each) for rule, rows in WORDINGS.items() for each in rows.items()]
    return sorted((each for each in known if each.phrases), key=lambda e: e.rule not in _PLAINEST)


@cache
def _phrases(wording: str) -> list[str]:
    parts = map(letters, FIELD.split(wording))
    return [part for part in parts if len(part.encode()) >= _SHORTEST_PHRASE]
