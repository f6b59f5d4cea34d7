"""Judging a request as a provider would, without sending it."""

import re
from collections.abc import Callable, Iterator

from toolstep.core.findings import Finding, Severity
from toolstep.core.profiles import DEEPSEEK, Profile
from toolstep.core.wire import Json, as_object
from toolstep.doctor.edits import pointer
from toolstep.doctor.rule import Case, Fault, Rule, never
from toolstep.doctor.rules import STAGES


def check(request: Json, profile: Profile, base_url: str = "") -> list[Finding]:
    """Every fault in a request, in the order in which the provider would meet them."""
    return list(_findings(Case(as_object(request), profile, base_url)))


def check_tools(tools: list[Json], profile: Profile, base_url: str = "") -> list[Finding]:
    """The faults in the names and schemas of tools."""
    findings = check({"tools": tools}, profile, base_url)
    return [finding for finding in findings if finding.pointer.startswith("/tools/")]


def refusal(
    request: Json, base_url: str = "", restorable: Callable[[str], bool] = never
) -> str | None:
    """The message of the 400 with which hosted DeepSeek would answer, if it would.

    `restorable(call_id)` says whether the server remembers the reasoning behind a call.
    """
    hosted = DEEPSEEK.base_url + ("/beta" if Case({}, DEEPSEEK, base_url).on_beta else "")
    findings = _findings(Case(as_object(request), DEEPSEEK, hosted, restorable))
    return next((finding.wording for finding in findings if finding.severity == "error"), None)


def faults(rule: Rule, case: Case) -> Iterator[Fault]:
    """What a rule finds, if the provider applies it to this model."""
    policy = case.profile.rules.get(rule.id)
    if policy and (not policy.models or re.match(policy.models, str(case.request.get("model")))):
        yield from rule.find(case)


def severity(rule: Rule, fault: Fault, profile: Profile) -> Severity:
    return "warning" if fault.tolerated else profile.rules[rule.id].severity


def _findings(case: Case) -> Iterator[Finding]:
    for stage in STAGES:
        found = [(rule, fault) for rule in stage for fault in faults(rule, case)]
        for rule, fault in sorted(found, key=lambda pair: _position(pair[1])):
            policy = case.profile.rules[rule.id]
            yield Finding(
                rule.id,
                severity(rule, fault, case.profile),
                pointer(fault.path),
                rule.message + fault.detail if fault.detail else rule.message,
                rule.advice,
                "" if fault.tolerated else policy.wording.format_map(fault.facts),
                policy.evidence,
            )


def _position(fault: Fault) -> float:
    if fault.noticed_at is not None:
        return fault.noticed_at
    return next((key for key in fault.path if isinstance(key, int)), 0)
