"""One fresh request for one question, and whether its reply was right. No tool runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from toolstep.core.findings import Finding
from toolstep.core.json import Json
from toolstep.core.steps import Cause, Exchange, Failure
from toolstep.core.wire import ToolCall, Usage
from toolstep.experiments.evaluation.case import Case, Tools
from toolstep.experiments.evaluation.plan import Slot
from toolstep.toolbox.arguments import parse_arguments, validate
from toolstep.toolbox.execute import Outcome, attempt
from toolstep.toolbox.tool import properties_of


@dataclass(frozen=True, slots=True, kw_only=True)
class Trial:
    slot: Slot
    calls: tuple[ToolCall, ...] = ()
    faults: tuple[str, ...] = ()
    """What is wrong with each call that does not fit its tool's schema."""
    findings: tuple[Finding, ...] = ()
    """What the reply rules found."""
    correct: bool = False
    reasoning: str = ""
    content: str = ""
    """The reply's text, or the provider's words about an error."""
    error: Cause | None = None
    usage: Usage = field(default_factory=Usage)

    @property
    def picked(self) -> Tools:
        return tuple(sorted({call.name for call in self.calls}))


def judged(
    slot: Slot,
    step: Exchange | Failure,
    case: Case,
    schemas: Mapping[str, Json],
    findings: Sequence[Finding],
) -> Trial:
    """Score a reply. `schemas` holds the parameters of each offered tool, by its name."""
    if isinstance(step, Failure):
        return Trial(slot=slot, error=step.cause, content=step.summary)
    if step.cut_off:  # The pick may be in what was cut.
        said = f"finish_reason: {step.finish_reason}"
        return Trial(slot=slot, error="broken_reply", content=said, usage=step.usage)
    calls = step.view.calls
    picked = tuple(sorted({call.name for call in calls}))
    # An empty reply, or a call written as text, does not count as choosing no tool.
    is_sound = bool(calls) or all(finding.severity != "error" for finding in findings)
    correct = (
        is_sound
        and picked in case.picks
        and all(
            any(_gives(call, schemas[call.name], wanted) for call in calls)
            for wanted in case.arguments
            # Arguments that only another pick's tools take say nothing about this one.
            if any(wanted.keys() <= properties_of(schemas[name]).keys() for name in picked)
        )
    )
    return Trial(
        slot=slot,
        calls=tuple(calls),
        faults=tuple(filter(None, (_fault(call, schemas.get(call.name)) for call in calls))),
        findings=tuple(findings),
        correct=correct,
        reasoning=step.view.reasoning or "",
        content=step.view.text,
        usage=step.usage,
    )


def _fault(call: ToolCall, parameters: Json | None) -> str:
    if parameters is None:
        return f"Error: there is no tool named {call.name!r}."

    def check() -> Outcome:
        validate(parse_arguments(call.arguments, parameters), parameters)
        return Outcome("", ok=True)

    return attempt(check).content


def _gives(call: ToolCall, parameters: Json, wanted: Json) -> bool:
    """Return whether a call has the wanted arguments. One left out counts as its default."""
    given = call.parsed() if call.arguments.strip() else {}
    properties = properties_of(parameters).items()
    defaults = {name: schema["default"] for name, schema in properties if "default" in schema}
    return given is not None and _matches(defaults | given, wanted)


def _matches(given: object, wanted: object) -> bool:
    if isinstance(wanted, dict) and isinstance(given, dict):
        return all(name in given and _matches(given[name], wanted[name]) for name in wanted)
    if isinstance(wanted, list) and isinstance(given, list):
        return len(given) == len(wanted) and all(map(_matches, given, wanted))
    return given == wanted and isinstance(given, bool) == isinstance(wanted, bool)
