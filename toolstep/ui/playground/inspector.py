"""The panel beside the transcript. Only its open tab is computed."""

import streamlit as st

from toolstep.clients.send import preview
from toolstep.core.branch import Branch
from toolstep.core.json import as_object, parsed
from toolstep.core.run import Run
from toolstep.core.steps import Exchange, Failure, Step, capture_of, role_of
from toolstep.core.wire import Api
from toolstep.doctor.prompt import rendered_prompt
from toolstep.engine.actions import CallModel, next_action
from toolstep.engine.description import describe
from toolstep.ui.blocks import show_code
from toolstep.ui.errors import errors_shown
from toolstep.ui.i18n import plain, t
from toolstep.ui.playground.link import show_link
from toolstep.ui.playground.schemas import show_called_tool
from toolstep.ui.playground.state import PlaygroundState
from toolstep.ui.run_view import wire
from toolstep.ui.run_view.timeline import show_timeline
from toolstep.ui.runs_page.downloads import show_downloads
from toolstep.ui.state import bind, state_of
from toolstep.ui.tabs import bound_tabs

NEXT = "next"


def inspect(run: Run, step: Step) -> None:
    """Choose an iteration. The choice lasts until the run moves."""
    state = state_of(PlaygroundState)
    state.inspected = (run.cursor, step.id)
    if state.tab not in {"response", "objects", "prompt"}:
        state.tab = "request"


def show_inspector(run: Run, branch: Branch, *, with_next: bool) -> None:
    """`with_next` also offers the request that `branch` would send next."""
    titles = {
        "schemas": "Schema",
        "request": t("Request", "请求"),
        "response": t("Response", "响应"),
        "objects": "LangChain",
        "prompt": t("Prompt", "提示词"),
        "timeline": t("Timeline", "时间线"),
        "share": t("Share", "分享"),
    }
    tabs = bound_tabs(state_of(PlaygroundState), "tab", titles)
    name = next(name for name, tab in tabs.items() if tab.open)
    # Under the tabs, not in one: the browser searches a tab's content anew at each of its redraws.
    with errors_shown():
        if name == "schemas":
            show_called_tool(branch)
        elif name == "timeline":
            show_timeline(branch, "timeline")
        elif name == "share":
            show_link(branch)
            show_downloads(run, run.branch(), "share")
        else:
            unsent = with_next and name != "response" and isinstance(next_action(branch), CallModel)
            show_exchange(run, branch, name, choose_exchange(run, branch, with_next=unsent))


def show_exchange(run: Run, branch: Branch, tab: str, chosen: str | None) -> None:
    step = run.steps.get(chosen or "")
    capture = step and capture_of(step)
    if chosen is None:
        st.caption(t("No request has been sent yet.", "还没有发送过请求。"))
    elif tab == "objects":
        wire.show_objects(_through_results(branch, chosen), tab)
    elif tab == "response" and isinstance(step, Exchange | Failure):
        wire.show_response(step, tab)
    elif tab == "prompt":
        body = run.request_of(chosen) if capture else preview(branch)
        show_prompt(body, (run.branch(chosen) if capture else branch).setup.api)
    elif capture:
        body = run.request_of(chosen)
        st.caption(plain(f"POST {capture.url} · {len(body.encode()):,} B"))
        wire.show_repair(capture, run.original_of(chosen), body, tab)
        wire.show_request(body, run.request_of(capture.base), tab)
    else:
        sent = (step.id for step in reversed(branch.steps) if capture_of(step))
        wire.show_request(preview(branch), run.request_of(next(sent, "")), tab)


def show_prompt(body: str, api: Api) -> None:
    st.caption(t("The text that a DeepSeek model reads.", "DeepSeek 模型实际读到的文本。"))
    show_code(rendered_prompt(as_object(parsed(body)), api), None, "prompt")


def choose_exchange(run: Run, branch: Branch, *, with_next: bool, held: bool = False) -> str | None:
    """Draw the list of requests, and return the chosen one's step, or `NEXT`.

    The latest is chosen at first. That is the next request if it is `held`.
    """
    options: dict[str, str] = {}
    turn = 0
    for item in describe(branch):
        turn += role_of(item.step) == "user"
        if capture := capture_of(item.step):
            where = t(
                f"Question {turn}, iteration {item.iteration}",
                f"第 {turn} 问，第 {item.iteration} 轮",
            )
            options[item.step.id] = f"#{len(options) + 1} · {where} · HTTP {capture.status or '—'}"
    latest = NEXT if held else next(reversed(options), NEXT)
    if with_next:
        options[NEXT] = t("The next request (not sent yet)", "下一个请求（尚未发送）")
    if not options:
        return None
    state = state_of(PlaygroundState)
    cursor, step_id = state.inspected
    chosen = step_id if cursor == run.cursor and step_id in options else latest

    def choose(step_id: str) -> None:
        state.inspected = (run.cursor, step_id)

    binding = bind("exchange", chosen, choose, options)
    st.selectbox(t("Iteration", "轮次"), label_visibility="collapsed", **binding)
    return chosen


def _through_results(branch: Branch, step_id: str) -> Branch:
    """The branch up to a reply and its tool messages."""
    calls = [index for index, step in enumerate(branch.steps) if capture_of(step)]
    ids = [branch.steps[index].id for index in calls]
    later = calls[ids.index(step_id) + 1 :] if step_id in ids else []
    return Branch(branch.steps[: later[0]]) if later else branch
