"""The state that every page shares: the setup, typed keys, and the run in the playground."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any, NoReturn

import streamlit as st

from toolstep.core.config import APP_FOLDER, default_provider, shared_host
from toolstep.core.profiles import profile_named
from toolstep.core.setup import PROVIDER_SETTINGS, Setup, ToolSpec
from toolstep.core.text import ToolstepError
from toolstep.engine.job import Kit
from toolstep.engine.navigation import Replay
from toolstep.engine.runner import Runner
from toolstep.engine.trust import matching_tools, resolved, run_language
from toolstep.store.runs import Store
from toolstep.toolbox.tool import Tool
from toolstep.ui.browser_tab import this_tab
from toolstep.ui.catalog import catalog
from toolstep.ui.i18n import language
from toolstep.ui.state import state_of

PACE = 0.01
"""Slows the simulator's stream just enough for an audience to see it arrive."""
FIRST_TOOLS = ("get_weather", "get_time")


def _first_setup() -> Setup:
    provider = "simulator"
    with suppress(ToolstepError):  # The sidebar names the slip in `.env`.
        provider = default_provider()
    return Setup(provider=provider, model=profile_named(provider).default_model).changed(pace=PACE)


@dataclass
class OpenRun:
    runner: Runner
    setup: Setup
    """The settings for its next step. The run records them when that step starts."""
    lent_tools: dict[str, Tool] = field(default_factory=dict)
    """Tools that are not in the catalog, and came with the run from another page."""
    replay: Replay | None = None


@dataclass
class Session:
    own: Setup = field(default_factory=_first_setup)
    """What the user has chosen by hand. An opened run's settings do not change it."""
    tools_to_pick: tuple[str, ...] | None = FIRST_TOOLS
    """Names that join `own` after the first paint, since the catalog is slow to load."""
    keys: dict[tuple[str, str], str] = field(default_factory=dict, repr=False)
    """Typed keys, by the provider and the base URL that they were typed for."""
    opened: OpenRun | None = None


def current() -> Session:
    return state_of(Session)


def store() -> Store:
    if not shared_host():
        return Store.at_home()
    if not (visitor := this_tab().visitor):
        raise ToolstepError(
            "A shared server tells visitors apart by a cookie. Allow cookies, then reload.",
            "共享模式依靠 Cookie 区分访客，请允许 Cookie 后刷新页面。",
        )
    return Store.at_home(sha256(visitor.encode()).hexdigest())


def draft() -> Setup:
    """The settings that the controls show, and that the next step will have."""
    state = current()
    return state.opened.setup if state.opened else state.own


def change(**settings: Any) -> None:
    """Set what the user chose, for the open run and for new ones."""
    state, changed = current(), draft().changed(**settings)
    if state.opened:
        state.opened.setup = changed
    state.own = _carried(settings, changed, state.own)
    if "tools" in settings:
        state.tools_to_pick = None


def _carried(names: Iterable[str], source: Setup, target: Setup) -> Setup:
    """`target` with some settings of `source`. Those of the provider only make sense together."""
    settings = {name: source.get(name) for name in names}
    if settings.keys() & PROVIDER_SETTINGS:
        target = target.with_provider_of(source)
    return target.changed(**settings)


def typed_key(setup: Setup) -> str:
    return current().keys.get((setup.provider, setup.base_url), "")


def tools() -> dict[str, Tool]:
    """The catalog, and the tools that came with the open run."""
    opened = current().opened
    return catalog().tools | (opened.lent_tools if opened else {})


def specs_named(names: Iterable[str]) -> tuple[ToolSpec, ...]:
    available = tools()
    return tuple(available[name].spec for name in names if name in available)


def pick_tools(names: Iterable[str]) -> None:
    """Make these the playground's tools."""
    if opened := current().opened:
        opened.lent_tools = {}
    change(tools=specs_named(names))


def kit() -> Kit:
    """Return the draft, ready to run with the tools as they are now.

    An open run's bundled tools keep their language. Before a run, they follow the page's.
    """
    setup, available = draft(), tools()
    if opened := current().opened:
        specs = tuple(resolved(spec, available, opened.runner.run.origin) for spec in setup.tools)
    else:
        specs = specs_named(spec.name for spec in setup.tools)
    available = matching_tools(specs, available)
    spoken = run_language(specs, available, language())
    return Kit(replace(setup, tools=specs), available, typed_key(setup), spoken)


def open_run(run_id: str) -> OpenRun:
    """Make a saved run the playground's, with its settings."""
    runner = Runner.open(store(), run_id)
    opened = current().opened = OpenRun(runner, runner.branch.setup)
    return opened


def move_to(step_id: str) -> None:
    """Go on from a step of the open run, with its settings and any change not yet sent."""
    if opened := current().opened:
        runner, before = opened.runner, kit().setup
        unsent = [] if runner.branch.has(before) else runner.branch.setup.differences(before)
        runner.move(step_id)
        opened.setup = _carried(unsent, opened.setup, runner.branch.setup)


def show_replay(opened: OpenRun, replay: Replay) -> None:
    opened.replay, opened.setup = replay, opened.runner.run.branch(replay.at).setup


def close_run() -> None:
    current().opened = None


def release_run(run_id: str) -> None:
    """Stop and close a run, if the playground has it open."""
    if (opened := current().opened) and opened.runner.run.id == run_id:
        opened.runner.stop()
        close_run()


def open_in_playground(run_id: str, *, replay: bool = False, lend: Iterable[Tool] = ()) -> NoReturn:
    """Go to a saved run. `lend` gives it the tools that are not in the catalog."""
    opened = open_run(run_id)
    opened.lent_tools = {tool.name: tool for tool in lend}
    if replay:
        show_replay(opened, Replay.of(opened.runner.run))
    st.switch_page(APP_FOLDER / "pages" / "playground.py")
