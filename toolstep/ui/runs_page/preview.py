"""The selected run, and what can be done with it."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from toolstep.core.branch import Branch
from toolstep.core.json import parsed
from toolstep.core.labels import clipped
from toolstep.core.run import Run
from toolstep.core.steps import Capture, Step, capture_of
from toolstep.core.text import ToolstepError
from toolstep.engine.navigation import whole_branch
from toolstep.store.runs import Store
from toolstep.ui import session
from toolstep.ui.blocks import show_json
from toolstep.ui.css import pane
from toolstep.ui.errors import toasting
from toolstep.ui.i18n import plain, say, t
from toolstep.ui.provider import provider_label
from toolstep.ui.run_view.transcript import show_transcript
from toolstep.ui.run_view.wire import show_repair
from toolstep.ui.runs_page.downloads import show_downloads
from toolstep.ui.runs_page.state import RunsState
from toolstep.ui.save_case import save_case_choice
from toolstep.ui.state import bind, bind_field


def show_run(state: RunsState, store: Store, run_id: str) -> None:
    run = state.loaded = (
        state.loaded if state.loaded and state.loaded.id == run_id else Run(id=run_id)
    )
    try:
        store.sync(run)
    except ToolstepError:
        if run_id not in {row.id for row in store.summaries(run_id)}:  # Gone, or never theirs.
            state.selected = None
            st.rerun()
        _show_delete(state, store, run_id)
        raise
    branch = whole_branch(run)
    with pane("run"):
        st.markdown(f"#### {plain(clipped(run.title, 120) or run.id)}", anchors=False)
        st.caption(plain(" · ".join(_facts(run, branch))))
        _show_actions(state, store, run, branch)
        for note in state.notes.get(run.id, ()):
            st.info(plain(say(note)))
        if branch.tip != run.cursor:
            st.caption(
                t(
                    "You went back in this run. This shows its end; it opens where you left it.",
                    "你在这个运行中后退过。这里显示到结尾，打开后会停在你离开的位置。",
                )
            )
        changed = any(each and each.original for each in map(capture_of, branch.steps))
        if run.origin == "proxy" or changed:
            _show_traffic(state, run, branch)
        show_transcript(branch, f"preview-{run.id}", partial(_offer_to_save, state, run))


def _offer_to_save(state: RunsState, run: Run, step: Step) -> None:
    def pause_and(open_dialog: Callable[[], None]) -> None:
        state.in_dialog = True
        open_dialog()

    for title, open_dialog in save_case_choice(run, step).items():
        st.button(
            ":material/add_task:",
            f"menu-case-{step.id}",  # The key puts it where a step's menu goes.
            help=title,
            type="tertiary",
            size="small",
            on_click=partial(pause_and, open_dialog),
        )


def _facts(run: Run, branch: Branch) -> list[str]:
    origins = {"proxy": t("captured by the proxy", "由代理捕获"), "import": t("imported", "导入")}
    setup, leaves = branch.setup, len(run.leaves())
    facts = [
        run.id,
        origins.get(run.origin),
        provider_label(setup.provider),
        setup.base_url,
        clipped(setup.model, 60),
        t(f"{leaves} branches", f"{leaves} 个分支") if leaves > 1 else "",
    ]
    return list(filter(None, facts))


def _show_actions(state: RunsState, store: Store, run: Run, branch: Branch) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        if st.button(t("Open", "打开"), icon=":material/play_circle:", type="primary"):
            session.open_in_playground(run.id)
        about = t("Step through it with no network", "逐步回放，无需联网")
        if st.button(t("Replay", "回放"), icon=":material/replay:", help=about):
            session.open_in_playground(run.id, replay=True)
        with st.popover(t("Export", "导出"), icon=":material/download:"):
            show_downloads(run, branch, "runs-download")
        _show_rename(store, run)
        _show_delete(state, store, run.id)


def _show_rename(store: Store, run: Run) -> None:
    def rename(typed: str) -> None:
        if title := " ".join(typed.split()):
            store.rename(run.id, title)

    key = f"runs-rename-{run.id}"
    with st.popover(t("Rename", "重命名"), icon=":material/edit:", key=f"{key}-{hash(run.title)}"):
        st.text_input(
            t("Title", "标题"), max_chars=200, width=320, **bind(key, run.title[:200], rename)
        )


def _show_delete(state: RunsState, store: Store, run_id: str) -> None:
    def delete() -> None:
        session.release_run(run_id)
        store.delete(run_id)
        state.selected = state.loaded = None

    key = f"runs-delete-{run_id}"
    with st.popover(t("Delete", "删除"), icon=":material/delete:", key=key):
        st.write(t("Delete this run with all its branches?", "删除这条运行记录及其全部分支？"))
        label = t("Delete for good", "永久删除")
        st.button(label, type="primary", key=f"{key}-yes", on_click=toasting(delete))


def _show_traffic(state: RunsState, run: Run, branch: Branch) -> None:
    """What the app sent beside what was forwarded, by default for the latest repair."""
    captures = {step.id: capture for step in branch.steps if (capture := capture_of(step))}
    if not captures:
        return
    labels = {id: _label(n, capture) for n, (id, capture) in enumerate(captures.items(), 1)}
    repaired = [id for id, capture in captures.items() if capture.original]
    chosen = state.request if state.request in captures else (repaired or list(captures))[-1]
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.selectbox(
                t("Request", "请求"),
                label_visibility="collapsed",
                **bind("runs-request", chosen, partial(setattr, state, "request"), labels),
            )
            st.toggle(t("Side by side", "并排对照"), **bind_field(state, "side_by_side"))
        sent, forwarded = run.original_of(chosen), run.request_of(chosen)
        if not state.side_by_side:
            show_repair(captures[chosen], sent, forwarded, "runs")
            return
        bodies = {t("The app sent", "应用发出的"): sent, t("Forwarded", "实际转发的"): forwarded}
        for index, (column, title) in enumerate(zip(st.columns(2), bodies, strict=True)):
            with column:
                st.caption(title)
                show_json(parsed(bodies[title]), f"runs-body-{index}")


def _label(number: int, capture: Capture) -> str:
    done = t("changed", "已改动") if capture.original else t("unchanged", "原样转发")
    request = t(f"Request {number}", f"第 {number} 个请求")
    return f"{request} · HTTP {capture.status or '—'} · {done}"
