"""What the Compare page's two views remember."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field

from toolstep.core.setup import Setup, Thinking, ToolSpec
from toolstep.core.text import Text, ToolstepError, verbatim
from toolstep.engine.trust import resolved
from toolstep.experiments.compare import Column, running_batch
from toolstep.experiments.evaluation.case import Case
from toolstep.experiments.evaluation.evaluator import Evaluator, default_at_once
from toolstep.experiments.evaluation.saved_suites import SavedSuite, SavedSuites
from toolstep.experiments.evaluation.scores import Cell
from toolstep.ui import session
from toolstep.ui.compare.presets import PRESETS, Preset, Variant
from toolstep.ui.state import Rows


@dataclass
class CompareState:
    view: str = "compare"
    question: Text = PRESETS[0].question
    """A preset's follows the language. A typed one is the same in both."""
    tools: list[str] = field(default_factory=lambda: list(PRESETS[0].tools))
    variants: list[Variant] = field(default_factory=lambda: deepcopy(PRESETS[0].variants))
    columns: list[Column] = field(default_factory=list)
    chosen: list[str] = field(default_factory=list)

    def start_from(self, preset: Preset) -> None:
        self.question, self.tools = preset.question, list(preset.tools)
        self.variants = deepcopy(preset.variants)
        if not running_batch(self.columns):
            self.columns = []  # They are saved, and would pass for this preset's runs.

    def show(self, columns: Sequence[Column]) -> None:
        """Show runs that were started elsewhere, and set the controls to match them."""
        self.view, self.columns = "compare", list(columns)
        first = columns[0].branch
        asked = (step.view.text for step in first.message_steps if step.view.role == "user")
        self.question = verbatim(next(asked, ""))
        self.tools = [tool.name for tool in first.setup.tools]
        base = shared_setup(session.specs_named(self.tools))
        self.variants = [_variant_of(column.branch.setup, base) for column in columns]


def _variant_of(setup: Setup, base: Setup) -> Variant:
    """Return the variant that turns `base` into `setup`."""
    # An address may come from an import, and no control here would show it.
    differing = (name for name in base.differences(setup) if name not in ("base_url", "pace"))
    settings = {name: setup.get(name) for name in differing}
    if "provider" in settings:
        settings |= {"model": setup.model, "api": setup.api}
    if "tools" in settings:
        settings["tools"] = [tool.name for tool in setup.tools]
    written = {name: tool.spec.description for name, tool in session.tools().items()}
    tools = (tool for tool in setup.tools if tool.description != written.get(tool.name))
    edited = {tool.name: verbatim(tool.description) for tool in tools}
    return Variant(Text("as it ran", "运行时的设置"), settings, edited)


@dataclass
class EvaluateState:
    rows: Rows | None = None
    """The suite as the table holds it. None until the view is first drawn."""
    suite: SavedSuite | None = None
    """The saved suite that the table shows and edits, if it is one."""
    own_tools: tuple[ToolSpec, ...] = ()
    """The tools that came with the suite. They may have no code here."""
    previewed: int = -1
    """The index of the case whose history is shown."""
    ignored: list[str] = field(default_factory=list)
    """The columns of the loaded file that were not read."""
    problem: Text | None = None
    """Why the last file could not be loaded."""
    tools: list[str] = field(default_factory=list)
    descriptions: dict[str, str] = field(default_factory=dict)
    described: str = ""
    thinking: Thinking = "auto"
    system: str = ""
    trials: int = 3
    at_once: int = field(default_factory=default_at_once)
    panel: str | None = "suite"

    evaluator: Evaluator | None = None
    shown: str = ""
    """The id of the evaluation whose results are on show."""
    baseline: str = ""
    clicked: Cell | None = None
    cell: Cell | None = None
    """The cell whose trials are listed: the last that was clicked or picked from the list."""

    def use_suite(self, cases: Sequence[Case]) -> None:
        """Show another suite, and make sure that the tools that it names are on offer."""
        names = {name.lower() for case in cases for name in case.tools}
        tools = session.tools().values()
        named = [tool for tool in tools if tool.name.lower() in names]
        only_own = {tool.name for tool in self.own_tools} - session.tools().keys()
        if names.isdisjoint(map(str.lower, only_own)):  # The last suite's tools go with it.
            self.own_tools = ()
            self.tools = [name for name in self.tools if name not in only_own]
        if not {tool.name for tool in named} <= set(self.tools):
            # A user's other tools come along, since they are what the named ones get confused with.
            origins = {tool.origin for tool in named} - {"bundled"}
            near = [tool.name for tool in tools if tool in named or tool.origin in origins]
            self.tools = list(dict.fromkeys([*near, *(tool.name for tool in self.own_tools)]))
        self.rows, self.ignored, self.problem = [case.row() for case in cases], [], None
        self.suite = None

    def open_suite(self, suites: SavedSuites, name: str) -> None:
        if name not in suites.names():
            raise ToolstepError(f"There is no saved suite {name}.", f"找不到测试集 {name}。")
        self.use_suite(())
        self.tools, self.panel = [], "suite"
        self.shown = self.baseline = ""  # Another suite's scores would mislead.
        self.follow(suites.load(name), shown=())

    def follow(self, suite: SavedSuite, shown: Sequence[Case]) -> None:
        """Show a saved suite as it is now. The table is rewritten only if `shown` is outdated."""
        if suite.cases != tuple(shown):
            self.rows = [case.row() for case in suite.cases]
        known = {*self.tools, *(tool.name for tool in self.own_tools)}
        self.tools = self.tools + [tool.name for tool in suite.tools if tool.name not in known]
        self.suite, self.own_tools = suite, suite.tools

    def available(self) -> dict[str, ToolSpec]:
        """The tools that can be offered. The suite's own follow their code, where it is here."""
        local = session.tools()
        own = {spec.name: resolved(spec, local, "user") for spec in self.own_tools}
        return {name: tool.spec for name, tool in local.items()} | own

    def setup(self) -> Setup:
        """The setup that the sidebar shows, with the tools' own descriptions."""
        available = self.available()
        tools = tuple(available[name] for name in self.tools if name in available)
        return shared_setup(tools).changed(thinking=self.thinking, system=self.system)


def shared_setup(tools: tuple[ToolSpec, ...]) -> Setup:
    """The chosen provider and model, without the playground's settings, which do not show here."""
    return Setup(tools=tools).with_provider_of(session.draft()).changed(pace=session.PACE)
