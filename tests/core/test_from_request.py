import pytest

from tests.proxy.running import TOOLS, called, system, user
from toolstep.clients.request import exact_request
from toolstep.core.from_request import messages_from, run_from, setup_from
from toolstep.core.profiles import DEEPSEEK, PROFILES
from toolstep.core.wire import CHAT

FIELDS = [
    {},
    {"tools": [], "tool_choice": "auto", "temperature": 0, "user": None},
    {"tools": TOOLS, "tool_choice": "required", "thinking": {"type": "disabled"}},
    {"tools": TOOLS, "tool_choice": {"type": "function", "function": {"name": "weather"}}},
    {"tools": TOOLS, "tool_choice": {"type": "function", "function": {"name": "auto"}}},
    {"tools": [*TOOLS, 7], "tool_choice": "any"},
    {"thinking": {"type": "enabled"}, "reasoning_effort": "high"},
    {"reasoning": {"effort": "low", "exclude": True}, "enable_thinking": False},
    {"stream": True, "stream_options": {"include_usage": False}},
    {"stream": True, "stream_options": {"include_usage": True}},
    {"stream": False, "stream_options": {"include_usage": True}},
    {"stream": True},
    {"stream": False},
    {"stream": "yes", "model": 7},
    {"messages": [system([{"type": "text", "text": "Hi"}]), system("Two"), user("Hi")]},
]


@pytest.mark.parametrize("fields", FIELDS)
def test_the_exact_client_sends_an_imported_request_again(fields):
    messages = [system("Be brief."), user("Paris?"), *called()]
    request = {"model": "m", "messages": messages} | fields
    for profile in (each for each in PROFILES.values() if each.api == "chat"):
        run = run_from(messages_from(request, CHAT), setup_from(request, profile, ""), "import", 0)
        assert exact_request(run.branch()) == request


def test_switches_become_settings():
    request = {"thinking": {"type": "enabled"}, "reasoning_effort": "max", "tools": TOOLS}
    setup = setup_from(request, DEEPSEEK, "https://api.deepseek.com/v1")
    assert (setup.provider, setup.thinking, setup.effort) == ("deepseek", True, "max")
    assert (setup.extra, setup.tools[0].manual) == ({}, True)


def test_another_address_is_a_custom_provider():
    setup = setup_from({}, PROFILES["kimi"], "https://relay.example/v1")
    assert (setup.provider, setup.profile.name) == ("custom", "kimi")
    assert setup.base_url == "https://relay.example/v1"


@pytest.mark.parametrize(
    ("api", "fields", "prompt"),
    [
        ("messages", {"system": [{"type": "text", "text": "Be kind."}]}, "Be kind.Be brief."),
        ("messages", {"system": ""}, "Be brief."),
        ("responses", {"instructions": None}, "Be brief."),
    ],
)
def test_a_system_prompt_that_is_typed_after_an_import_is_sent(api, fields, prompt):
    setup = setup_from(fields, DEEPSEEK.speaking(api), "").changed(system="Be brief.")
    sent = exact_request(run_from([], setup, "import", 0).branch())
    assert [message.text for message in setup.wire.view(sent).messages] == [prompt]
