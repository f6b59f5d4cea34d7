"""The next reply in a conversation: call tools, ask, retry or answer."""

import re
from typing import NamedTuple

from toolstep.core.json import as_object, dumps, parsed
from toolstep.core.text import Language, Text
from toolstep.core.wire import MessageView, RequestView, ToolCall, ToolView
from toolstep.simulator.planner import phrasing
from toolstep.simulator.planner.choice import Intent, closest
from toolstep.simulator.planner.context import intents_after
from toolstep.simulator.planner.output import arguments_of, typed
from toolstep.simulator.planner.phrasing import Result
from toolstep.simulator.planner.question import COMPARISON, Question, read_question, steps_of
from toolstep.simulator.planner.tools import IndexedTool, indexed
from toolstep.simulator.planner.words import HAN, operations, tokenize

LONGEST_QUESTION = 2000
_REMEMBERED_TURNS = 4
_RETRY = re.compile(r"retry|try (?:\w+ )?(?:again|once more)|重试|再试", re.I)
_NO_RETRY = re.compile(rf"(?:not|n't|never|不要|不得|禁止|别|勿) ?(?:{_RETRY.pattern})", re.I)
# How `toolstep.langchain` asks for typed output.
_OUTPUT_TOOLS = re.compile(r"final answer by calling the tool (.+), never as text")
_OUTPUT_SCHEMA = re.compile(r"fits this JSON Schema: (.+)")


class _Move(NamedTuple):
    reasoning: Text
    content: Text = phrasing.NOTHING
    calls: tuple[ToolCall, ...] = ()


class _Turn(NamedTuple):
    question: str
    rounds: list[list[Result]]


def plan(request: RequestView, *, as_json: bool = False) -> MessageView:
    """Return the next reply, with no call ids yet. DeepSeek must accept the request."""
    planner = _Planner(request)
    (reasoning, content, calls), language = planner.move(), planner.language
    text = content[language]
    if as_json and not calls:
        asked = _OUTPUT_SCHEMA.search(planner.system)
        if schema := as_object(asked and parsed(asked[1])):
            reasoning, _, (call,) = planner.output([indexed(ToolView("", "", schema))], content)
        text = call.arguments if schema else dumps({"answer": text})
    return MessageView("assistant", text, calls, reasoning[language].strip())


def _turns(messages: list[MessageView]) -> list[_Turn]:
    asked = [at for at, message in enumerate(messages) if message.role == "user"]
    turns = [_Turn("", []), _Turn("", [])]
    calls: dict[str, ToolCall] = {}
    for message in messages[min(asked[-_REMEMBERED_TURNS:], default=0) :]:
        if message.role == "user":
            turns.append(_Turn(message.text[:LONGEST_QUESTION], []))
        elif message.role == "tool":
            turns[-1].rounds[-1].append(Result(calls[message.call_id], message.text))
        elif message.calls:
            calls |= {call.id: call for call in message.calls}
            turns[-1].rounds.append([])
    return turns


def _language(turns: list[_Turn]) -> Language:
    """Return that of the grammar, since a question may quote the other language."""
    for turn in reversed(turns):
        grammar = [t.text.isascii() for t in tokenize(turn.question) if t.kind == "filler"]
        if grammar or re.search(HAN, turn.question):
            return "en" if 2 * sum(grammar) > len(grammar) else "zh"
    return "en"


class _Planner:
    def __init__(self, request: RequestView) -> None:
        *self.earlier, self.turn = turns = _turns(request.messages)
        self.results = [result for results in self.turn.rounds for result in results]
        self.language, self.choice = _language(turns), request.choice or "auto"
        self.system = "\n".join(m.text for m in request.messages if m.role == "system")
        self.forced = self.choice not in ("auto", "none")
        offered = [indexed(tool) for tool in request.tools if request.chosen in (None, tool.name)]
        named = " or ".join(_OUTPUT_TOOLS.findall(self.system)).split(" or ")
        # An agent that forces a call names its output tool after a class.
        named += [tool.name for tool in offered if self.forced and tool.name[0].isupper()]
        self.outputs = [tool for tool in offered if tool.name in named]
        self.tools = [tool for tool in offered if tool.name not in named]

    def move(self) -> _Move:
        if self.choice == "none" or not (self.tools or self.outputs):
            why = phrasing.FORBIDDEN if self.tools else phrasing.NO_TOOLS
            unable = _Move(why, why + phrasing.NO_MODEL)
            return _answer(self.results, []) if self.results else unable
        move, called = self._free(), {result.call.name for result in self.results}
        # An output tool that was called has refused the object, and would again.
        outputs = [tool for tool in self.outputs if tool.name not in called]
        if self.forced and called and not self.outputs and self.tools[-1].name not in called:
            outputs = self.tools[-1:]  # Whatever its name, an agent lists its output tool last.
        if outputs and not move.calls:
            return self.output(outputs, move.content)
        if not self.forced or self.outputs:
            return move
        if not move.calls:
            move = self._call([closest(read_question(self.turn.question), self.tools)])
        return move._replace(reasoning=phrasing.FORCED + move.reasoning)

    def output(self, outputs: list[IndexedTool], answer: Text) -> _Move:
        # With no other tool, the question is the text to take the fields from.
        source = "" if self.tools else self.turn.question
        call, unknown = typed(outputs, source, self.results, answer[self.language])
        note = phrasing.unknown(unknown) if unknown else phrasing.NOTHING
        return _Move(phrasing.TYPED + note, note, (call,))

    def _free(self) -> _Move:
        """Replay the turn, so that each step of the question is tried at most twice."""
        rounds, steps = iter(self.turn.rounds), iter(steps_of(self.turn.question))
        done: list[Result] = []
        skipped: list[str] = []
        for step in steps:
            move, intents = self._start(step, done)
            skipped += phrasing.unhandled(step, intents)
            if (results := next(rounds, None)) is None:
                if move.calls or not done:
                    return move
                break
            if failed := [result for result in results if result.failed]:
                good = [result for result in results if not result.failed]
                again = tuple(c for c in move.calls if _key(c) not in [_key(r.call) for r in good])
                miscalled = any(_key(r.call) not in map(_key, move.calls) for r in failed)
                told = _RETRY.search(self.system) and not _NO_RETRY.search(self.system)
                if retried := next(rounds, None):
                    results = good + retried
                elif again and (miscalled or told):
                    return _Move(phrasing.RETRY + move.reasoning, calls=again)
            done += results
            if any(result.failed for result in results):
                break
        skipped += [step.text.strip() for step in steps]
        if len(done) > 1:  # It quotes results, and cannot weigh them.
            skipped += COMPARISON.findall(self.turn.question)[:1]
        return _answer(done + [result for results in rounds for result in results], skipped)

    def _start(self, step: Question, done: list[Result]) -> tuple[_Move, list[Intent]]:
        """Return the first move for a step, and the intents that it carries out."""
        past = done or next((t.rounds[-1] for t in reversed(self.earlier) if t.rounds), [])
        unanswered = "" if self.earlier[-1].rounds else self.earlier[-1].question
        intents = intents_after(step, self.tools, past, unanswered)
        if _is_long_sum(step, intents, self.tools):
            return _Move(phrasing.ONE_OPERATION, phrasing.ONE_OPERATION), []
        if ready := [intent for intent in intents if not intent.missing]:
            return self._call(ready), ready
        if intents:
            why = phrasing.why(intents[0]) + phrasing.unsure(intents[0])
            return _Move(why, phrasing.asking(intents[0])), []
        why = phrasing.declined(closest(step, self.tools or self.outputs))
        return _Move(why, why + phrasing.NO_MODEL), []

    def _call(self, intents: list[Intent]) -> _Move:
        reasoning, calls = phrasing.NOTHING, []
        for intent in intents:
            made = arguments_of(intent, self.language)
            reasoning += phrasing.why(intent) + phrasing.calling(intent, made)
            calls += [ToolCall("", intent.tool.name, dumps(arguments)) for arguments in made]
        return _Move(reasoning, calls=tuple(dict.fromkeys(calls)))


def _is_long_sum(step: Question, intents: list[Intent], tools: list[IndexedTool]) -> bool:
    """Whether a tool of two operands would get only part of "2 + 3 * 4" or "add 1, 2 and 3"."""
    is_sum = any(tool.is_arithmetic for tool in [intent.tool for intent in intents] or tools)
    made = sum(len(intent.calls) for intent in intents if intent.tool.is_arithmetic)
    numbers = sum(token.kind == "number" for token in step.tokens)
    return is_sum and numbers > 2 and 0 < len(operations(step.tokens)) != made


def _key(call: ToolCall) -> tuple[str, object]:
    return call.name, parsed(call.arguments)


def _answer(results: list[Result], skipped: list[str]) -> _Move:
    why = phrasing.GIVE_UP if any(result.failed for result in results) else phrasing.ENOUGH
    return _Move(why, phrasing.answer(results, skipped))
