"""Changing a refused request as little as will make it pass."""

from copy import deepcopy
from dataclasses import dataclass

from pydantic_core import from_json

from toolstep.core.profiles import Profile
from toolstep.core.text import Text
from toolstep.core.wire import Json, as_object, dumps
from toolstep.doctor.check import faults, severity
from toolstep.doctor.edits import apply, pointer
from toolstep.doctor.rule import Case, Fault, Rule
from toolstep.doctor.rules import RULES

_ROUNDS = 50
"""One fix can uncover another fault. A request that takes more rounds than this is given up."""


@dataclass(frozen=True, slots=True)
class Repair:
    request: Json
    notes: list[Text]
    """What was changed, invented or dropped, and where."""


def repair(request: Json, profile: Profile, base_url: str = "") -> Repair | None:
    """The request with every error fixed. None if it has none, or one that cannot be fixed."""
    draft: Json = from_json(dumps(as_object(request)))  # A copy that shares no parts.
    notes: list[Text] = []
    for _ in range(_ROUNDS):
        case = Case(draft, profile, base_url)
        errors = next(filter(None, (_errors(rule, case) for rule in RULES.values())), None)
        if errors is None:
            return Repair(draft, notes) if notes else None
        fixes = [(pointer(fault.path), fault.fix) for fault in errors if fault.fix]
        if not fixes:
            return None
        apply(draft, deepcopy([edit for _, fix in fixes for edit in fix.edits]))
        notes += [Text(f"{at}: {fix.note.en}", f"{at}：{fix.note.zh}") for at, fix in fixes]
    return None


def _errors(rule: Rule, case: Case) -> list[Fault]:
    return [fault for fault in faults(rule, case) if severity(rule, fault, case.profile) == "error"]
