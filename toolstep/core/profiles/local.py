"""Servers that people run themselves. They need no key."""

from dataclasses import replace

from toolstep.core.findings import Evidence
from toolstep.core.profiles.openai import COMPATIBLE, OPENAI
from toolstep.core.profiles.profile import Policy, Profile


def _server(name: str, label: str, port: int, source: str, *doubts: str) -> Profile:
    """`doubts` are rules that it may apply, which nobody has confirmed."""
    doubt = Policy(Evidence("unverified", source), severity="warning")
    return Profile(
        name,
        label,
        f"http://localhost:{port}/v1",
        f"{name.upper()}_API_KEY",
        {"chat_template_kwargs": {"enable_thinking": True}},
        {"chat_template_kwargs": {"enable_thinking": False}},
        needs_key=False,
        source=source,
        address_pattern=rf"(localhost|127\.0\.0\.1):{port}\b",
        rules=COMPATIBLE | dict.fromkeys(doubts, doubt),
    )


OLLAMA = replace(
    _server(
        "ollama",
        "Ollama",
        11434,
        "https://docs.ollama.com/api/openai-compatibility",
        "choice-unsupported",
    ),
    thinking_on=OPENAI.thinking_on,
    thinking_off=OPENAI.thinking_off,
    efforts=OPENAI.efforts,
)
LLAMACPP = _server(
    "llamacpp",
    "llama.cpp",
    8080,
    "https://github.com/ggml-org/llama.cpp/tree/master/tools/server",
    "named-choice-ignored",
)
VLLM = _server(
    "vllm", "vLLM", 8000, "https://docs.vllm.ai/en/latest/features/reasoning_outputs.html"
)
