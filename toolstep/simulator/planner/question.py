"""Telling what a message asks for from what it refuses or only mentions."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from toolstep.simulator.planner.literals import READERS
from toolstep.simulator.planner.words import Token, tokenize

_SEGMENT = re.compile(r"(?:(?!\bbut\b|但是|而是)[^,;.!?，；。！？\n])+[?？]?", re.I)
# A refusal runs to the end of its segment. Where the thing may be named first, as in "Rome isn't
# needed" and 天气不用查, it takes the whole segment.
_REFUSAL = re.compile(
    r"(?i)(?:\b(?:don['’]?t|no need|without|except|instead of|rather than|(?<!or )not)\b|^ *no\b"
    r"|^.*(?:(?<!do)n['’]t|\bnever|无需|甭|算了|除了|(?<![要用想是查看])不[要用想是查看必含需]"
    r"|(?<![分特类区级性识告个派差])别(?![墅人的名]))).*"
)
_OPENING = r"(?:^\W*|\b(?:and|so|now|also) )"
_ORDER = re.compile(
    r"(?i)please|\b(?:(?:i|we) (?:\w+ )?(?:want|need)|(?:d|would) like|to know|wonder|curious)"
    rf"|{_OPENING}(?:can|could|would|will you|tell|show|give|get|check|look|find|search|use)\b"
    r"|[请帮查搜把]|^[给让]|麻烦|可以|能不能|能否|我[想要]|一下"
)
_QUESTION = re.compile(
    rf"(?i){_OPENING}(?:wh|how|(?:is|are|was|were|do|does|did|has|have|will|should|any)\b)"
    r"|(?<![好十])几|[吗呢哪谁啥咋]|什么|怎|多[少久远]|如何|是否|(\w)[不没]\1"
)
_STATEMENT = re.compile(
    r"(?i)^\W*(?:(?:and|so) )?(?:i|we|you|s?he|they|it|my|y?our|his|her|their|that|this|thanks?)\b"
    r"|^\W*(?:\w+ ){0,6}(?:is|are|was|were|has|had|\w+['’]re)\b"
    r"|^[我他她这那]|^大家|[真很太挺]|[都就]是|不错|谢谢|了|[啊呀]\W*$"
)
FOLLOW_UP = re.compile(r"(?i)^\W*(?:and|\w+ about|same for)\b|^换成|^[^什怎哪几我你]{1,12}呢\W*$")
COMPARISON = re.compile(r"(?i)\w+ than\b|\bwhich\b[\w ]*|\bcompare|哪\w{0,3}[更最]\w*|比较?")


@dataclass(frozen=True, slots=True)
class Question:
    """A message, or some of its clauses. `text` is always the whole message."""

    text: str
    tokens: list[Token]
    """The words that ask for something."""
    refused: list[Token]
    """Those from a "don't" to the next comma or full stop."""
    remarks: list[Token]
    """Those of a statement, such as "I'm in Rome". They choose no tool."""

    @property
    def mood(self) -> str:
        return _mood(_blanked(self.text, self.tokens)[self.tokens[0].start : self.tokens[-1].end])

    def span(self, tokens: list[Token]) -> str:
        return self.text[tokens[0].start : tokens[-1].end]

    def clauses(self) -> list["Question"]:
        """Split it after each "and", comma or the like."""
        ends = [at for at, token in enumerate(self.tokens, 1) if token.kind == "break"]
        parts = (self.tokens[start:end] for start, end in pairwise([0, *ends, None]))
        return [replace(self, tokens=part) for part in parts if part and part[0].kind != "break"]


def _blanked(text: str, tokens: list[Token]) -> str:
    """Return the text with `_` for quotations and other values, whose words are no grammar."""
    for token in (token for token in tokens if token.kind in READERS):
        text = text[: token.start] + "_" * len(token.text) + text[token.end :]
    return text


def _mood(words: str) -> str:
    """Return `order`, `question`, or nothing for a statement or bare keywords."""
    if _ORDER.search(words):
        return "order"
    return "question" if _QUESTION.search(words) else ""


def read_question(text: str) -> Question:
    tokens, question = tokenize(text), Question(text, [], [], [])
    homes = [question.tokens] * (len(text) + 1)
    for segment in _SEGMENT.finditer(_blanked(text, tokens)):
        (start, end), words = segment.span(), segment[0]
        if _STATEMENT.search(words) and not (_mood(words) or words[-1] in "?？"):
            homes[start:end] = [question.remarks] * len(words)
        if refusal := _REFUSAL.search(words):
            homes[start + refusal.start() : end] = [question.refused] * len(refusal[0])
    for token in tokens:
        homes[token.start].append(token)
    return question


def steps_of(text: str) -> list[Question]:
    """Split "do this, then that", which takes one iteration for each."""
    cuts = [at for t in tokenize(text) if t.kind == "then" for at in (t.start, t.end)]
    steps = [text[start:end] for start, end in pairwise([0, *cuts, None])][::2]
    return [read_question(step) for step in steps if step.strip()] or [read_question(text)]
