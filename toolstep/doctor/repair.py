"""Changing a refused request as little as will make it pass."""

from collections.abc import Iterator
from dataclasses import dataclass

from toolstep.core.json import Json, as_object
from toolstep.core.patch import patched, pointer
from toolstep.core.profiles import Profile
from toolstep.core.text import Text
from toolstep.core.wire import Api
from toolstep.doctor.check import severity, violations
from toolstep.doctor.infer import profile_for, unspoken_format
from toolstep.doctor.rule import CheckedRequest, Rule, Violation
from toolstep.doctor.rules import CAUSES, RULES

_ROUNDS = 50
"""One fix can uncover another fault. A request that takes more rounds than this is given up."""


@dataclass(frozen=True, slots=True)
class Repair:
    request: Json
    notes: list[Text]
    """What was changed, invented or dropped, and where."""


def repair(
    request: Json, profile: Profile, base_url: str = "", api: Api | None = None
) -> Repair | None:
    """The request with every error fixed. None if it has none, or one that cannot be fixed."""
    draft, notes = as_object(request), list[Text]()
    if not api and unspoken_format(draft):
        return None
    profile = profile_for(draft, profile, base_url, api)
    for _ in range(_ROUNDS):
        checked = CheckedRequest(draft, profile, base_url)
        errors = _first(_errors(rule, checked) for rule in RULES.values())
        if not errors:
            return Repair(draft, notes) if notes else None
        # Fixing a symptom, such as a result whose call went unread, would throw data away.
        causes = _first(list(violations(rule, checked)) for rule in CAUSES)
        fixes = [(pointer(error.path), error.fix) for error in causes or errors if error.fix]
        if not fixes:
            return None
        draft = patched(draft, [edit for _, fix in fixes for edit in fix.edits])
        notes += [Text(f"{at}: {fix.note.en}", f"{at}：{fix.note.zh}") for at, fix in fixes]
    return None


def _first(by_rule: Iterator[list[Violation]]) -> list[Violation]:
    """The violations of the first rule that has any. Two rules' fixes could conflict."""
    return next(filter(None, by_rule), [])


def _errors(rule: Rule, request: CheckedRequest) -> list[Violation]:
    found = violations(rule, request)
    return [each for each in found if severity(rule, each, request.profile) == "error"]
