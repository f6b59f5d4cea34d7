"""Comparisons that are one click away."""

from dataclasses import dataclass, field
from typing import Any

from toolstep.core.text import Text, verbatim

CUSTOM = Text("custom", "自定义")


@dataclass(eq=False, slots=True)
class Variant:
    """How one setup of a comparison differs from the sidebar's."""

    label: Text
    settings: dict[str, Any] = field(default_factory=dict)
    """Values by the setting's name. `tools` holds the tools' names."""
    descriptions: dict[str, Text] = field(default_factory=dict)
    described: str = ""
    """The tool whose description is in the editor."""

    def change(self, setting: str, value: object) -> None:
        if setting == "provider":
            for name in ("model", "effort", "extra"):  # They mean nothing to another provider.
                self.settings.pop(name, None)
        self.label, self.settings[setting] = CUSTOM, value

    def describe(self, tool: str, description: str) -> None:
        self.label, self.descriptions[tool] = CUSTOM, verbatim(description)


@dataclass(frozen=True, slots=True)
class Preset:
    title: Text
    question: Text
    tools: tuple[str, ...]
    variants: list[Variant]


_WEATHER = Text("What's the weather in Hangzhou?", "杭州的天气怎么样？")

PRESETS = [
    Preset(
        Text("Four values of tool_choice", "tool_choice 的四种取值"),
        _WEATHER,
        ("get_weather", "get_time"),
        [
            Variant(verbatim(how), {"tool_choice": how})
            for how in ("auto", "none", "required", "get_time")
        ],
    ),
    Preset(
        Text("Thinking off and on", "思考模式关与开"),
        _WEATHER,
        ("get_weather", "get_time"),
        [
            Variant(Text("Thinking off", "关闭思考"), {"thinking": False}),
            Variant(Text("Thinking on", "开启思考"), {"thinking": True}),
        ],
    ),
    Preset(
        Text("Clear and vague description", "清晰与含糊的描述"),
        Text("What's the airport weather in Hangzhou?", "杭州的机场天气怎么样？"),
        ("get_weather1", "get_weather2"),
        [
            Variant(
                Text("Clear", "描述清晰"),
                descriptions={
                    "get_weather2": Text("Get a city's airport weather.", "获取城市的机场天气。")
                },
                described="get_weather2",
            ),
            Variant(Text("Vague", "描述含糊"), described="get_weather2"),
        ],
    ),
    Preset(
        Text("Stock and patched client", "原版与修复版客户端"),
        _WEATHER,
        ("get_weather", "get_time"),
        [
            Variant(Text("Stock", "原版"), {"client": "chatdeepseek", "thinking": True}),
            Variant(Text("Patched", "修复版"), {"client": "patched", "thinking": True}),
        ],
    ),
]
