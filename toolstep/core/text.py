"""Words for people. Each is written in both languages at the place that uses it."""

from dataclasses import dataclass
from typing import Literal, Self

Language = Literal["en", "zh"]


@dataclass(frozen=True, slots=True)
class Text:
    """Plain text, never markup, in English and Simplified Chinese."""

    en: str
    zh: str

    def __getitem__(self, language: Language) -> str:
        return self.zh if language == "zh" else self.en

    def __add__(self, other: "Text") -> "Text":
        return Text(f"{self.en} {other.en}", self.zh + other.zh)


def verbatim(text: str) -> Text:
    """Text that is the same in both languages, such as what a model said."""
    return Text(text, text)


def language_of(locale: str | None) -> Language:
    """The language for a locale such as `zh-CN`, `en_US.UTF-8` or Windows' `Chinese_China`."""
    return "zh" if (locale or "").lower().startswith(("zh", "chinese")) else "en"


class ToolstepError(Exception):
    """An error that the user can act on. Its text says what happened and what to do next."""

    def __init__(self, en: str, zh: str) -> None:
        super().__init__(en)
        self.text = Text(en, zh)

    @classmethod
    def of(cls, text: Text) -> Self:
        return cls(text.en, text.zh)
