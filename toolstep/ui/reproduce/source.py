"""Where an experiment's trials come from: the simulator at once, a real provider on a click."""

from collections.abc import Sequence
from typing import NoReturn

import streamlit as st

from toolstep.core.setup import Setup
from toolstep.core.text import ToolstepError
from toolstep.engine.job import Kit
from toolstep.experiments.reasoning.batch import Batch, weather_tool
from toolstep.experiments.reasoning.plan import QUESTION, Plan
from toolstep.experiments.reasoning.trial import Trial
from toolstep.ui import session
from toolstep.ui.labels import label
from toolstep.ui.provider import provider_label
from toolstep.ui.words import plain, say, t


def run_plans(plans: Sequence[Plan], key: str) -> Batch:
    """Draw a row of controls, and return the batch to show. A real one may be unfinished."""
    real: Batch | None = st.session_state.get(f"{key}-real")
    with st.container(horizontal=True, vertical_alignment="center"):
        if real and real.running:
            _follow(real, key, len(real.trials))
            return real
        if real:
            st.markdown(f":blue-badge[{_name(real.chosen)}] {_count(real)}")
            back = t("Back to the simulator", "回到模拟器")
            st.button(back, f"{key}-back", on_click=_forget, args=(f"{key}-real",))
            remember = False
        else:
            remember = _simulator_controls(key)
        _offer_real(plans, key)
    if real and real.error:
        raise real.error
    return real or _simulated(plans, key, remember)


def open_trial(trial: Trial) -> NoReturn:
    """Only now does the run join the user's saved ones."""
    store = session.store()
    if not store.summaries(trial.run.id):
        store.create(trial.run)
    session.open_in_playground(trial.run.id, lend=[weather_tool()])


def _simulator_controls(key: str) -> bool:
    st.badge(t("Simulated", "模拟"), color="gray")
    remember = st.toggle(
        label("remember_ids"),
        key=f"{key}-remember",
        help=t(
            "The hosted API is reported to restore the reasoning from call ids that it issued.",
            "据报告，线上 API 会根据它签发过的调用 id 自行补回思考内容。",
        ),
    )
    st.button(
        t("Run again", "重新运行"),
        f"{key}-again",
        icon=":material/replay:",
        type="tertiary",
        on_click=_forget,
        args=(f"{key}-simulated",),
    )
    return remember


def _simulated(plans: Sequence[Plan], key: str, remember: bool) -> Batch:
    batches: dict[tuple[bool, str], Batch] = st.session_state.setdefault(f"{key}-simulated", {})
    question = say(QUESTION)
    if (remember, question) not in batches:
        batch = Batch(plans, Setup(remember_ids=remember), question=question)
        batches[remember, question] = batch.start()
    batch = batches[remember, question]
    with st.spinner(t("Running the real LangChain clients…", "正在运行真实的 LangChain 客户端…")):
        batch.wait()
    return batch


def _offer_real(plans: Sequence[Plan], key: str) -> None:
    chosen = session.draft()
    if chosen.provider == "simulator":
        return
    typed_key, problem = session.typed_key(chosen), None
    try:
        Kit(chosen, key=typed_key).endpoint()
    except ToolstepError as error:
        problem = plain(say(error.text))
    batch = Batch(plans, chosen, typed_key, say(QUESTION))
    name, count = _name(chosen), batch.most_requests
    st.button(
        t(f"Send up to {count} requests to {name}", f"向 {name} 发送最多 {count} 个请求"),
        f"{key}-start",
        help=problem,
        icon=":material/cloud_upload:",
        disabled=bool(problem),
        on_click=_start,
        args=(batch, key),
    )


def _start(batch: Batch, key: str) -> None:
    current = st.session_state.get(f"{key}-real")
    if current is not batch and not (current and current.running):  # A double click pays once.
        st.session_state[f"{key}-real"] = batch.start()


@st.fragment(run_every=0.5)
def _follow(batch: Batch, key: str, drawn: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(t("Stop", "停止"), f"{key}-stop", icon=":material/stop:", on_click=batch.stop)
        st.progress(drawn / len(batch.plans), f"{_name(batch.chosen)} · {_count(batch)}")
    if len(batch.trials) != drawn or not batch.running:
        st.rerun()


def _forget(name: str) -> None:
    st.session_state.pop(name, None)


def _name(chosen: Setup) -> str:
    return plain(" · ".join(filter(None, [provider_label(chosen.provider), chosen.model])))


def _count(batch: Batch) -> str:
    done, total = len(batch.trials), len(batch.plans)
    return t(f"{done} of {total} loops run", f"已运行 {done}/{total} 个循环")
