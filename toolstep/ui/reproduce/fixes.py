"""The fixes side by side, each with what its run sent, and the code to copy."""

import streamlit as st

from toolstep.core.steps import Exchange
from toolstep.experiments.reasoning.fixes import (
    COPIED_FILE,
    COPY,
    PASS_BACK,
    REMEDIES,
    CodeSample,
    Remedy,
    drop_in_source,
)
from toolstep.experiments.reasoning.results import ProbeResult
from toolstep.ui.i18n import plain, say, t
from toolstep.ui.reproduce.source import open_result, panel_of, show_probes
from toolstep.ui.reproduce.verdicts import NOT_RUN, field_value, headline, meaning
from toolstep.ui.tabs import bound_tabs

_SCRIPT = "try_fix.py"
_VARIABLES = {"DEEPSEEK_BASE_URL": "http://127.0.0.1:8600", "DEEPSEEK_API_KEY": "any"}
_COMMANDS = {
    shell: "".join(form.format(*pair) for pair in _VARIABLES.items()) + f"python {_SCRIPT}"
    for shell, form in {"macOS, Linux": "{}={} \\\n", "PowerShell": '$env:{}="{}"\n'}.items()
}


def show_fixes(key: str) -> None:
    """`key` names the panel, so that several pages can each hold one."""
    results = show_probes([remedy.probe for remedy in REMEDIES], key)
    columns = st.columns(len(REMEDIES), border=True)
    for number, remedy in enumerate(REMEDIES):
        with columns[number]:
            _show_remedy(remedy, results.get(remedy.probe), f"{key}-open-{number}")
    samples = [sample for remedy in REMEDIES for sample in remedy.samples]
    titles = {sample.title.en: plain(say(sample.title)) for sample in samples}
    tabs = bound_tabs(panel_of(key), "sample", titles)
    for tab, sample in zip(tabs.values(), samples, strict=True):
        with tab:
            _show_sample(sample, f"{key}-{sample.title.en}")


def _show_sample(sample: CodeSample, key: str) -> None:
    def download(name: str, text: str) -> None:
        st.download_button(name, text, name, key=f"{key}-{name}", icon=icon, on_click="ignore")

    icon = ":material/download:"
    code, trying = st.columns([3, 2], gap="medium")
    with code:
        st.code(sample.code, "python", wrap_lines=True)
        if sample is COPY:
            with st.container(horizontal=True, vertical_alignment="center"):
                download(COPIED_FILE, drop_in_source())
                st.caption(
                    t(
                        "Put it beside your code, or copy it from below. It needs no toolstep.",
                        "放在你的代码旁边即可，不依赖 toolstep。也可以从下方复制。",
                    )
                )
    with trying:
        st.markdown(
            t(
                "**Run it against the simulator.** Start `toolstep simulate` in another terminal. "
                "This script is the snippet with a tool loop:",
                "**用模拟器试运行**：先在另一个终端执行 `toolstep simulate`，"
                "再下载这个脚本（示例代码加一个工具循环）：",
            )
        )
        download(_SCRIPT, sample.script)
        for shell, commands in _COMMANDS.items():
            st.caption(shell)
            st.code(commands, "sh", wrap_lines=True)
    if sample is COPY:
        st.code(drop_in_source(), "python", height=360)


def _show_remedy(remedy: Remedy, result: ProbeResult | None, key: str) -> None:
    with st.container(gap="xsmall", height="stretch"):
        st.markdown(f"**{plain(say(remedy.title))}**")
        verdict = headline(result) if result else say(NOT_RUN)
        advice = f" :blue-badge[{t('recommended', '推荐')}]" if remedy is PASS_BACK else ""
        st.markdown(verdict + advice, help=meaning(result) if result else None)
        st.markdown(f":small[{plain(say(remedy.cost))}]")
        if result and result.trace:
            st.caption(_measured(result, result.trace.sent))
    if result and st.button(t("Open in the playground", "在演练场中打开"), key, type="tertiary"):
        open_result(result)


def _measured(result: ProbeResult, sent: str | None) -> str:
    lines = [f"reasoning_content: {field_value(sent, 24)}"]
    if isinstance(step := result.last.step, Exchange):
        tokens = step.usage.prompt
        lines.append(t(f"{tokens} input tokens in request 2", f"第 2 个请求输入 {tokens} tokens"))
    return plain("\n".join(lines))
