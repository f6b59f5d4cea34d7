"""Values and text as Python source in which they stay values and text."""

import math
from dataclasses import dataclass

_WIDTH = 100


@dataclass(frozen=True, slots=True)
class Code:
    """An expression of our own among the values."""

    text: str

    def __repr__(self) -> str:
        return self.text


def literal(value: object, depth: int = 0, taken: int = 0) -> str:
    """On one line if it fits after `taken` columns, and otherwise an item to a line."""
    if isinstance(value, str):
        return _string(value)
    if isinstance(value, dict):
        keyed = ((f"{_string(key)}: ", item) for key, item in value.items())
        items = [key + literal(item, depth + 1, len(key)) for key, item in keyed]
        return bracketed("{", items, "}", depth, taken)
    if isinstance(value, list | tuple):
        opening, closing = "[]" if isinstance(value, list) else "()"
        items = [literal(item, depth + 1) for item in value]
        return bracketed(opening, items, closing, depth, taken)
    return f'float("{value}")' if isinstance(value, float) and math.isinf(value) else repr(value)


def bracketed(opening: str, items: list[str], closing: str, depth: int = 0, taken: int = 0) -> str:
    margin = "    " * depth
    line = opening + ", ".join(items) + closing
    if not items or (len(margin) + taken + len(line) < _WIDTH and "\n" not in line):
        return line
    return "\n".join([opening, *(f"{margin}    {item}," for item in items), margin + closing])


def comment(text: str) -> str:
    """No character in the text can end the comment, or hide where it ends."""
    lines = (
        "".join(each if each.isprintable() else repr(each)[1:-1] for each in line)
        for line in text.rstrip("\n").split("\n")
    )
    return "\n".join(f"# {line}".rstrip() for line in lines)


def _string(text: str) -> str:
    written = repr(text)
    return written if '"' in text else f'"{written[1:-1]}"'
