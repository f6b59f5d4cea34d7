"""Steps in words. The transcript, the handout, the commands and the lessons all lay these out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from toolstep.core.branch import Branch
from toolstep.core.findings import Finding
from toolstep.core.history import carried
from toolstep.core.json import dumps
from toolstep.core.labels import LABELS, duration, value_of
from toolstep.core.outcome import explanation
from toolstep.core.setup import Setup
from toolstep.core.steps import (
    Exchange,
    Failure,
    Message,
    MessageStep,
    Settings,
    Step,
    ToolResult,
    capture_of,
    role_of,
)
from toolstep.core.text import Text, verbatim
from toolstep.core.wire import MessageView
from toolstep.engine.review import review

Mark = Literal[
    "simulated",
    "converted",
    "edited",
    "denied",
    "injected",
    "masked",
    "error",
    "cut_off",
    "repaired",
    "reconstructed",
]

MARKS: dict[Mark, Text] = {
    "simulated": Text("simulated", "模拟"),
    "converted": Text("converted", "已转换"),
    "edited": Text("edited", "已修改"),
    "denied": Text("denied", "已拒绝"),
    "injected": Text("injected", "注入的故障"),
    "masked": Text("secret masked", "已隐去密钥"),
    "error": Text("error", "出错"),
    "cut_off": Text("cut off", "被截断"),
    "repaired": Text("repaired", "已修复"),
    "reconstructed": Text("reconstructed", "由 trace 重建"),
}
_SPEAKERS = {
    "user": Text("Question", "提问"),
    "system": Text("System prompt", "系统提示词"),
    "tool": Text("Tool message", "工具消息"),
}
_FRESH_ID = Text("(fresh: missing or repeated)", "（原 id 缺失或重复，已重新生成）")
_OTHER_FORMAT = Text(
    "Earlier text, calls and results are rewritten in the new format. Signatures and other fields "
    "do not carry over, and an image or a file becomes its JSON, as text.",
    "之前的文本、工具调用和结果已改写为新格式。"
    "签名等其他字段不会保留，图片和文件会变成 JSON 文本。",
)
_OTHER_PROVIDER = Text(
    "Earlier replies go to the new provider without any signatures or item ids.",
    "之前的回复发给新的服务商时，不带任何签名和条目 id。",
)
_UNSIGNED = Text(
    "This reasoning is not sent back: after a change, the provider's signature would not hold.",
    "这段思考内容不会回传：内容改动后，服务商的签名不再有效。",
)


class Part(NamedTuple):
    """One block of a step's content, as plain text."""

    kind: Literal["settings", "reasoning", "text", "call", "result", "update", "error", "advice"]
    text: Text


@dataclass(frozen=True, slots=True)
class Description:
    step: Step
    iteration: int
    """The number, within its turn, of the iteration that the step belongs to."""
    setup: Setup | None
    """The settings in force before the step. The first step has none."""
    branch: Branch = field(default_factory=Branch)

    @property
    def earlier(self) -> Sequence[Step]:
        return self.branch.before(self.step).steps

    @property
    def title(self) -> Text:
        step, role = self.step, role_of(self.step)
        if isinstance(step, Settings):
            return Text("Settings", "设置")
        if isinstance(step, Failure) and step.call:
            return Text("Tool call", "工具调用")
        if isinstance(step, Failure) or role == "assistant":
            return Text(f"Iteration {self.iteration}", f"第 {self.iteration} 轮")
        return _SPEAKERS.get(role) or verbatim(role or "?")

    @property
    def facts(self) -> list[str]:
        """Short details for the heading: the call that it answers, its time and its tokens."""
        step, facts = self.step, []
        if isinstance(step, ToolResult | Failure) and step.call:
            facts += [step.call.name, step.call.id]
        elif isinstance(step, MessageStep) and step.view.call_id:
            facts.append(step.view.call_id)
        if step.seconds:
            facts.append(duration(step.seconds))
        if isinstance(step, Exchange) and step.usage.total:
            facts.append(f"{step.usage.total:,} tokens")
        return facts

    @property
    def marks(self) -> list[Mark]:
        step, capture = self.step, capture_of(self.step)
        outcome = step.outcome if isinstance(step, ToolResult) else ""
        applies: dict[Mark, object] = {
            "simulated": capture and self.setup and self.setup.simulated,
            "converted": self._converts,
            "edited": step.edited and outcome != "denied",
            "denied": outcome == "denied",
            "injected": step.injected,
            "masked": step.masked,
            "error": outcome == "error",
            "cut_off": isinstance(step, Exchange) and step.cut_off,
            "repaired": capture and capture.original and not step.edited,
            "reconstructed": isinstance(step, Message | Failure) and step.reconstructed,
        }
        return [mark for mark in MARKS if applies[mark]]

    @property
    def parts(self) -> list[Part]:
        if isinstance(self.step, Settings):
            parts = [Part("settings", _settings(self.setup, self.step.setup))]
        elif isinstance(self.step, Failure):
            parts = list(_failure(self.step))
        else:
            parts = list(_message(self.step))
        return parts + [Part("advice", text) for text in self._losses()]

    @property
    def findings(self) -> list[Finding]:
        """What is wrong with the model's reply, if the step holds one."""
        return review(self.step, self.branch)

    @property
    def _converts(self) -> bool:
        """Whether the step takes earlier replies to another format or provider."""
        if not (isinstance(self.step, Settings) and (before := self.setup)):
            return False
        moves = (before.api, before.place) != (self.step.setup.api, self.step.setup.place)
        return moves and any(role_of(step) == "assistant" for step in self.earlier)

    def _losses(self) -> Iterator[Text]:
        """What later requests leave out because of this step."""
        step, setup = self.step, self.setup
        if setup and isinstance(step, Settings):
            if self._converts and setup.api != step.setup.api:
                yield _OTHER_FORMAT
            if lost := _reasoned(self.earlier) - _reasoned([*self.earlier, step]):
                yield Text(
                    f"Earlier replies that go without their reasoning: {len(lost)}. Signed "
                    "reasoning holds only where it was made, and toolstep cannot sign any.",
                    f"之前有 {len(lost)} 条回复不再附带思考内容。"
                    "带签名的思考内容只在原来的条件下有效，toolstep 无法重新签名。",
                )
            elif self._converts and setup.api == step.setup.api:
                yield _OTHER_PROVIDER
        elif setup and isinstance(step, MessageStep) and step.view.reasoning is not None:
            items = carried(step, setup, setup) if step.edited or step.masked else None
            if items and setup.wire.message(items).reasoning is None:
                yield _UNSIGNED


def describe(branch: Branch) -> Iterator[Description]:
    replies, setup = 0, None
    for step in branch.steps:
        role = role_of(step)
        replies = 0 if role == "user" else replies + (role == "assistant")
        failed_request = isinstance(step, Failure) and step.call is None
        yield Description(step, replies + failed_request, setup, branch)
        if isinstance(step, Settings):
            setup = step.setup


def _reasoned(steps: Sequence[Step]) -> set[int]:
    """Return the indexes of the messages that the next request would send with reasoning."""
    branch = Branch(steps)
    messages = map(branch.setup.wire.message, branch.history)
    return {place for place, message in enumerate(messages) if message.reasoning is not None}


def _settings(before: Setup | None, after: Setup) -> Text:
    """What changed or, at the start of a run, the main settings and any that is not the default."""
    main = [] if before else ["provider", "model", "thinking", "tool_choice"]
    names = dict.fromkeys(main + (before or Setup()).differences(after))
    arrow = " → " if before else ": "
    pairs = [(LABELS[name], value_of(after, name)) for name in names if name != "pace"]
    return Text(
        "; ".join(f"{label.en}{arrow}{value.en}" for label, value in pairs),
        "；".join(f"{label.zh}{arrow}{value.zh}" for label, value in pairs),
    )


def _failure(step: Failure) -> Iterator[Part]:
    if step.summary:
        yield Part("error", verbatim(step.summary))
    yield Part("advice", explanation(step))


def _message(step: MessageStep) -> Iterator[Part]:
    if isinstance(step, ToolResult) and step.edited and step.outcome in {"ok", "error"}:
        yield Part("call", verbatim(str(step.call)))  # It ran on other arguments.
    yield from message_parts(step.view, step.fresh_ids if isinstance(step, Exchange) else ())
    if isinstance(step, ToolResult) and step.update:
        yield Part("update", verbatim(dumps(step.update)))


def message_parts(message: MessageView, fresh_ids: tuple[str, ...] = ()) -> Iterator[Part]:
    if message.reasoning is not None:
        yield Part("reasoning", verbatim(message.reasoning or '""'))
    if message.role == "tool" or message.text:
        yield Part("result" if message.role == "tool" else "text", verbatim(message.text))
    for call in message.calls:
        line = verbatim(f"{call}  # {call.id}")
        yield Part("call", line + _FRESH_ID if call.id in fresh_ids else line)
