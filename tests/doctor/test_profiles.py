import pytest

from toolstep.core.profiles import PROFILES
from toolstep.doctor.infer import infer_profile


@pytest.mark.parametrize(
    ("url", "model", "provider"),
    [
        ("https://api.deepseek.com/beta", "gpt-4o", "deepseek"),
        ("https://openrouter.ai/api/v1", "deepseek/deepseek-v4-pro", "openrouter"),
        ("https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "kimi-k3", "qwen"),
        ("https://relay.example/openai.com/v1", "kimi-k2.6", "kimi"),
        ("http://localhost:8000/v1", "deepseek-flash", "deepseek"),
        ("http://localhost:11434/v1", "qwen3:8b", "ollama"),
        ("", "google/gemini-3-pro", "openrouter"),
        ("", "deepseek-r1:8b", "ollama"),
        ("", "ft:gpt-4.1:acme::1", "openai"),
        ("", "GLM-5", "glm"),
        ("", "llama3", "openai"),
        ("", "", "deepseek"),
    ],
)
def test_the_provider_is_inferred_from_the_address_and_then_the_model(url, model, provider):
    assert infer_profile(url, model).name == provider


@pytest.mark.parametrize("profile", PROFILES.values(), ids=PROFILES)
@pytest.mark.parametrize("thinking", [True, False])
def test_a_profile_reads_its_own_switch(profile, thinking):
    assert profile.thinks({"model": "m"} | profile.thinking_fields("m", thinking)) is thinking


@pytest.mark.parametrize(
    ("provider", "model"),
    [
        ("openai", "o3"),
        ("openai", "gpt-5-mini"),
        ("gemini", "gemini-3-flash-preview"),
        ("gemini", "gemini-2.5-pro"),
        ("kimi", "kimi-k3"),
        ("glm", "glm-5.3"),
        ("openrouter", "deepseek/deepseek-r1"),
    ],
)
def test_a_model_that_always_thinks_is_not_sent_the_off_switch(provider, model):
    assert PROFILES[provider].thinking_fields(model, False) == {}
    assert PROFILES[provider].thinks({"model": model})
