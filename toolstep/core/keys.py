"""Keeping API keys off the screen and out of everything that is saved."""

import re

MASK = "****"

_known: frozenset[str] = frozenset()
_KEY_SHAPES = re.compile(
    r"(?:(?<=Bearer )[\w.~+/=-]{12,}|\b(?:sk-[\w-]{16,}|AIza[\w-]{30,}))", re.ASCII
)


def guard_key(key: str) -> None:
    """Have `hide_keys` mask this key from now on."""
    global _known
    # Local servers take any word as a key, and masking "ollama" would garble ordinary text.
    if len(key) >= 16 or (len(key) >= 8 and any(map(str.isdigit, key))):
        _known |= {key}


def hide_keys(text: str) -> str:
    """Mask every key that this process has been given."""
    for key in _known:
        text = text.replace(key, MASK)
    return text


def hide_key_shapes(text: str) -> str:
    """Also mask what only looks like a key: for pastes and captures, whose keys we do not know."""
    return _KEY_SHAPES.sub(MASK, hide_keys(text))
