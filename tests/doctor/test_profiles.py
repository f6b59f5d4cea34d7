import pytest

from toolstep.core.profiles import PROFILES
from toolstep.core.setup import Setup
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
        ("", "claude-opus-5-5", "anthropic"),
        ("", "anthropic/claude-opus-5.5", "openrouter"),
        ("", "GLM-5", "glm"),
        ("", "llama3", "openai"),
        ("", "", "deepseek"),
    ],
)
def test_the_provider_is_inferred_from_the_address_and_then_the_model(url, model, provider):
    assert infer_profile(url, model).name == provider


@pytest.mark.parametrize(
    "profile",
    [profile.speaking(api) for profile in PROFILES.values() for api in profile.apis],
    ids=lambda profile: f"{profile.name}-{profile.api}",
)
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
        ("openai", "gpt-6.1-sol"),
        ("anthropic", "claude-fable-5-1"),
        ("openrouter", "deepseek/deepseek-r1"),
    ],
)
def test_a_model_that_always_thinks_is_not_sent_the_off_switch(provider, model):
    assert PROFILES[provider].thinking_fields(model, False) == {}
    assert PROFILES[provider].thinks({"model": model})


@pytest.mark.parametrize(
    ("provider", "model", "api"),
    [
        ("openai", "gpt-4.1", "chat"),
        ("openai", "gpt-5.2", "chat"),
        ("openai", "gpt-5-pro", "responses"),
        ("openai", "gpt-5.4-mini", "responses"),
        ("openai", "gpt-6-astra", "responses"),
        ("anthropic", "claude-opus-5-5", "messages"),
        ("deepseek", "deepseek-v4-pro", "chat"),
    ],
)
def test_a_model_defaults_to_the_format_in_which_it_can_think_and_use_tools(provider, model, api):
    profile = PROFILES[provider]
    assert {profile.speaking(each).api_for(model) for each in profile.apis} == {api}


@pytest.mark.parametrize(
    ("model", "on", "off"),
    [
        ("claude-sonnet-4-20250514", "enabled", "disabled"),
        ("claude-haiku-4-5", "enabled", "disabled"),
        ("claude-opus-4-7", "adaptive", "disabled"),
        ("claude-sonnet-5-5", "adaptive", "between_tools"),
    ],
)
def test_each_claude_model_gets_the_switch_that_it_takes(model, on, off):
    sent = [PROFILES["anthropic"].thinking_fields(model, thinking) for thinking in (True, False)]
    assert [fields["thinking"]["type"] for fields in sent] == [on, off]


@pytest.mark.parametrize(
    ("provider", "base", "url"),
    [
        ("deepseek", "https://api.deepseek.com/v1", "https://api.deepseek.com/anthropic"),
        ("deepseek", "https://api.deepseek.com/anthropic/", "https://api.deepseek.com/anthropic"),
        ("deepseek", "https://relay.example/v1", "https://relay.example"),
        ("glm", "https://api.z.ai/api/paas/v4", "https://api.z.ai/api/anthropic"),
        ("llamacpp", "http://localhost:8080/v1", "http://localhost:8080"),
    ],
)
def test_messages_are_posted_where_the_host_serves_them(provider, base, url):
    assert PROFILES[provider].speaking("messages").url_at(base) == f"{url}/v1/messages"


def test_encrypted_reasoning_is_asked_only_of_models_that_reason():
    profile = PROFILES["openai"].speaking("responses")
    assert "include" in profile.required_fields("gpt-5.4")
    assert profile.required_fields("gpt-4.1") == {"store": False}
    assert profile.speaking("chat").required_fields("gpt-5.4") == {}


@pytest.mark.parametrize(
    ("provider", "model", "settings", "switch", "thinks"),
    [
        ("deepseek", "deepseek-flash", {}, "disabled", False),
        ("custom", "deepseek-flash", {}, None, True),
        ("custom", "deepseek-flash", {"tool_choice": "required"}, "disabled", False),
        ("custom", "llama-3.3-70b", {}, None, False),
        ("custom", "llama-3.3-70b", {"tool_choice": "required"}, None, False),
        ("custom", "llama-3.3-70b", {"thinking": False}, "disabled", False),
    ],
)
def test_an_unknown_server_gets_a_switch_only_if_it_is_set_or_needed(
    provider, model, settings, switch, thinks
):
    setup = Setup(provider=provider, model=model, **settings)
    assert setup.thinking_fields == ({"thinking": {"type": switch}} if switch else {})
    assert setup.thinks is thinks
