"""What the planner says, in both languages."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

from toolstep.core.json import Json, as_object, as_text, dumps, parsed
from toolstep.core.text import Text, verbatim
from toolstep.core.wire import ToolCall
from toolstep.simulator.planner.choice import Intent
from toolstep.simulator.planner.question import Question, read_question
from toolstep.simulator.planner.reading import Filled
from toolstep.simulator.planner.words import Token

_LONGEST_QUOTE = 800

NOTHING = Text("", "")
NO_TOOLS = Text("I have no tools to call.", "我没有可以调用的工具。")
FORBIDDEN = Text("tool_choice is none, so I may call nothing.", "tool_choice 为 none，不能调用。")
_NONE_FITS = Text("None of my tools fits this question.", "现有的工具都不适合这个问题。")
TYPED = Text("The answer must fit a schema.", "回答必须符合给定的 schema。")
NO_MODEL = Text(
    "A real model would answer from its own knowledge, but I am a simulator and have none.",
    "真实的模型会凭自己的知识作答，而我只是模拟器，答不上来。",
)
FORCED = Text("tool_choice demands a call.", "tool_choice 要求必须调用工具。")
RETRY = Text("The last call failed, so I will try once more.", "上一次调用失败了，我再试一次。")
ENOUGH = Text("The results are in, so I can answer.", "工具已经返回结果，可以作答了。")
GIVE_UP = Text("A call failed, so I will report the error.", "有调用失败了，我会如实说明。")
_PARTLY = Text("I am a simulator, and could not handle", "我只是模拟器，没能处理")
_UNSURE = Text("I am not sure what to use for", "我不确定该怎么填")
ONE_OPERATION = Text(
    'I work out one operation at a time. Ask in steps, as in "add 3 and 4, then multiply by 2".',
    "我一次只能算一步。请分步提问，例如“3 加 4，然后乘以 2”。",
)


@dataclass(frozen=True, slots=True)
class Result:
    call: ToolCall
    text: str

    @property
    def fields(self) -> Filled:
        """The call's arguments, with the result's own fields if it is a JSON object."""
        known = (self.call.parsed() or {}) | as_object(parsed(self.text))
        return {(name,): value for name, value in known.items()}

    @property
    def failed(self) -> bool:
        return self.text.startswith(("Error:", "Error ", "错误：", "错误:"))


def abstained(answer: str) -> bool:
    """Return whether the planner's answer says that it could not do all that was asked."""
    admissions = (NO_MODEL, ONE_OPERATION, _PARTLY, _UNSURE)
    return any(text.en in answer or text.zh in answer for text in admissions)


def unhandled(step: Question, intents: list[Intent]) -> list[str]:
    """Return the clauses that no call accounts for, and the values that the calls leave out."""
    readings = [reading for intent in intents for reading in intent.readings]
    read = {token.start for reading in readings for token in reading.tokens}
    left = [t.text for reading in readings for t in reading.leftovers if t.kind == "date"]
    # A step may have been read in other words, as "7 multiply by 2" is.
    for clause in (read_question(readings[0].clause.text) if readings else step).clauses():
        words = [token for token in clause.tokens if token.kind != "break"]
        if words[0].start not in read and any(t.kind not in {"filler", "edge"} for t in words):
            left.append(clause.span(words))
    return left


def _quoted(words: Sequence[str]) -> Text:
    return Text(", ".join(f'"{word}"' for word in words), "".join(f"“{word}”" for word in words))


def _words(tokens: list[Token]) -> tuple[str, str]:
    """Quote the first few in each language, with neighbouring Chinese characters joined up."""
    ends = {token.end for token in tokens}
    words = "".join(t.text if t.start in ends else f"\0{t.text}" for t in tokens).split("\0")[1:]
    return astuple(_quoted(list(dict.fromkeys(words))[:4]))


def why(intent: Intent) -> Text:
    name, matched = intent.tool.name, [t for reading in intent.readings for t in reading.matched]
    if not matched:
        return Text(f"The nearest tool that I have is {name}.", f"手头最接近的工具是 {name}。")
    en, zh = _words(matched)
    return Text(f"The question says {en}, which matches {name}.", f"问题中的{zh}与 {name} 相符。")


def declined(nearest: Intent) -> Text:
    """Say why nothing is called, with the words that kept the nearest tool from fitting."""
    [reading] = nearest.readings
    if not (reading.matched and reading.leftovers):
        return _NONE_FITS
    en, zh = _words(reading.leftovers)
    return why(nearest) + Text(f"But I cannot place {en}.", f"但我不知道{zh}该怎么处理。")


def calling(intent: Intent, calls: list[Json]) -> Text:
    shown = "; ".join(", ".join(f"{k}={dumps(v)}" for k, v in call.items()) for call in calls)
    said = Text(f"I will call it with {shown or 'no arguments'}.", f"调用参数：{shown or '无'}。")
    if (count := len(calls)) > 1:
        said += Text(f"The {count} calls can run at once.", f"这 {count} 次调用可以并行。")
    return unsure(intent) + Text("I must guess.", "只能猜一个。") + said if intent.missing else said


def unsure(intent: Intent) -> Text:
    names = ", ".join(".".join(parameter.path) for parameter in intent.missing)
    return Text(f"{_UNSURE.en} {names}.", f"{_UNSURE.zh} {names}。")


def asking(intent: Intent) -> Text:
    tool, options = intent.tool.name, [as_text(v) for v, _ in intent.missing[0].options[:10]]
    ask = Text(f"Tell me, if you want {tool}.", f"如果要用 {tool}，请告诉我。")
    choices = Text(f"The choices are {', '.join(options)}.", f"可选：{'、'.join(options)}。")
    return unsure(intent) + (ask + choices if options else ask)


def unknown(fields: list[str]) -> Text:
    names = ", ".join(fields)
    return Text(f"{_UNSURE.en} {names}, so I put stand-ins.", f"{_UNSURE.zh} {names}，只好占位。")


def _readable(text: str) -> str:
    if fields := as_object(parsed(text)):
        text = ", ".join(f"{key}: {as_text(value)}" for key, value in fields.items())
    return text.strip()[:_LONGEST_QUOTE] + "…" * (len(text) > _LONGEST_QUOTE)


def _line(result: Result, labelled: bool) -> Text:
    name, text = result.call.name, _readable(result.text)
    if result.failed:
        cause = text.removeprefix("Error:").removeprefix("错误：").strip()
        return Text(f"The call to {name} failed: {cause}", f"调用 {name} 失败：{cause}")
    if not text:
        return Text(f"{name} ran and returned nothing.", f"{name} 已执行，没有返回内容。")
    given = [_readable(as_text(v)) for v in (result.call.parsed() or {}).values()]
    if labelled and (isinstance(parsed(text), int | float) or not any(v in text for v in given)):
        label = f"{name}({', '.join(given)})"
        return Text(f"{label}: {text}", f"{label}：{text}")
    return verbatim(text)


def answer(results: list[Result], skipped: Sequence[str]) -> Text:
    """Quote the results, and name the parts of the question that they do not answer."""
    first, *rest = lines = [_line(result, labelled=len(results) > 1) for result in results]
    en, zh = ("\n".join("- " * bool(rest) + line[code] for line in lines) for code in ("en", "zh"))
    said = Text(f"Here is what came back:\n\n{en}", f"结果如下：\n\n{zh}")
    if not rest and results[0].failed:
        said = Text("Sorry, that did not work.", "抱歉，没能完成。") + first
    elif isinstance(parsed(en), int | float):
        said = Text(f"The result is {en}.", f"结果是 {zh}。")
    if not skipped:
        return said
    left = _quoted(skipped)
    return Text(f"{said.en}\n\n{_PARTLY.en} {left.en}.", f"{said.zh}\n\n{_PARTLY.zh}{left.zh}。")
