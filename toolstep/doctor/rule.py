"""What a rule is given, and what it gives back."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from toolstep.core.json import Json, as_list, as_object, as_text, dumps
from toolstep.core.patch import Edit, Path, drop, found_at, insert, pointer, put, value_at
from toolstep.core.profiles import Profile
from toolstep.core.text import Text
from toolstep.core.wire import WIRES, Api, MessageView, RequestView, ToolCall, ToolView, WireFormat
from toolstep.doctor.pairing import Pairing, pair

OWN_TOOLS = ("", "function", "custom")
"""The types of a tool that the user defines."""


def never(_call_id: str) -> bool:
    return False


def is_beta(base_url: str) -> bool:
    return "beta" in base_url.split("/")[1:]


@dataclass(frozen=True)
class CheckedRequest:
    """A request as the rules see it: its JSON, its view, and where it is going."""

    body: Json
    profile: Profile
    base_url: str = ""
    restorable: Callable[[str], bool] = never
    """Whether the server remembers the reasoning that came with a call id."""
    viewed: RequestView | None = None
    """Its view, if the caller has it already."""

    @property
    def wire(self) -> WireFormat:
        return WIRES[self.profile.api]

    @cached_property
    def view(self) -> RequestView:
        return self.viewed or self.wire.view(self.body)

    @cached_property
    def tools(self) -> list[ToolView]:
        """The tools whose names and schemas are checked. In Responses, built-in ones are not."""
        if self.wire.api != "responses":
            return self.view.tools
        return [tool for tool in self.view.tools if self.type_of(tool) in (*OWN_TOOLS, "namespace")]

    @cached_property
    def named_tools(self) -> list[ToolView]:
        return [tool for tool in self.tools if isinstance(tool.name, str)]

    @property
    def replies(self) -> list[MessageView]:
        return self.pairing.replies

    @cached_property
    def items(self) -> list[tuple[Path, Json]]:
        """The entries of the history, as they were sent."""
        history = self.wire.keys.history
        entries = enumerate(as_list(self.body.get(history)))
        return [((history, index), as_object(item)) for index, item in entries]

    @cached_property
    def parts(self) -> list[tuple[Path, Json]]:
        """The parts, or blocks, of each item whose content is a list."""
        return [
            ((*path, "content", index), as_object(part))
            for path, item in self.items
            for index, part in enumerate(as_list(item.get("content")))
        ]

    @property
    def model(self) -> str:
        return as_text(self.body.get("model"))

    @cached_property
    def turn_start(self) -> int:
        """The position after the user's last message."""
        questions = (m.position + 1 for m in reversed(self.view.messages) if m.role == "user")
        return next(questions, 0)

    @cached_property
    def pairing(self) -> Pairing:
        return pair(self.view.messages, self.wire.api)

    @property
    def thinks(self) -> bool:
        return self.profile.thinks(self.body)

    @property
    def to_deepseek(self) -> bool:
        return self.profile.dialect == "deepseek"

    @property
    def offers_tools(self) -> bool:
        """False with `tool_choice: none`, when DeepSeek checks only the tools' spelling."""
        return self.view.choice != "none"

    @property
    def checks_strict(self) -> bool:
        """Whether DeepSeek checks strict tools. Its Responses endpoint has no beta address."""
        return is_beta(self.base_url) or self.wire.api == "responses"

    def calls(self) -> Iterator[tuple[Path, ToolCall]]:
        for message in self.replies:
            yield from zip(message.call_paths, message.calls, strict=True)

    def type_of(self, tool: ToolView) -> str:
        return as_text(found_at(self.body, (*tool.path[:2], "type")))

    def parameters_path(self, tool: ToolView) -> Path:
        return (*tool.path, self.wire.keys.tool_parameters)


@dataclass(frozen=True, slots=True)
class Fix:
    note: Text
    """What it changes, invents or drops."""
    edits: tuple[Edit, ...]


def fix(en: str, zh: str, *edits: Edit) -> Fix:
    return Fix(Text(en, zh), edits)


def without(name: str) -> Fix:
    """Drop one of the request's own fields."""
    return fix(f"Dropped {name}.", f"删除了 {name}。", drop((name,)))


def dropped(path: Path) -> Fix:
    return fix("Dropped it.", "删除了该项。", drop(path))


def forgotten(path: Path) -> Fix:
    """Drop a block or an item of reasoning."""
    return fix(
        "Dropped it, so the model loses that reasoning.",
        "删除了该项，模型会丢失这段思考内容。",
        drop(path),
    )


def renamed(name: str, *edits: Edit) -> Fix:
    return fix(f"Renamed it to {name}.", f"改名为 {name}。", *edits)


def moved(request: CheckedRequest, path: Path, before: Path) -> Fix:
    edits = drop(path), insert(before, value_at(request.body, path))
    return fix(f"Moved it up to {pointer(before)}.", f"前移到了 {pointer(before)}。", *edits)


def replaced(path: Path, items: list[Json]) -> list[Edit]:
    """The edits that put several entries of a list in the place of one."""
    return [drop(path), *(insert(path, item) for item in items)]


def becomes(path: Path, value: object) -> Fix:
    """Set a value."""
    shown = text if len(text := dumps(value)) <= 80 else text[:80] + "…"
    return fix(f"Set it to {shown}.", f"改为 {shown}。", put(path, value))


@dataclass(frozen=True, slots=True)
class Violation:
    """One place where a request breaks a rule."""

    path: Path
    fix: Fix | None = None
    facts: Mapping[str, object] = field(default_factory=dict)
    """Values for the fields in a provider's wording."""
    detail: Text | None = None
    """What to say after the rule's message."""
    tolerated: bool = False
    """Whether the provider lets this instance pass, which makes it a warning."""
    noticed_at: float | None = None
    """The position at which the provider notices it, if that is not the one in the path."""


def aside(text: str) -> Text:
    """A violation's detail that is the same in both languages, in brackets."""
    return Text(f"({text[:200]})", f"（{text[:200]}）")


Find = Callable[[CheckedRequest], Iterator[Violation]]


@dataclass(frozen=True, slots=True)
class Rule:
    id: str
    message: Text
    advice: Text
    find: Find
    advice_in: Mapping[str, Text]
    """The advice for each format in which it differs."""

    def texts(self, api: Api) -> tuple[Text, Text]:
        """The message and the advice for one format. `{reasoning}` becomes its word for that."""
        word = WIRES[api].keys.reasoning
        en, zh = (text.replace("{reasoning}", word) for text in (self.message.en, self.message.zh))
        return Text(en, zh), self.advice_in.get(api, self.advice)


def rule(message: Text, advice: Text, **advice_in: Text) -> Callable[[Find], Rule]:
    """Make a rule of a function. Its name, with hyphens, is the id that profiles refer to."""
    return lambda find: Rule(find.__name__.replace("_", "-"), message, advice, find, advice_in)
