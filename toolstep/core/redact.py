"""What counts as a secret, and masking it. The store, the exports and the screen all call this.

A secret is a provider's key, a long random value with a name such as `WEATHER_TOKEN` or `api_key`,
or text in the shape of a vendor's key. Ordinary words and numbers never are.
"""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from functools import cache, lru_cache
from typing import Any, TypeVar, cast
from urllib.parse import quote

from toolstep.core.profiles import PROVIDERS, key_variable
from toolstep.core.text import ToolstepError
from toolstep.core.variables import dotenv

T = TypeVar("T")

MASK = "****"

_SECRET_NAME = r"(.*_)?((API)?KEY|TOKEN|SECRET|PASSWORD)(_?\d+)?|(API_KEY|KEY_FOR)_.*"
_names_a_secret = cache(re.compile(_SECRET_NAME, re.IGNORECASE).fullmatch)
_KEY_VARIABLES = set(map(key_variable, PROVIDERS))
_ORDINARY = re.compile(
    r".{0,5}|\d+"  # A short code, or a number.
    r"|(?:[A-Z]{1,15}|[a-z]{0,15}(?:[A-Z][a-z]{2,14})*)\d{0,4}"  # Words, then a short number.
    r"|[a-z]{1,6}\d\d?[a-z]{3,8}|[A-Z]{1,6}\d\d?[A-Z]{3,8}"  # Such as oauth2client or b64encode.
)

_VENDORS = {
    "sk-": r"(?:[A-Za-z0-9]{20}|(?:proj|svcacct|admin|ant|or|lf|kimi|sp)-[\w-]{20})[\w-]*",
    "tvly-": r"[\w-]{20,}",
    "AIza": r"[\w-]{35,}",
    "AKIA": r"[0-9A-Z]{16}\b",
    "gsk_": r"\w{40,}",
    "xai-": r"\w{40,}",
    "pplx-": r"\w{40,}",
    "hf_": r"[A-Za-z0-9]{30,}",
    "ghp_": r"\w{36,}",
    "github_pat_": r"\w{40,}",
    "lsv2_": r"\w{32,}",
    "xoxb-": r"[\w-]{30,}",
    "sk_live_": r"\w{24,}",
}
"""Each vendor's key prefix, and a pattern for the rest of the key."""
_LABELS = (
    *("api_key", "api-key", "apikey", "apiKey", "Api-Key", "API-Key", "API-KEY", "APIKEY"),
    *("secret_key", "client_secret", "api_token", "auth_token", "access_token", "accessToken"),
    *("_KEY", "_TOKEN", "_SECRET", "_PASSWORD"),
)
"""Names that make their value a secret. A `page_token` or a `sort_key` must reach the model."""

_VALUE = r"([\w.~+/=-]{16,})"
_GIVEN = (
    r"""(?:[\\"'\]]* *(?:: ?str ?)?[:=] *(?:SecretStr\()?"""  # As in `NAME: str = "value"`.
    r"""|["'], ?(?=["'][^"']*["']\)))[\\"']*"""  # As in `os.getenv("NAME", "value")`.
)
"""What can stand between a name and its value."""
# A key starts a word. In quoted text, an escape such as `\n` before it also ends in a letter.
_STARTS = r"(?:(?<!\w{0})|(?<=\\[nrt]{0})|(?<=\\u\w{{4}}{0}))"
_SHAPES = {
    **{start: f"({start}{_STARTS.format(start)}{rest})" for start, rest in _VENDORS.items()},
    **{label: label + _GIVEN + _VALUE for label in _LABELS},
    **{name: rf"{name}(?:: str)? += \\*[\"']{_VALUE}" for name in ("KEY", "TOKEN", "SECRET")},
    **{scheme: scheme + _VALUE for scheme in ("Bearer ", "bearer ")},
}
"""Patterns whose group may be a secret, by the text that each begins with."""

_WORD = re.compile("[A-Za-z0-9]+")
_AS_GO_ESCAPES = {ord(char): f"\\u{ord(char):04x}" for char in "<>&"}
_DEEPEST_QUOTING = 4
"""JSON in a call's arguments, in a request, in the `repr` of a step, with one level to spare."""

_known: set[str] = set()


def redact(value: T, also: Iterable[str] = ()) -> T:
    """`value` with each secret in its strings masked, or the same object if it holds none.

    `also` are credentials that this call alone masks.
    """
    secrets = secrets_in(value if isinstance(value, str) else repr(value), also)
    if not secrets:
        return value
    # Longest first, so that none is masked only in part.
    spellings = sorted(set[str]().union(*map(_spellings, secrets)), key=len, reverse=True)
    return cast(T, _masked(value, spellings))


def secrets_in(text: str, also: Iterable[str] = ()) -> set[str]:
    """Return the secrets that `text` holds, as they are or quoted."""
    found = {
        secret
        for secret in _known.union(filter(_is_key, also))
        if _longest_word(secret) in text and any(each in text for each in _spellings(secret))
    }
    for start, shape in _SHAPES.items():
        if start in text:
            found.update(filter(looks_random, re.findall(shape, text, re.ASCII)))
    return found


def learn_secrets() -> None:
    """Mask from now on what the environment and `.env` hold. Users' code can add to either."""
    variables = [(name, os.environ.get(name, "")) for name in os.environ if _names_a_secret(name)]
    with suppress(ToolstepError):  # Whatever needs `.env` says what is wrong with it.
        variables += dotenv().items()
    for name, value in variables:
        value = value.strip()
        if _names_a_secret(name) and value not in _known and _holds_a_secret(name, value):
            _known.add(value)


def learn_secrets_in(source: str) -> None:
    """Mask from now on the secrets written in a tool's code, since its errors may repeat them."""
    _known.update(secrets_in(source))


def learn_typed_key(key: str) -> None:
    """Mask the key from now on, unless it could be a model's id that was typed in the wrong box."""
    if _is_key(key) and (looks_random(key) or key.startswith("sk-")):
        _known.add(key)


def looks_random(text: str) -> bool:
    """Whether some part of the text is neither a word, a number nor a short code."""
    return not all(map(_ORDINARY.fullmatch, _WORD.findall(text)))


def _is_key(credential: str) -> bool:
    """Whether it is a real key, and not a local server's dummy that other text may contain."""
    if credential.isdigit():
        return False
    if looks_random(credential):
        return len(credential) >= 8
    return len(credential) >= (12 if any(map(str.isdigit, credential)) else 16)


def _holds_a_secret(name: str, value: str) -> bool:
    """Whether the value is a provider's key, or is long and random or a punctuated password."""
    if name in _KEY_VARIABLES:
        return _is_key(value)
    if not re.fullmatch(r"[!-~]{16,}", value):
        return False
    return looks_random(value) or ("PASSWORD" in name.upper() and not re.fullmatch(_VALUE, value))


@lru_cache(maxsize=1024)
def _longest_word(secret: str) -> str:
    """No quoting changes letters and digits, so a text without this word lacks the secret."""
    return str(max(_WORD.findall(secret), key=len, default=""))


def _spellings(secret: str) -> set[str]:
    """Return the secret as it is, as a URL holds it, and inside any mix of string literals."""
    spellings, newest = {secret, quote(secret), quote(secret, safe="")}, {secret}
    for _ in range(_DEEPEST_QUOTING):
        newest = {escaped for text in newest for escaped in _escaped(text)} - spellings
        spellings |= newest
    return spellings


def _escaped(text: str) -> tuple[str, ...]:
    """Return the ways in which JSON encoders and Python write `text` between quotation marks."""
    as_json = json.dumps(text)[1:-1]
    as_php, as_go = as_json.replace("/", "\\/"), as_json.translate(_AS_GO_ESCAPES)
    # Python escapes a single quotation mark only in a string that also holds a double one.
    return as_json, as_php, as_go, repr(text)[1:-1], repr(f'"{text}')[2:-1]


def _masked(value: Any, secrets: list[str]) -> Any:
    if isinstance(value, str):
        for secret in secrets:
            value = value.replace(secret, MASK)
    elif isinstance(value, dict):
        return {_masked(key, secrets): _masked(item, secrets) for key, item in value.items()}
    elif isinstance(value, list | tuple):
        build = getattr(value, "_make", type(value))  # A named tuple has `_make`.
        return build(_masked(item, secrets) for item in value)
    elif is_dataclass(value) and not isinstance(value, type):
        held = {field.name: getattr(value, field.name) for field in fields(value)}
        return replace(value, **{name: _masked(item, secrets) for name, item in held.items()})
    return value
