"""Where a run's time, tokens and money went."""

from collections.abc import Iterator
from math import ceil

import streamlit as st

from toolstep.core.branch import Branch
from toolstep.core.steps import Failure, ToolResult
from toolstep.ui.labels import clipped, dollars, duration
from toolstep.ui.run.transcript import Placed, placed
from toolstep.ui.words import plain, t

MOST_BARS = 40
_MODEL, _TOOL, _FAILED = "#0d9488", "#6366f1", "#dc2626"


def spans(branch: Branch) -> Iterator[tuple[Placed, float]]:
    """Each timed step and when it starts, with the pauses between the user's clicks cut out."""
    timed = sorted(
        (item for item in placed(branch) if item.step.seconds), key=lambda i: i.step.started
    )
    idle, busy_until = 0.0, 0.0
    for item in timed:
        step = item.step
        idle += max(step.started - busy_until, 0)
        backoff = (step.retry_in or 0) if isinstance(step, Failure) else 0
        busy_until = max(busy_until, step.started + step.seconds + backoff)
        yield item, step.started - idle


def working_time(branch: Branch) -> float:
    return max((start + item.step.seconds for item, start in spans(branch)), default=0)


def show_totals(branch: Branch) -> None:
    usage, time = branch.usage, duration(working_time(branch))
    line = t(
        f"{time} · {usage.prompt:,} tokens in ({usage.cached:,} cached) · "
        f"{usage.completion:,} out ({usage.reasoning:,} reasoning)",
        f"{time} · 输入 {usage.prompt:,} tokens（缓存命中 {usage.cached:,}）· "
        f"输出 {usage.completion:,}（思考 {usage.reasoning:,}）",
    )
    if cost := branch.cost:
        line += t(f" · {dollars(cost)} at peak prices", f" · 按高峰价 {dollars(cost)}")
    st.caption(plain(line))


def show_timeline(branch: Branch, key: str, *, scale: float = 0) -> None:
    """Timelines that stand side by side share a `scale`: the seconds that the axis covers."""
    show_totals(branch)
    bars = list(spans(branch))[-MOST_BARS:]
    if not bars:
        return
    names, lengths = [], []
    for item, _ in bars:
        step = item.step
        call = step.call if isinstance(step, ToolResult | Failure) else None
        names.append(clipped(call.name, 24) if call else t("model", "模型") + f" {item.iteration}")
        failed = isinstance(step, Failure) or (
            isinstance(step, ToolResult) and step.outcome == "error"
        )
        lengths.append(
            {
                "value": step.seconds * 1000,
                "itemStyle": {"color": _FAILED if failed else _TOOL if call else _MODEL},
                "label": {"show": True, "position": "right", "formatter": duration(step.seconds)},
            }
        )
    offsets = [(start - bars[0][1]) * 1000 for _, start in bars]
    bar = {"type": "bar", "stack": "time", "barMaxWidth": 18, "silent": True}
    st.echarts_chart(
        {
            "animation": False,
            "grid": {"top": 8, "bottom": 28, "left": 8, "right": 64},
            "legend": {"show": False},
            "xAxis": {
                "type": "value",
                "axisLabel": {"formatter": "{value} ms", "hideOverlap": True},
                "max": ceil(scale * 10) * 100 or None,
            },
            "yAxis": {"type": "category", "data": names, "inverse": True},
            "series": [
                bar | {"data": offsets, "itemStyle": {"color": "transparent"}},
                bar | {"data": lengths, "barMinHeight": 3},
            ],
        },
        height=50 + 30 * len(bars),
        key=key,
        alt=t("Model and tool time, step by step", "各步骤的模型与工具耗时"),
    )
