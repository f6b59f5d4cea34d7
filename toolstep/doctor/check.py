"""Judging a request as a provider would, without sending it."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from toolstep.core.errors import KnownError
from toolstep.core.findings import Finding, Severity
from toolstep.core.json import Json, as_object
from toolstep.core.patch import pointer
from toolstep.core.profiles import DEEPSEEK, PROFILES, Policy, Profile
from toolstep.core.text import Text
from toolstep.core.wire import Api
from toolstep.doctor.infer import profile_for, unspoken_format
from toolstep.doctor.rule import CheckedRequest, Rule, Violation, is_beta, never
from toolstep.doctor.rules import STAGES

_CONFIRMED = Text("The provider's error shows that it was refused.", "服务商的报错表明它被拒绝了。")


def check(
    request: Json, profile: Profile, base_url: str = "", api: Api | None = None
) -> list[Finding]:
    """Every fault in a request, in the order in which the provider would meet them.

    Unless `api` gives the format, it is told from the address, or else from the request.
    """
    request = as_object(request)
    if not api and (name := unspoken_format(request)):
        return [not_judged(name)]
    profile = profile_for(request, profile, base_url, api)
    return list(findings_in(CheckedRequest(request, profile, base_url)))


def check_tools(tools: list[Json], profile: Profile, base_url: str = "") -> list[Finding]:
    """The faults in the names and schemas of tools, which are written for Chat Completions."""
    request = CheckedRequest({"tools": tools}, replace(profile, api="chat"), base_url)
    return [finding for finding in findings_in(request) if finding.pointer.startswith("/tools/")]


def not_judged(name: str) -> Finding:
    return Finding(
        "format-unspoken",
        "warning",
        "",
        Text(
            f"This request is in the {name} format, which the doctor does not judge.",
            f"这个请求使用 {name} 格式，诊断功能不对它作判断。",
        ),
        Text(
            "It reads Chat Completions, Responses and Anthropic's Messages.",
            "目前支持 Chat Completions、Responses 和 Anthropic 的 Messages。",
        ),
    )


def refusal(
    request: Json, base_url: str = "", restorable: Callable[[str], bool] = never, api: Api = "chat"
) -> str | None:
    """The message of the 400 with which hosted DeepSeek would answer, if it would.

    `restorable(call_id)` says whether the server remembers the reasoning behind a call.
    """
    hosted = DEEPSEEK.base_url + ("/beta" if is_beta(base_url) else "")
    findings = findings_in(
        CheckedRequest(as_object(request), DEEPSEEK.speaking(api), hosted, restorable)
    )
    return next((finding.wording for finding in findings if finding.severity == "error"), None)


def confirming(profile: Profile, errors: list[KnownError], found: list[Finding]) -> Profile:
    """The profile, made to enforce the rule behind each error that `found` does not explain."""
    refused = {finding.rule for finding in found if finding.severity == "error"}
    # A gateway can apply another provider's rule, but not another format's.
    speakers = [each for each in PROFILES.values() if profile.api in each.apis]
    possible = {rule for each in speakers for rule in each.speaking(profile.api).rules}
    policies = {
        rule: Policy(error.evidence, confirmed=True)
        for error in errors
        if error.alike.isdisjoint(refused)
        for rule in error.alike & possible
    }
    return replace(profile, rules={**profile.rules, **policies})


def violations(rule: Rule, request: CheckedRequest) -> Iterator[Violation]:
    """What a rule finds, if the provider applies it to this model."""
    policy = request.profile.rules.get(rule.id)
    if policy and policy.applies_to(request.model):
        yield from rule.find(request)


def severity(rule: Rule, violation: Violation, profile: Profile) -> Severity:
    policy = profile.rules[rule.id]
    return "warning" if violation.tolerated and not policy.confirmed else policy.severity


def findings_in(request: CheckedRequest) -> Iterator[Finding]:
    """Check stage by stage, so that a caller who needs only the first error can stop there."""
    for stage in STAGES:
        found = [(rule, violation) for rule in stage for violation in violations(rule, request)]
        for rule, violation in sorted(found, key=lambda pair: _position(pair[1])):
            policy = request.profile.rules[rule.id]
            message, advice = rule.texts(request.wire.api)
            detail = _CONFIRMED if policy.confirmed else violation.detail
            yield Finding(
                rule.id,
                severity(rule, violation, request.profile),
                pointer(violation.path),
                message + detail if detail else message,
                advice,
                "" if violation.tolerated else policy.wording.format_map(_facts(violation)),
                policy.evidence,
            )


def _facts(violation: Violation) -> dict[str, object]:
    """A wording's `{index}` and `{block}` are the first and the last number in the path."""
    numbers = [key for key in violation.path if isinstance(key, int)] or [0]
    return {"index": numbers[0], "block": numbers[-1], **violation.facts}


def _position(violation: Violation) -> float:
    if violation.noticed_at is not None:
        return violation.noticed_at
    return next((key for key in violation.path if isinstance(key, int)), 0)
