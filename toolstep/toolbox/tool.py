"""The toolbox's records: a tool, the outcome of a call, and the catalog that a load gives."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from toolstep.core.findings import Finding
from toolstep.core.json import Json, as_object
from toolstep.core.setup import ToolSpec
from toolstep.core.text import Language, Text
from toolstep.core.wire import CHAT

Origin = Literal["bundled", "file", "pasted", "json", "mcp"]


@dataclass(frozen=True, slots=True)
class Outcome:
    content: str
    """The tool message's text."""
    ok: bool
    parts: list[Any] | None = None
    """The content as a list, where LangChain's ToolMessage keeps it as one."""
    bad_call: bool = False
    """Whether the arguments were refused, so that the tool never ran."""
    update: Json | None = None
    """What a LangGraph `Command` writes to the state, besides its tool message."""
    returned: str = field(default="", compare=False)
    """The start of the `repr` of what a Python tool returned."""
    error: Text | None = field(default=None, compare=False)
    """Why the call failed, in both languages, where toolstep says so and not the tool."""

    @staticmethod
    def failed(error: Text, *, bad_call: bool = False) -> "Outcome":
        return Outcome(f"Error: {error.en}", ok=False, bad_call=bad_call, error=error)

    def in_language(self, language: Language) -> "Outcome":
        """Return it with toolstep's words in `language`. `Error:` marks a failure in both."""
        return replace(self, content=f"Error: {self.error[language]}") if self.error else self


class Invocation(NamedTuple):
    """One call, as the code that runs a tool gets it."""

    id: str
    arguments: Json
    state: Json
    """An agent's state."""
    timeout: float
    """In seconds."""


@dataclass(frozen=True, slots=True, eq=False)
class Tool:
    spec: ToolSpec
    origin: Origin
    definition: str = ""
    """Only the definition and its argument model, for display."""
    variable: str = ""
    """The top-level name that `spec.source` binds it to."""
    runner: Callable[[Invocation], Outcome] | None = None
    traps: Callable[[], Sequence[Finding]] = tuple
    """Looks for faults in the Python behind the schema, without running the tool."""
    reads_state: bool = False
    """Whether it is given an agent's state, which is costly to build."""
    needs: Text | None = None
    """What it uses of a LangGraph graph that toolstep does not provide."""
    language: Language | None = None
    """Which translation this is, for a tool that toolstep ships in both languages."""

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def description(self) -> str:
        return self.spec.description

    @property
    def parameters(self) -> Json:
        return self.spec.parameters


def parameters_of(schema: Json) -> Json:
    return as_object(CHAT.read_tool(schema).parameters)


def properties_of(parameters: Json) -> dict[str, Json]:
    properties = as_object(parameters.get("properties"))
    return {name: as_object(value) for name, value in properties.items()}


def pointer_to(parameter: str) -> str:
    """The JSON pointer of a parameter in its tool's schema."""
    return "/function/parameters/properties/" + parameter.replace("~", "~0").replace("/", "~1")


@dataclass(frozen=True, slots=True)
class Problem:
    """Why a file, or one definition in it, did not load."""

    file: str
    line: int
    """0 where no line is at fault."""
    text: Text
    name: str = ""
    """The definition that failed, if it was one."""
    schema: Json | None = field(default=None, hash=False)
    """The schema of a tool that was defined, but must not run."""

    @property
    def where(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


@dataclass(frozen=True, slots=True)
class LeftOut:
    """The lines of a file at which a statement was not run."""

    file: str
    lines: tuple[int, ...]

    @property
    def text(self) -> Text:
        numbers = list(map(str, self.lines))
        return Text(
            f"Lines left out, so that loading neither calls a model nor waits for input: "
            f"{', '.join(numbers)}.",
            f"为避免加载时调用模型或等待输入，没有执行第 {'、'.join(numbers)} 行。",
        )


@dataclass(frozen=True, slots=True)
class Catalog:
    tools: dict[str, Tool] = field(default_factory=dict)
    """Only tools that work. One that failed to load is among the problems."""
    problems: tuple[Problem, ...] = ()
    left_out: tuple[LeftOut, ...] = ()

    @staticmethod
    def failed(file: str, text: Text, line: int = 0) -> "Catalog":
        return Catalog(problems=(Problem(file, line, text),))


def merged(catalogs: Iterable[Catalog]) -> Catalog:
    """Join catalogs. A later tool replaces an earlier one of the same name."""
    catalogs = list(catalogs)
    return Catalog(
        {name: tool for catalog in catalogs for name, tool in catalog.tools.items()},
        tuple(problem for catalog in catalogs for problem in catalog.problems),
        tuple(lines for catalog in catalogs for lines in catalog.left_out),
    )
