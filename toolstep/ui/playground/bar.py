"""The bar that stays in view: the controls, the chat box and the loop's diagram."""

from dataclasses import replace
from functools import partial

import streamlit as st

from toolstep.core.branch import Branch
from toolstep.core.labels import clipped
from toolstep.core.run import Run
from toolstep.core.steps import Settings, Step
from toolstep.engine.description import Description
from toolstep.engine.navigation import Replay, forks
from toolstep.engine.runner import Runner
from toolstep.ui import session
from toolstep.ui.errors import toasting
from toolstep.ui.i18n import plain, say, t
from toolstep.ui.playground import whatif
from toolstep.ui.playground.state import PlaygroundState, load_tools
from toolstep.ui.run_view.controls import show_controls, show_menu, step_buttons
from toolstep.ui.run_view.diagram import show_diagram
from toolstep.ui.state import state_of


@toasting
def ask(question: str, after: str | None = None) -> None:
    """Ask in a new run, or in the open one after the step that the page showed last."""
    load_tools()  # The box is ready first, and a quick question must not go out with no tools.
    kit = session.kit()
    setup = kit.setup
    if opened := session.current().opened:
        opened.runner.ask(question, setup, after, kit.language)
    else:
        session.open_run(Runner.new(session.store(), question, setup).run.id).setup = setup
        state_of(PlaygroundState).not_restored = []


def show_bar(runner: Runner | None, branch: Branch, *, busy: bool) -> None:
    opened, tip = session.current().opened, branch.tip
    replay = opened.replay if opened else None
    if not replay:
        # The tools are slow to load, and matter here only if one is to be called.
        branch = branch.under(session.kit().setup if branch.pending else session.draft())
    controls, diagram = st.bottom.container(key="loop-bar").columns(
        [5, 2], vertical_alignment="center"
    )
    with controls, st.container(horizontal=True, wrap=False, gap="xsmall", key="loop-controls"):
        if runner is None:
            step_buttons("idle", step=None, run=None, back=None)
        elif opened and replay:
            _show_replay_controls(opened, replay)
        else:
            show_controls(runner, branch, session.kit, busy=busy, move=session.move_to)
            whatif.show_what_if(runner, branch, tip)
            _show_branches(runner.run)
        if runner:
            st.button(
                t("New", "新建"), on_click=toasting(session.release_run), args=(runner.run.id,)
            )
    controls.chat_input(
        t("Ask something", "输入问题"),
        key="question",
        disabled=bool(replay) or busy,
        on_submit=lambda: ask(st.session_state.question, tip or None),
    )
    with diagram:
        show_diagram(branch)


def _show_replay_controls(opened: session.OpenRun, replay: Replay) -> None:
    def go_to(index: int) -> None:
        session.show_replay(opened, replace(replay, index=index))

    def go_live() -> None:
        opened.runner.move(replay.at)
        opened.replay = None

    here, more = replay.index, replay.index < replay.last
    step_buttons(
        replay.at,
        step=partial(go_to, here + 1) if more else None,
        run=partial(go_to, replay.last) if more else None,
        back=partial(go_to, here - 1) if here else None,
    )
    about = t("Fork live", "转为实时运行")
    st.button(about, icon=":material/fork_right:", on_click=toasting(go_live))


def _show_branches(run: Run) -> None:
    branches = forks(run)
    if [last.id for _, last in branches] == [run.cursor]:
        return
    choices = {}
    for number, (first, last) in enumerate(branches, 1):
        mark = "●" if last.id == run.cursor else "○"
        steps = [first, last] if len(branches) > 1 and first is not last else [last]
        words = " … ".join(_gist(run, step) for step in steps)
        choices[f"{mark} {number} · {plain(words)}"] = partial(session.move_to, last.id)
    show_menu(t(f"Branches ({len(branches)})", f"分支（{len(branches)}）"), choices, "branches")


def _gist(run: Run, step: Step) -> str:
    before = run.branch(step.parent).setup if isinstance(step, Settings) else None
    parts = (part for part in Description(step, 0, before).parts if part.kind != "reasoning")
    return clipped(" ".join(say(part.text)[:200] for part in parts), 40)
