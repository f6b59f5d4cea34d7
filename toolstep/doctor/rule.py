"""What a rule is given, and what it gives back."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from toolstep.core.profiles import Profile
from toolstep.core.text import Text
from toolstep.core.wire import Json, as_list, as_object
from toolstep.doctor.edits import Edit, Path, drop
from toolstep.doctor.pairing import Pairing, pair


def never(_call_id: str) -> bool:
    return False


@dataclass(frozen=True)
class Case:
    """A request under examination, with views that tolerate any shape."""

    request: Json
    profile: Profile
    base_url: str = ""
    restorable: Callable[[str], bool] = never
    """Whether the server remembers the reasoning that came with a call id."""

    @cached_property
    def messages(self) -> list[Json]:
        return [as_object(message) for message in as_list(self.request.get("messages"))]

    @cached_property
    def assistants(self) -> list[tuple[int, Json]]:
        return [(n, m) for n, m in enumerate(self.messages) if m.get("role") == "assistant"]

    @cached_property
    def turn_start(self) -> int:
        """The index of the first message after the user's last."""
        backwards = range(len(self.messages), 0, -1)
        return next((n for n in backwards if self.messages[n - 1].get("role") == "user"), 0)

    @cached_property
    def pairing(self) -> Pairing:
        return pair(self.messages)

    @cached_property
    def functions(self) -> list[Json]:
        """The `function` of each tool."""
        tools = as_list(self.request.get("tools"))
        return [as_object(as_object(tool).get("function")) for tool in tools]

    @cached_property
    def names(self) -> list[tuple[int, str]]:
        named = ((n, function.get("name")) for n, function in enumerate(self.functions))
        return [(n, name) for n, name in named if isinstance(name, str)]

    @property
    def chosen_name(self) -> Any:
        """The tool that `tool_choice` names, if it names one."""
        return as_object(as_object(self.request.get("tool_choice")).get("function")).get("name")

    @property
    def offers_tools(self) -> bool:
        """With `tool_choice: none`, DeepSeek checks only the spelling of the tools' names."""
        return self.request.get("tool_choice") != "none"

    @property
    def on_beta(self) -> bool:
        return "beta" in self.base_url.split("/")[1:]

    def calls(self) -> Iterator[tuple[Path, Json]]:
        for index, message in self.assistants:
            for n, call in enumerate(as_list(message.get("tool_calls"))):
                yield ("messages", index, "tool_calls", n), as_object(call)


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


@dataclass(frozen=True, slots=True)
class Fault:
    path: Path
    fix: Fix | None = None
    facts: Mapping[str, object] = field(default_factory=dict)
    """Values for the fields in a provider's wording."""
    detail: Text | None = None
    tolerated: bool = False
    """Whether the provider lets this instance pass, which makes it a warning."""
    noticed_at: float | None = None
    """The index at which the provider notices it, if that is not the one in the path."""


Find = Callable[[Case], Iterator[Fault]]


@dataclass(frozen=True, slots=True)
class Rule:
    id: str
    message: Text
    advice: Text
    find: Find


def rule(message: Text, advice: Text) -> Callable[[Find], Rule]:
    """Make a rule of a function. Its name, with hyphens, is the id that profiles refer to."""
    return lambda find: Rule(find.__name__.replace("_", "-"), message, advice, find)
