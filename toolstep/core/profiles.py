"""How providers differ, as data. Adding a provider is adding one profile."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from toolstep.core.text import ToolstepError
from toolstep.core.wire import Json, as_object

PLACEHOLDER = " "
"""Stands in for lost reasoning. Unlike an empty string, no provider is reported to refuse it."""


@dataclass(frozen=True, slots=True)
class Price:
    """Peak US dollars per million tokens."""

    cached: float
    input: float
    output: float


@dataclass(frozen=True, slots=True)
class Profile:
    name: str
    label: str
    base_url: str
    key_variable: str
    thinking_on: Json
    """Request fields that turn thinking on."""
    thinking_off: Json
    efforts: tuple[str, ...] = ()
    """The values of reasoning effort that it takes."""
    needs_key: bool = True
    default_model: str = ""
    thinks_by_default: bool = False
    models_without_thinking: str = ""
    """A pattern for the models that refuse the thinking switch in either position."""
    needs_reasoning_back: bool = False
    """Whether a thinking request is refused without the `reasoning_content` of earlier replies."""
    prices: Mapping[str, Price] = field(default_factory=dict)

    def thinking_fields(self, model: str, thinking: bool | None, effort: str = "") -> Json:
        """The request fields for a thinking setting. None leaves it to the provider."""
        has_switch = not re.match(self.models_without_thinking or "(?!)", model)
        if thinking is None or not has_switch:
            return {}
        if not thinking:
            return self.thinking_off
        if not effort:
            return self.thinking_on
        if "reasoning" in self.thinking_on:
            return {"reasoning": as_object(self.thinking_on["reasoning"]) | {"effort": effort}}
        return self.thinking_on | {"reasoning_effort": effort}


_ENABLED: Json = {"thinking": {"type": "enabled"}}
_DISABLED: Json = {"thinking": {"type": "disabled"}}
_EFFORTS = ("low", "medium", "high")
_FLASH = Price(0.006, 0.30, 1.20)

DEEPSEEK = Profile(
    "deepseek",
    "DeepSeek",
    "https://api.deepseek.com",
    "DEEPSEEK_API_KEY",
    _ENABLED,
    _DISABLED,
    efforts=("low", "high", "max"),
    default_model="deepseek-flash",
    thinks_by_default=True,
    needs_reasoning_back=True,
    prices={
        "deepseek-flash": _FLASH,
        "deepseek-v4-flash": _FLASH,
        "deepseek-v4-pro": Price(0.044, 1.32, 3.96),
    },
)
OPENAI = Profile(
    "openai",
    "OpenAI",
    "https://api.openai.com/v1",
    "OPENAI_API_KEY",
    {"reasoning_effort": "medium"},
    {"reasoning_effort": "none"},
    efforts=_EFFORTS,
    models_without_thinking="gpt-[34]|chatgpt",
)


def _local(name: str, label: str, port: int, on: Json, off: Json) -> Profile:
    url = f"http://localhost:{port}/v1"
    return Profile(name, label, url, f"{name.upper()}_API_KEY", on, off, needs_key=False)


_TEMPLATE_ON: Json = {"chat_template_kwargs": {"enable_thinking": True}}
_TEMPLATE_OFF: Json = {"chat_template_kwargs": {"enable_thinking": False}}

PROFILES: dict[str, Profile] = {
    profile.name: profile
    for profile in (
        replace(
            DEEPSEEK,
            name="simulator",
            label="Simulator",
            base_url="http://simulator.invalid/v1",
            key_variable="",
            needs_key=False,
            prices={},
        ),
        DEEPSEEK,
        OPENAI,
        Profile(
            "openrouter",
            "OpenRouter",
            "https://openrouter.ai/api/v1",
            "OPENROUTER_API_KEY",
            {"reasoning": {"effort": "medium"}},
            {"reasoning": {"effort": "none"}},
            efforts=_EFFORTS,
        ),
        Profile(
            "qwen",
            "Qwen",
            "https://dashscope.aliyuncs.com/compatible-mode/v1",
            "DASHSCOPE_API_KEY",
            {"enable_thinking": True},
            {"enable_thinking": False},
        ),
        Profile(
            "kimi",
            "Kimi",
            "https://api.moonshot.cn/v1",
            "MOONSHOT_API_KEY",
            _ENABLED,
            _DISABLED,
            thinks_by_default=True,
            needs_reasoning_back=True,
        ),
        Profile(
            "glm", "GLM", "https://open.bigmodel.cn/api/paas/v4", "ZAI_API_KEY", _ENABLED, _DISABLED
        ),
        Profile(
            "gemini",
            "Gemini",
            "https://generativelanguage.googleapis.com/v1beta/openai",
            "GEMINI_API_KEY",
            {"reasoning_effort": "medium"},
            {"reasoning_effort": "none"},
            efforts=_EFFORTS,
        ),
        _local("ollama", "Ollama", 11434, OPENAI.thinking_on, OPENAI.thinking_off),
        _local("llamacpp", "llama.cpp", 8080, _TEMPLATE_ON, _TEMPLATE_OFF),
        _local("vllm", "vLLM", 8000, _TEMPLATE_ON, _TEMPLATE_OFF),
    )
}

PROVIDERS = (*PROFILES, "custom")
"""`custom` is any address, with the profile of another provider."""


def profile_named(name: str) -> Profile:
    if profile := PROFILES.get(name.lower()):
        return profile
    known = ", ".join(PROFILES)
    raise ToolstepError(
        f"There is no provider profile {name!r}. Choose from: {known}.",
        f"没有名为 {name!r} 的服务商配置，可选：{known}。",
    )
