"""Recognising a provider's error message, however a gateway, an SDK or a log has wrapped it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from toolstep.core.findings import Evidence, Finding
from toolstep.core.profiles import DEEPSEEK, PROFILES, Profile
from toolstep.core.text import Text
from toolstep.doctor.rules import RULES

_FIELD = re.compile(r"\{\w+\}")
_NOISE = re.compile(r"(?:\\++(?:u[0-9a-f]{4}|[nrt])?|&#?\w{1,8};|[^a-z0-9])++")
_PLACE = re.compile(r" (?:messages?|index|(tools)) (\d{1,6}) ")

_OTHER_WORDINGS = {
    "reasoning-missing": (
        "in the thinking mode must be passed back",
        "Missing `reasoning_content` field in the assistant message at message index {index}",
    ),
    "request-shape": ("content should be a string or a list", "expected a string, but got an"),
    "model-unknown": ("The supported API model names are", "Model Not Exist"),
    "forced-choice-thinking": ("does not support this tool_choice",),
    "result-orphan": ("must be a response to a preceeding message with 'tool_calls'",),
    "strict-schema": (
        "Invalid tool parameters schema",
        "Required properties must match all properties in the object",
        "additionalProperties should not be true",
        "An object with no properties is not allowed",
        "The top level of the function parameters schema must be an object",
    ),
}
"""Older, shorter and variable forms of the messages in the profiles."""

_CODES = Evidence("reports", "https://api-docs.deepseek.com/quick_start/error_codes")
_WAIT = Text("Try again later, waiting longer each time.", "请稍后重试，并逐次延长等待时间。")


def _failure(rule: str, wording: str, message: Text, advice: Text) -> Finding:
    return Finding(rule, "error", "", message, advice, wording, _CODES)


_FAILURES = (
    _failure(
        "key-refused",
        "Authentication Fails",
        Text("The API key was refused.", "API 密钥被拒绝。"),
        Text(
            "Check that the key belongs to this address. ChatOpenAI falls back on OPENAI_API_KEY.",
            "请确认密钥与该地址匹配。未指定密钥时，ChatOpenAI 会使用 OPENAI_API_KEY。",
        ),
    ),
    _failure(
        "no-balance",
        "Insufficient Balance",
        Text("The account has no credit.", "账户余额不足。"),
        Text("Top it up. Trying again will not help.", "请先充值，重试没有用。"),
    ),
    _failure(
        "rate-limited",
        "Too many requests",
        Text("There are too many requests at once.", "同时发出的请求过多。"),
        _WAIT,
    ),
    _failure(
        "overloaded",
        "Service is too busy",
        Text("The provider is overloaded.", "服务商当前过载。"),
        _WAIT,
    ),
    _failure(
        "context-too-long",
        "maximum context length is",
        Text("The conversation is too long for the model.", "对话超出了模型的上下文长度。"),
        Text(
            "Drop old turns whole, so that each call keeps its result.",
            "请按整轮删除较早的对话，不要把调用和结果拆开。",
        ),
    ),
    Finding(
        "auto-choice-off",
        "error",
        "/tool_choice",
        Text(
            "The vLLM server was started without tool calling.", "vLLM 服务启动时没有开启工具调用。"
        ),
        Text(
            "Start it with --enable-auto-tool-choice and --tool-call-parser.",
            "请加上 --enable-auto-tool-choice 和 --tool-call-parser 重新启动。",
        ),
        "tool choice requires --enable-auto-tool-choice",
        Evidence("documented", PROFILES["vllm"].source),
    ),
)
"""Failures that no rule can foresee from a request."""


def explain_error(text: str, profile: Profile | None = None) -> list[Finding]:
    """What each known error message in `text` means. A gateway may pass on any provider's."""
    words = _words(text)
    found: dict[str, Finding] = {}
    for finding in (*_known(profile.name if profile else DEEPSEEK.name), *_FAILURES):
        phrases = _phrases(finding.wording)
        if phrases and all(phrase in words for phrase in phrases):
            found.setdefault("".join(phrases), _located(finding, words))
    findings: dict[str, Finding] = {}
    for signature, finding in found.items():
        if not any(signature != other and signature in other for other in found):
            findings.setdefault(finding.rule, finding)
    return list(findings.values())


@cache
def _known(first: str) -> list[Finding]:
    return [
        finding for profile in (PROFILES[first], *PROFILES.values()) for finding in _of(profile)
    ]


def _of(profile: Profile) -> Iterator[Finding]:
    for rule_id, policy in profile.rules.items():
        if policy.wording:
            rule = RULES[rule_id]
            for wording in (policy.wording, *_OTHER_WORDINGS.get(rule_id, ())):
                yield Finding(
                    rule_id, "error", "", rule.message, rule.advice, wording, policy.evidence
                )


def _words(text: str) -> str:
    """Only the letters and digits, which no quoting or escaping changes."""
    return _NOISE.sub(" ", f" {text.lower()} ")


@cache
def _phrases(wording: str) -> list[str]:
    """The fixed parts of a message that are long enough to mean something."""
    return [words for words in map(_words, _FIELD.split(wording)) if len(words) > 15]


def _located(finding: Finding, words: str) -> Finding:
    """Point at the message or tool whose index the error gives."""
    pointer = finding.pointer
    if "{index}" in finding.wording:
        first, *_ = phrases = _phrases(finding.wording)
        start = words.index(first)
        if place := _PLACE.search(words, max(start - 20, 0), start + len("".join(phrases)) + 80):
            pointer = f"/{place[1] or 'messages'}/{place[2]}"
    return replace(finding, pointer=pointer, wording=_FIELD.sub("…", finding.wording))
