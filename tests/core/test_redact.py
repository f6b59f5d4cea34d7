import json
import string
from functools import reduce
from itertools import product
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolstep.core.config import endpoint_for
from toolstep.core.redact import MASK, learn_secrets, learn_typed_key, redact
from toolstep.core.run import title_for
from toolstep.core.wire import MessageView

RANDOM = "9f3aB7kQ2mZx84LwT0pd6RcV1yHn5JsE3uGa7Xo2"
KEY = "sk-" + "9f3a" * 8
VENDOR_KEYS = [KEY, "AIza" + "b7" * 18, f"tvly-dev-{RANDOM}", f"sk-proj-{RANDOM}", f"ghp_{RANDOM}"]


@pytest.mark.parametrize("key", VENDOR_KEYS)
@pytest.mark.parametrize("before", ["", " ", "=", "\n", "\t", "密钥是"])
def test_a_vendors_key_is_masked_in_text_and_in_json_that_quotes_it(key, before):
    assert redact(before + key) == before + MASK
    assert json.loads(redact(json.dumps(before + key))) == before + MASK


@pytest.mark.parametrize(
    "form",
    [
        'WEATHER_KEY = "{}"',
        'os.environ["MAPS_TOKEN"] = "{}"',
        "GET https://maps.test/v1?apikey={}&q=Rome",
        "Authorization: Bearer {}",
        "authorization: bearer {}",
        'API_KEY: str = "{}"',
        'API_KEY    = "{}"',
        'TOKEN = "{}"',
        'DB_PASSWORD = "{}"',
        'os.getenv("WEATHER_API_KEY", "{}")',
        'api_key=SecretStr("{}")',
        '{{"X-API-Key": "{}"}}',
        '{{"arguments":"{{\\"api_key\\":\\"{}\\"}}"}}',
    ],
)
def test_a_random_value_is_masked_where_its_name_makes_it_a_secret(form):
    assert redact(form.format(RANDOM)) == form.format(MASK)


def test_only_strings_change_and_a_clean_value_is_returned_as_it_is():
    body = {"api_key": RANDOM, "n": 12345678, "echo": [f"got {RANDOM}", None]}
    assert redact(body) == {"api_key": MASK, "n": 12345678, "echo": [f"got {MASK}", None]}
    assert redact(MessageView("user", KEY)) == MessageView("user", MASK)
    clean = {"messages": ["hello"]}
    assert redact(clean) is clean


@pytest.mark.parametrize(
    "text",
    [
        "Bearer authentication",
        "Bearer token-based-authentication-scheme",
        "sk-folding-cube-item",
        "sk-folding-cube-item-B08N5WRWNW",
        "task-force-for-risk-management",
        'api_key=os.environ["DEEPSEEK_API_KEY"]',
        "api_key=settings.openai_api_key",
        "api_key=settings.oauth2client_key",
        "access_token = response.b64encoded_token",
        f'["api_key", "{RANDOM}"]',
        f"ISSUE KEY: {RANDOM}",
        'SORT_KEY = "customerLastNameAscending"',
        f'{{"next_page_token": "{RANDOM}", "id": "call_00_{RANDOM}"}}',
    ],
)
def test_what_is_no_secret_stays(text):
    assert redact(text) == text


WORDS = st.one_of(st.text(string.ascii_lowercase, min_size=1, max_size=12), st.integers(0).map(str))


@given(st.sampled_from(["sk-x-", "Bearer ", "api_key=", "MY_TOKEN="]), st.lists(WORDS, max_size=8))
def test_words_and_numbers_are_never_masked(start, words):
    text = start + "-".join(words)
    assert redact(text) == text


@pytest.mark.parametrize("dummy", ["12345678", "ollama", "EMPTY", "lm-studio", "1" * 20])
def test_a_local_servers_dummy_key_is_no_secret(monkeypatch, dummy):
    monkeypatch.setenv("VLLM_API_KEY", dummy)
    learn_secrets()
    assert redact(f"{dummy}9", also=[dummy]) == f"{dummy}9"


def test_keys_and_random_values_are_learnt_from_the_environment_and_dotenv(tmp_path, monkeypatch):
    monkeypatch.setenv("CUSTOM_API_KEY", "our-gateway-passphrase")
    monkeypatch.setenv("CACHE_KEY", "weather-forecast-2026")
    (tmp_path / ".env").write_text("AMAP_KEY=c0ffee41d8/d98f00b204+e98\n", encoding="utf-8")
    learn_secrets()
    text = "our-gateway-passphrase weather-forecast-2026 c0ffee41d8%2Fd98f00b204%2Be98"
    assert redact(text) == f"{MASK} weather-forecast-2026 {MASK}"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DB_PASSWORD", "Xk9!mP2#vL8$qR5@wZ"),
        ("BOT_TOKEN", "7123456789:AAHk3j2Lq9xZ-0pWm4vB8nT6yR1c"),
        ("SEARCH_KEY_2", "99aa1c7e5b2d4f608a1c"),
        ("API_KEY_WEATHER", "88aa1c7e5b2d4f608a1c"),
        ("KEY_FOR_RELAY_EXAMPLE_COM", "77aa1c7e5b2d4f608a1c"),
    ],
)
def test_a_variables_secret_is_masked_whatever_its_punctuation_or_suffix(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    learn_secrets()
    assert redact(f"refused {value}.") == f"refused {MASK}."


QUOTINGS = [
    json.dumps,
    repr,
    lambda text: json.dumps(text).replace("/", "\\/"),
    lambda text: json.dumps(text).replace("&", "\\u0026"),
]


@pytest.mark.parametrize(
    "password",
    ['Xk9"mP2#vL8$qR5@wZ', "Xk9\\mP2#vL8$qR5@w", "Xk9'mP2#vL8$qR5@wZ", "\"k9/mP2'vL8&qR5@wZ\\"],
)
def test_a_password_is_masked_however_often_it_is_quoted(monkeypatch, password):
    monkeypatch.setenv("DB_PASSWORD", password)
    learn_secrets()
    assert redact([quote(password), quote(password, safe="")]) == [MASK, MASK]
    for quotings in (each for depth in range(4) for each in product(QUOTINGS, repeat=depth)):
        leaky, clean = (
            reduce(lambda text, quoted: quoted(text), quotings, f"'login' \"as\" {each} failed")
            for each in (password, MASK)
        )
        assert redact(leaky) == clean
        assert redact({"content": leaky}) == {"content": clean}


def test_a_key_is_masked_whole_though_its_start_was_typed_first():
    for length in range(10, 21):
        learn_typed_key("typed0b1t-by-b1t2-xyz"[:length])
    learn_typed_key("typed0b1t-by-b1t2-xyz")
    assert redact("typed0b1t-by-b1t2-xyz") == MASK


def test_a_title_is_not_cut_inside_a_key():
    assert title_for(f"{'x' * 64}\n {KEY}") == f"{'x' * 64} {MASK}"


def test_a_models_id_typed_as_a_key_masks_nothing():
    for typed in ("some-model-v4-pro", "tool_choice_required", "5b1c0e7a9d224f68.visitors"):
        endpoint_for("deepseek", typed_key=typed)
    text = "some-model-v4-pro tool_choice_required "
    assert redact(text + "5b1c0e7a9d224f68.visitors") == text + MASK
