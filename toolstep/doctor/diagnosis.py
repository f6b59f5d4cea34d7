"""From pasted text to findings and a repair: what the page and the command both show."""

from dataclasses import dataclass, replace

from toolstep.core import limits
from toolstep.core.errors import KnownError, recognise
from toolstep.core.findings import Finding
from toolstep.core.json import Json, as_object, dumps
from toolstep.core.patch import patched, pointer
from toolstep.core.profiles import Profile
from toolstep.core.redact import MASK, redact
from toolstep.core.text import Text, verbatim
from toolstep.core.wire import CHAT, WIRES
from toolstep.doctor.check import check, confirming, not_judged
from toolstep.doctor.doubts import certain, partial_paste
from toolstep.doctor.errors import errors_in, explained, refusal_in, unknown_error
from toolstep.doctor.infer import api_at, chosen_profile
from toolstep.doctor.known_errors import FAILURES
from toolstep.doctor.paste import Paste, base_url_of, read_paste
from toolstep.doctor.repair import Repair, repair
from toolstep.doctor.replies import answering, check_reply
from toolstep.doctor.replies.repeats import check_repeats
from toolstep.doctor.replies.rule import CheckedReply
from toolstep.doctor.rules import RULES
from toolstep.doctor.traces import RECONSTRUCTED, Trace, read_trace
from toolstep.doctor.traces.outcome import unanswered

_ELSEWHERE = Text(
    "The pasted error says so, but the doctor cannot find it in the pasted request. A gateway "
    "may have changed the request, or the error may be another's.",
    "粘贴的报错如此显示，但诊断功能没有在粘贴的请求中找到这个问题。"
    "请求可能被网关改动过，报错也可能来自另一个请求。",
)
_REWRITTEN = Text("Wrote it as valid JSON.", "改写成了合法的 JSON。")
_IN_THE_REQUEST = {*RULES, "error-unknown"}
"""The errors about which their request would tell more."""


@dataclass(frozen=True, slots=True)
class Diagnosis:
    paste: Paste
    profile: Profile
    findings: list[Finding]
    request: Json | None = None
    """The request that was judged."""
    repair: Repair | None = None
    verdict: Text | None = None
    """The summary, where a reply or a trace was judged and not just a request."""
    trace: Trace | None = None
    answered: bool = False
    """Whether the provider's error was pasted beside the request."""

    @property
    def refused(self) -> bool:
        return _has_error(self.findings)

    @property
    def cleared(self) -> bool:
        """Whether the whole request was judged, and no error was found."""
        if self.trace:
            return bool(self.trace.call.reply) and not self.refused
        unseen = self.paste.partial or self.paste.unspoken or _continues(self.findings)
        return not (self.refused or unseen)

    @property
    def format(self) -> str | None:
        """The id of the request's format, or the name of one that is not judged."""
        judged = self.request is not None or self.verdict
        return (self.paste.unspoken or self.profile.api) if judged else None

    @property
    def summary(self) -> Text:
        label = self.profile.label
        if self.verdict:
            return self.verdict
        if self.request is None and not any(f.rule in _IN_THE_REQUEST for f in self.findings):
            return Text("This is a provider's error.", "这是服务商的报错。")
        if self.request is None:
            return Text(
                "This is only an error. Paste its request too, to find the place at fault.",
                "这里只有报错，没有请求。粘贴请求即可定位到具体位置。",
            )
        if self.paste.unspoken and not self.answered:
            return Text("There is no verdict on this request.", "无法对这个请求下结论。")
        if self.answered:
            verdict = Text(
                "This request failed, as its error shows.", "从报错可知，这个请求失败了。"
            )
        elif self.refused:
            verdict = Text(f"{label} would refuse this request.", f"{label} 会拒绝这个请求。")
        elif not self.cleared:
            verdict = Text("Too little is here for a verdict.", "内容不完整，无法下结论。")
        else:
            verdict = Text(
                f"No known rule of {label} refuses this request.",
                f"按 {label} 已知的规则，这个请求不会被拒绝。",
            )
        if self.profile.api != "chat":
            name = WIRES[self.profile.api].label
            verdict += Text(f"It was read as the {name} format.", f"请求按 {name} 格式解读。")
        if self.paste.from_langchain:
            verdict += Text(
                "It is what LangChain's stock client would send for these messages.",
                "这是 LangChain 原版客户端对这些消息会发出的请求。",
            )
        if self.paste.among_others:
            verdict += Text(
                "Of the requests pasted, it is the last with an error, or else the last.",
                "粘贴内容中有多个请求，这里取最后一个有错误的；都没有错误时取最后一个。",
            )
        return verdict


def diagnose(
    text: str, provider: str | None = None, base_url: str = "", call: int | None = None
) -> Diagnosis:
    """Judge whatever was pasted. `call` picks one of a trace's model calls, counting from 1."""
    limits.INPUT.check(text)
    trace = read_trace(text, call)
    paste = trace.call.paste if trace else read_paste(text)
    url, api = base_url or paste.url, paste.api if trace else api_at(base_url) or paste.api
    paste = replace(paste, url=base_url_of(url))
    profile = chosen_profile(provider, url, paste.model, api)
    if trace:
        return _of_trace(trace, paste, profile, url)
    if paste.request is not None:
        return _with_reply(_of_request(text, paste, profile, url))
    if paste.reply:  # A log can hold a good reply, and then the error of the next request.
        return _with_reply(Diagnosis(paste, profile, _answers(text, paste, profile)[1]))
    return Diagnosis(paste, profile, errors_in(text, profile))


def _of_request(text: str, paste: Paste, profile: Profile, url: str) -> Diagnosis:
    """Judge the pasted request. An error that is pasted beside it outranks the rules."""
    known, answers = _answers(text, paste, profile)
    if paste.unspoken:
        findings = [*answers, not_judged(paste.unspoken)]
        return Diagnosis(paste, profile, findings, paste.request, answered=bool(answers))

    request = {"model": profile.default_model, **as_object(paste.request)}
    found = check(request, profile, url, profile.api)
    if known:
        profile = confirming(profile, known, found)
        found = check(request, profile, url, profile.api)
    confirmed = {rule for error in known for rule in error.alike}
    findings = list(certain(paste, request, WIRES[profile.api].keys, found, confirmed))
    if paste.syntax_fault:
        findings.insert(0, _not_json(paste.syntax_fault))
    # Several rules can share one wording, and any of them accounts for the error.
    shown = {finding.rule for finding in findings if finding.severity == "error"}
    placed = {error.rule for error in known if error.alike & shown}
    unplaced = [answer for answer in answers if answer.rule not in placed]
    all_seen = not (paste.partial or _continues(findings))
    for answer in unplaced:
        puzzling = answer.rule in RULES and all_seen
        findings.append(
            replace(answer, message=answer.message + _ELSEWHERE) if puzzling else answer
        )
    if paste.partial:
        findings.append(partial_paste(paste))
    diagnosis = Diagnosis(paste, profile, findings, request, answered=bool(answers))
    if paste.has_gaps or not shown or any(answer.rule in RULES for answer in unplaced):
        return diagnosis
    return replace(diagnosis, repair=_repair(paste, request, profile, url))


def _answers(text: str, paste: Paste, profile: Profile) -> tuple[list[KnownError], list[Finding]]:
    """The known errors beside a request or a reply, and a finding for each, or for an unknown one.

    An error that the conversation merely quotes was not the provider's answer.
    """
    said = dumps([paste.request, paste.reply and paste.reply.message])
    known = recognise(text, profile)
    quoted = {error.rule for error in recognise(said, profile)} if known else set()
    if known := [error for error in known if error.rule not in quoted]:
        return known, [explained(error, text, profile.api) for error in known]
    # An error inside the reply is reported as the reply's failure.
    unknown = refusal_in(text, said + (paste.reply.body if paste.reply else ""))
    return [], [unknown_error(unknown)] if unknown else []


def _with_reply(diagnosis: Diagnosis) -> Diagnosis:
    """Add what is wrong with the pasted reply, or with the one that ends a list of messages."""
    paste, wire = diagnosis.paste, WIRES[diagnosis.profile.api]
    request, found = as_object(paste.request), []
    messages = [] if paste.has_gaps or paste.unspoken else wire.view(request).messages
    if paste.reply:
        is_its_request = messages and not (paste.partial or paste.among_others)
        found = check_reply(answering(request, paste.reply) if is_its_request else paste.reply)
    elif paste.messages_only and messages and (last := messages[-1]).role == "assistant":
        at = pointer(last.path)
        found = [replace(finding, pointer=at) for finding in check_reply(CheckedReply(wire, last))]
    only_the_reply = not diagnosis.refused and (_has_error(found) or paste.request is None)
    return replace(
        diagnosis,
        findings=diagnosis.findings + redact(found) + check_repeats(messages),
        verdict=_on_reply(found) if only_the_reply else None,
    )


def _of_trace(trace: Trace, paste: Paste, profile: Profile, url: str) -> Diagnosis:
    """What came of the call outranks the request rules, since the request is only rebuilt."""
    call = trace.call
    if call.reply:
        findings, fix = check_reply(call.reply), None
        verdict = Text("The provider accepted it.", "服务商接受了这次请求。") + _on_reply(findings)
    else:
        findings, fix = unanswered(call, profile, url)
        silent = Text("The trace holds no reply and no error.", "trace 中既没有回复，也没有报错。")
        verdict = Text("It failed.", "这次调用失败了。") if call.error else silent
    findings += check_repeats(call.messages)
    verdict = trace.heading + verdict + RECONSTRUCTED
    return Diagnosis(paste, profile, findings, call.request, fix, verdict, trace)


def _on_reply(findings: list[Finding]) -> Text:
    if _has_error(findings):
        return Text("The reply is faulty.", "回复有问题。")
    return Text("No known rule finds an error in the reply.", "按已知的规则，回复没有错误。")


def _has_error(findings: list[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)


def _not_json(fault: str) -> Finding:
    message, advice = FAILURES["body-not-json"]
    return Finding("body-not-json", "error", "", message + verbatim(f"({fault})"), advice)


def _continues(findings: list[Finding]) -> bool:
    return any(finding.rule == "history-unseen" for finding in findings)


def _repair(paste: Paste, request: Json, profile: Profile, url: str) -> Repair | None:
    """Repair the request, with the real reasoning wherever the paste has it."""
    notes = [_REWRITTEN] if paste.syntax_fault else []
    if paste.held_reasoning and profile.needs_reasoning_back:
        messages, held = CHAT.view(request).messages, paste.held_reasoning.items()
        edits = (edit for n, text in held for edit in CHAT.put_reasoning(messages[n], text))
        request = patched(request, edits)
        notes.append(
            Text(
                "Put back the reasoning_content that the LangChain messages hold.",
                "补回了 LangChain 消息中保存的 reasoning_content。",
            )
        )
    if rest := repair(request, profile, url, profile.api):
        request, notes = rest.request, notes + rest.notes
    if not notes or _has_error(check(request, profile, url, profile.api)):
        return None
    if "model" not in as_object(paste.request):
        notes.append(
            Text("Invented the model, which the paste lacks.", "粘贴内容没有 model，此处为虚构。")
        )
    if MASK in dumps(request):
        notes.append(
            Text(f"Anything like a key is masked as {MASK}.", f"疑似密钥的内容已替换为 {MASK}。")
        )
    return Repair(request, notes)
