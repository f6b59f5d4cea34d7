"""A step as lines for the terminal."""

from toolstep.cli.terminal import finding_text, say, t
from toolstep.core.redact import redact
from toolstep.engine.description import MARKS, Description, Part


def step_text(described: Description, *, longest: int | None = None) -> str:
    """A heading, then the content, with each part cut to `longest` characters."""
    details = " · ".join(described.facts + [say(MARKS[mark]) for mark in described.marks])
    parts = (_cut(redact(_part_text(part)), longest) for part in described.parts)
    findings = map(finding_text, described.findings)
    return "\n".join([f"[{say(described.title)}] {details}".rstrip(), *parts, *findings])


def _cut(text: str, longest: int | None) -> str:
    return text if longest is None or len(text) <= longest else f"{text[:longest]}…"


def _part_text(part: Part) -> str:
    starts = {
        "reasoning": t("Thinking: ", "思考："),
        "call": "→ ",
        "result": "← ",
        "update": t("State update: ", "state 更新："),
        "error": "✗ ",
    }
    return starts.get(part.kind, "") + say(part.text)
