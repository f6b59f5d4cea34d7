"""Telling whose rules apply to a request."""

import re

from toolstep.core.profiles import DEEPSEEK, OPENAI, PROFILES, Profile


def infer_profile(url: str, model: str) -> Profile:
    """A provider's own address decides, then the model's name, then a local server's port."""
    host = url.split("//")[-1].partition("/")[0]
    by_address = [p for p in PROFILES.values() if _mentions(host, p.address_pattern)]
    by_model = [p for p in PROFILES.values() if _mentions(model, p.model_pattern)]
    hosted = [profile for profile in by_address if profile.needs_key]
    # Any app may use a local server's port, but a name with a tag, as in qwen3:8b, is Ollama's.
    local = by_address if ":" in model else []
    if re.fullmatch(r"[^/:]+:[^/:]+", model):
        local = [*local, PROFILES["ollama"]]
    return [*hosted, *local, *by_model, *by_address, OPENAI if model else DEEPSEEK][0]


def _mentions(text: str, pattern: str) -> bool:
    return bool(pattern and re.search(pattern, text, re.IGNORECASE))
