"""What a reply rule is given, and what it gives back."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from toolstep.core.findings import Evidence, Severity
from toolstep.core.json import Json, as_list, as_object, parsed
from toolstep.core.outcome import FAILED_ENDINGS
from toolstep.core.patch import found_at
from toolstep.core.text import Text
from toolstep.core.wire import MessageView, ToolView, WireFormat
from toolstep.doctor.replies.written import WrittenCall, written_call

Field = Literal["text", "reasoning", "calls", "ending"]

_THOUGHT = re.compile(r"\s*+<think>(.*?)(?:</think>|\Z)|([^`]*?)(?<! )</think>", re.DOTALL)


@dataclass(frozen=True)
class CheckedReply:
    """A reply as the rules see it, with as much of its request as is known."""

    wire: WireFormat
    message: MessageView
    finish_reason: str = ""
    tools: Sequence[ToolView] | None = None
    """None if the request is not known."""
    choice: str | None = None
    """One of `CHOICE_MODES`, or the name of the tool that was forced."""
    body: str = ""
    """The response as it came, if it was captured."""
    error: str = ""
    complete: bool = True
    items: Sequence[Json] = ()

    @property
    def cut_off(self) -> bool:
        return self.finish_reason in self.wire.cut_offs

    @property
    def failed(self) -> bool:
        return self.finish_reason.lower() in FAILED_ENDINGS

    @property
    def has_other_output(self) -> bool:
        """Whether it holds what no view shows, such as an image or a provider's own tool call."""
        return any(
            item.get("type") not in (None, "message", "reasoning", "function_call")
            or any(map(item.get, ("audio", "images", "function_call")))
            for item in self.items
        )

    @cached_property
    def call_pieces(self) -> list[Json]:
        """Each piece of a call in the first choice of a Chat Completions stream."""
        pieces: list[Json] = []
        for line in self.body.split("\n") if self.message.calls else ():
            if line.startswith("data:") and '"tool_calls"' in line:
                choice = as_object(found_at(parsed(line[5:]), ("choices", 0)))
                if not choice.get("index"):
                    pieces += map(as_object, as_list(found_at(choice, ("delta", "tool_calls"))))
        return pieces

    @cached_property
    def spoken(self) -> MessageView:
        """The message, with reasoning that the server left in the text moved to its place."""
        text = self.message.text
        thought = _THOUGHT.match(text) if "think>" in text else None
        if not thought or (thought[2] and "<think>" in thought[2]):
            return self.message
        reasoning = (self.message.reasoning or "") + (thought[1] or thought[2] or "")
        return self.message._replace(text=text[thought.end() :], reasoning=reasoning)

    @cached_property
    def written(self) -> tuple[Field, WrittenCall] | None:
        """The call that the model wrote as text, and where."""
        said = self.spoken
        if call := written_call(said.text, self.tools):
            return "text", call
        if said.calls or self.cut_off or not said.reasoning:
            return None
        # Models draft calls as they think. Before an answer, only tags at the very end count.
        call = written_call(said.reasoning, self.tools)
        if call and (not said.text.strip() or (call.tagged and call.is_last)):
            return "reasoning", call
        return None


@dataclass(frozen=True, slots=True)
class Flaw:
    """One place where a reply breaks a rule."""

    field: Field
    detail: Text | None = None
    advice: Text | None = None
    """In place of the rule's own, where this case has another cause."""
    tolerated: bool = False
    """Whether the reply is of use all the same, which makes it a warning."""


Find = Callable[[CheckedReply], Iterator[Flaw]]


@dataclass(frozen=True, slots=True)
class ReplyRule:
    id: str
    severity: Severity
    message: Text
    advice: Text
    evidence: Evidence
    find: Find


def reply_rule(
    severity: Severity, message: Text, advice: Text, issue: str
) -> Callable[[Find], ReplyRule]:
    """Make a rule of a function. `issue` is one public report of it, as a path on GitHub."""
    evidence = Evidence("reports", f"https://github.com/{issue}")
    return lambda find: ReplyRule(
        find.__name__.replace("_", "-"), severity, message, advice, evidence, find
    )
