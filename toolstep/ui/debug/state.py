"""The Debug page's state, what it reads of a launch for one draw, and noticing a change."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

import streamlit as st

from toolstep.core.branch import Branch
from toolstep.core.run import Run
from toolstep.core.steps import Failure
from toolstep.debug.control import Debugger
from toolstep.store.launches import Hold, Launch
from toolstep.ui import session
from toolstep.ui.query_params import from_address, keep_in_address
from toolstep.ui.state import state_of

_QUICK, _SLOW = 0.1, 1.0
"""Seconds between looks at the store, while the user waits for the app and at other times."""
_GRACE = 0.15
"""Seconds that a decision waits for the next hold, so that a quick one is drawn once, not twice."""


@dataclass
class DebugState:
    launch: str = ""
    run: Run | None = None
    """The conversation on show."""
    picked: str = ""
    """A conversation that the user chose. It stays on show until their next decision."""
    titles: dict[str, str] = field(default_factory=dict)
    tab: str = ""
    dialog: Callable[[], None] | None = None
    """The open dialog. The page stands still behind it."""


@dataclass(frozen=True, slots=True)
class Scene:
    """A launch as one draw shows it."""

    launch: Launch
    titles: dict[str, str]
    """Of its conversations, by run."""
    holds: dict[str, Hold]
    """The oldest of each conversation that has one."""
    run: Run | None
    branch: Branch
    in_flight: bool
    """Whether the app waits for a response in the conversation on show."""

    @property
    def hold(self) -> Hold | None:
        return self.holds.get(self.run.id) if self.run else None

    @property
    def running(self) -> bool:
        launch = self.launch
        return launch.live and (launch.status is None or launch.restart is not None)


def debugger() -> Debugger:
    return Debugger(session.store())


def current_scene() -> Scene | None:
    """The launch that the address names, or else the last one shown, or else the newest."""
    state, control = state_of(DebugState), debugger()
    revision = control.revision()  # Read first: whatever is saved meanwhile causes a redraw.
    launch = from_address("launch") or state.launch
    launch = launch or next((each.id for each in control.launches()), "")
    state.launch = ""  # If it is gone, the next visit starts afresh.
    scene = _read(control, control.launch(launch), state) if launch else None
    state.launch = launch
    keep_in_address(launch=launch or None)
    _redraw_on_change(control, revision, scene)
    return scene


def decide(hold: Hold, decision: Callable[[Hold], object]) -> None:
    """Act on a hold, and give the next one a moment to come."""
    control, deadline = debugger(), time.monotonic() + _GRACE
    known = {each.id for each in control.holds(hold.launch)}
    decision(hold)
    state_of(DebugState).picked = ""
    while time.monotonic() < deadline and {h.id for h in control.holds(hold.launch)} <= known:
        time.sleep(0.005)


def _read(control: Debugger, launch: Launch, state: DebugState) -> Scene:
    store = control.store
    holds: dict[str, Hold] = {}
    for hold in control.holds(launch.id):
        holds.setdefault(hold.run, hold)
    answered = control.conversations(launch.id)
    ids, unanswered = list(answered), [each for each in answered if not answered[each]]
    titles = state.titles = {
        each: state.titles[each] if each in state.titles else store.load(each).title for each in ids
    }
    if not titles:
        return Scene(launch, titles, holds, None, Branch(), in_flight=False)

    def in_flight(run: Run) -> bool:
        store.sync(run)
        last = run.steps[run.cursor]
        return run.id in unanswered and not (isinstance(last, Failure) and last.cause == "stopped")

    # Stay with a conversation until the app has its reply. Then go to one that waits for the user.
    run = state.run if state.run and state.run.id in titles else None
    staying = [run.id] if run and in_flight(run) else []
    choices = [state.picked, *staying, *holds, *reversed(unanswered), run.id if run else ids[0]]
    shown = next(each for each in choices if each in titles)
    run = state.run = run if run and run.id == shown else Run(id=shown)
    waits = in_flight(run)
    branch = run.branch(holds[shown].tip if shown in holds else None)
    return Scene(launch, titles, holds, run, branch, waits)


def _redraw_on_change(control: Debugger, revision: object, scene: Scene | None) -> None:
    awaited = scene and scene.running and not scene.hold
    drawing = True

    @st.fragment(run_every=_QUICK if awaited else _SLOW)
    def look() -> None:
        # A busy app must not keep the page from being drawn, nor wipe what is typed in a dialog.
        if drawing or state_of(DebugState).dialog:
            return
        # A process that is killed saves nothing.
        died = scene and scene.launch.live and not control.launch(scene.launch.id).live
        if died or control.revision() != revision:
            st.rerun()

    with st.sidebar:
        look()
    drawing = False
