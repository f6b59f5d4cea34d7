"""The Diagnose panel: a pasted request on the left, its faults and its repair on the right."""

from dataclasses import dataclass

import streamlit as st

from toolstep.core.json import dumps
from toolstep.core.profiles import PROFILES
from toolstep.doctor.diagnosis import Diagnosis, diagnose
from toolstep.doctor.example import REFUSED_REQUEST
from toolstep.ui import session
from toolstep.ui.blocks import show_diff, show_findings, show_json
from toolstep.ui.errors import errors_shown
from toolstep.ui.i18n import plain, say, t
from toolstep.ui.paste import Pasted, ask_for_call, ask_for_text
from toolstep.ui.runs_page.state import RunsState
from toolstep.ui.state import bind_field, state_of


@dataclass
class DoctorState(Pasted):
    tab: str = "diagnose"
    provider: str = ""
    base_url: str = ""
    answered: tuple[object, Diagnosis] | None = None
    """The last input and its diagnosis, so that a click does not read a large paste again."""

    def diagnosis(self) -> Diagnosis | None:
        if not (text := self.text()).strip():
            return None
        asked = (text, self.provider or None, self.base_url.strip(), self.call)
        if self.answered is None or self.answered[0] != asked:
            self.answered = asked, diagnose(*asked)
        return self.answered[1]


def show_diagnose(state: DoctorState) -> None:
    st.caption(
        t(
            "Find out why a provider refused a request, and repair it. Nothing is sent or run.",
            "查明请求为什么被服务商拒绝，并得到修复后的请求。不会发送或执行任何内容。",
        )
    )
    left, right = st.columns([2, 3], gap="medium")
    with left:
        ask_for_text(state, t("Request or error", "请求或报错"), height=240)
        _show_buttons(state)
        _ask_for_provider(state)
    with right, errors_shown():
        if diagnosis := state.diagnosis():
            ask_for_call(state, diagnosis.trace)
            _show(diagnosis)
            return
        st.info(
            t(
                "Paste a JSON body, a curl command, a log, a HAR file, Python code, "
                "LangChain messages, a reply, a trace, or just the error. Or try the example.",
                "可以粘贴 JSON 请求体、curl 命令、日志、HAR 文件、Python 代码、"
                "LangChain 消息、模型的回复、trace，或者只贴报错。也可以先试试示例。",
            ),
            icon=":material/content_paste:",
        )
        st.button(
            t(
                "See DeepSeek's reasoning\\_content 400 happen",
                "看看 DeepSeek 的 reasoning\\_content 400 是怎么发生的",
            ),
            icon=":material/bug_report:",
            on_click=setattr,
            args=(state, "tab", "reproduce"),
        )


def _show_buttons(state: DoctorState) -> None:
    def use_example() -> None:
        state.paste, state.file = dumps(REFUSED_REQUEST, indent=2), None

    with st.container(horizontal=True):
        # The box hands over its text when it loses focus, so the click has nothing more to do.
        st.button(t("Diagnose", "诊断"), type="primary", key="diagnose-go")
        st.button(t("Try an example", "试试示例"), on_click=use_example)


def _ask_for_provider(state: DoctorState) -> None:
    providers = {name: profile.label for name, profile in PROFILES.items() if name != "simulator"}
    left, right = st.columns(2)
    left.selectbox(
        t("Provider", "服务商"),
        **bind_field(state, "provider", {"": t("Infer it", "自动推断")} | providers),
    )
    right.text_input(
        "Base URL",
        placeholder=t("From the paste", "取自粘贴内容"),
        help=t(
            "Never contacted. Some rules depend on it, such as strict tools on /beta.",
            "不会访问该地址。部分规则与它有关，例如 /beta 上的 strict 工具。",
        ),
        **bind_field(state, "base_url"),
    )


def _show(diagnosis: Diagnosis) -> None:
    summary = plain(say(diagnosis.summary))
    if not diagnosis.cleared:
        st.markdown(f"**{summary}**")
    else:
        st.success(summary, icon=":material/check_circle:")
    if diagnosis.request and not diagnosis.paste.unspoken:
        _offer_playground(diagnosis)
    show_findings(diagnosis.findings)
    if repair := diagnosis.repair:
        st.markdown(f"**{t('Repaired request', '修复后的请求')}**")
        st.text("\n".join(map(say, repair.notes[:20])) + "\n…" * (len(repair.notes) > 20))
        show_diff(diagnosis.request, repair.request, "diagnose-diff", context=2)
        st.download_button(
            t("Download", "下载"),
            dumps(repair.request, indent=2),
            "repaired-request.json",
            "application/json",
            icon=":material/download:",
            on_click="ignore",
        )
        with st.expander(t("The whole repaired request, to copy", "完整的修复结果（可复制）")):
            show_json(repair.request, "diagnose-repaired")
    elif diagnosis.refused and diagnosis.request and not diagnosis.verdict:
        st.caption(t("This cannot be repaired automatically.", "无法自动修复。"))
    if diagnosis.request:
        with st.expander(t("The request as it was read", "读取到的请求")):
            show_json(diagnosis.request, "diagnose-read")


def _offer_playground(diagnosis: Diagnosis) -> None:
    icon = ":material/play_arrow:"
    with st.container(horizontal=True):
        as_pasted = st.button(t("Open in the playground", "在演练场中打开"), icon=icon)
        repaired = bool(diagnosis.repair) and st.button(
            t("Open it repaired", "打开修复后的请求"), icon=icon
        )
    if as_pasted or repaired:
        from toolstep.importers import import_diagnosed  # Slow, so not before the first paint.

        with errors_shown():
            imported = import_diagnosed(session.store(), diagnosis, repaired=repaired)
            state_of(RunsState).notes[imported.run.id] = imported.notes
            session.open_in_playground(imported.run.id)
