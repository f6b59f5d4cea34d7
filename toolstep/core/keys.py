"""Keeping API keys off the screen and out of everything that is saved."""

import re
import threading
from collections.abc import Callable

MASK = "****"

# A key starts a word. In JSON or Python, an escape such as `\\n` before it also ends in a letter.
_STARTS = r"(?:(?<!\w{0})|(?<=\\[nrt]{0})|(?<=\\u\w{{4}}{0}))"
# Each begins with plain letters, which `re` finds many times faster than a word boundary.
_SHAPES = [
    (re.compile(r"Bearer [\w.~+/=-]{12,}", re.ASCII), f"Bearer {MASK}"),
    (re.compile(rf"sk-{_STARTS.format('sk-')}[\w-]{{16,}}", re.ASCII), MASK),
    (re.compile(rf"AIza{_STARTS.format('AIza')}[\w-]{{30,}}", re.ASCII), MASK),
]

_known: tuple[str, ...] = ()
_learning = threading.Lock()


def guard_key(key: str) -> None:
    """Have `hide_keys` mask this key from now on."""
    global _known
    if _is_secret(key) and key not in _known:
        with _learning:
            # Longest first, or a key that begins with a mistyped one would keep its tail.
            _known = tuple(sorted({*_known, key}, key=len, reverse=True))


def looks_random(key: str) -> bool:
    """Whether it has a stretch of letters and digits that ordinary text would not have."""
    return any(not (run.isalpha() or run.isdigit()) for run in re.findall(r"[^\W_]{12,}", key))


def hide_keys(text: str, also: str = "") -> str:
    """Mask every key that this process has been given, and `also`."""
    for key in (*_known, also) if _is_secret(also) else _known:
        text = text.replace(key, MASK)
    return text


def hide_key_shapes(text: str) -> str:
    """Also mask what only looks like a key: for pastes and captures, whose keys we do not know."""
    text = hide_keys(text)
    for shape, mask in _SHAPES:
        text = shape.sub(mask, text)
    return text


def hide_in_response(response: str, said: str, hide: Callable[[str], str]) -> str:
    """`said` is the message in it. A stream that spelt a key out in pieces is masked whole."""
    hidden = hide(response)
    return MASK if hide(said).count(MASK) - said.count(MASK) > hidden.count(MASK) else hidden


def _is_secret(key: str) -> bool:
    """Local servers take any word as a key, and masking "ollama" would garble ordinary text."""
    return len(key) >= 16 or (len(key) >= 8 and any(map(str.isdigit, key)))
