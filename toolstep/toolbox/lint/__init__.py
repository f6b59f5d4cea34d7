"""Everything that is wrong with a set of tools: traps, a provider's rules, and design advice."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from toolstep.core.findings import Finding
from toolstep.core.profiles import Profile, profile_named
from toolstep.doctor.check import check_tools
from toolstep.toolbox.lint.advice import (
    description_advice,
    lookalikes,
    parameter_advice,
    shape_advice,
)
from toolstep.toolbox.schemas import strict_schema
from toolstep.toolbox.tool import Tool


def lint(
    tools: Sequence[Tool], profile: Profile, base_url: str = "", *, strict: bool = False
) -> dict[str, list[Finding]]:
    """Findings by tool name, errors first. Pointers lead into each tool's own JSON."""
    findings = _lint(tuple(tools), profile.name, base_url, strict)
    return {name: list(found) for name, found in findings.items()}


@lru_cache(maxsize=64)
def _lint(
    tools: tuple[Tool, ...], provider: str, base_url: str, strict: bool
) -> dict[str, list[Finding]]:
    findings = {tool.name: _own(tool, strict) for tool in tools}
    schemas = [strict_schema(t.spec.schema) if strict else t.spec.schema for t in tools]
    for finding in check_tools(schemas, profile_named(provider), base_url):
        place = re.fullmatch(r"/tools/(\d+)(.*)", finding.pointer, re.DOTALL)
        for tool in [tools[int(place[1])]] if place else tools:
            findings[tool.name].append(replace(finding, pointer=place[2] if place else ""))
    for name, finding in lookalikes(tools):
        findings[name].append(finding)
    for found in findings.values():
        found.sort(key=lambda finding: finding.severity != "error")
    return findings


def _own(tool: Tool, strict: bool) -> list[Finding]:
    traps = list(tool.traps())
    if tool.needs:
        traps.append(Finding("needs-a-graph", "warning", "", tool.needs))
    advice = [*description_advice(tool), *parameter_advice(tool)]
    # A trap names the cause, which makes general advice on the same parameter noise.
    explained = {trap.pointer for trap in traps if trap.rule != "schema-not-enforced"}
    broken = {trap.pointer for trap in traps if trap.rule == "signature-mismatch"}
    shapes = (f for f in shape_advice(tool, strict) if f.pointer not in broken)
    return [*traps, *shapes, *(a for a in advice if a.pointer not in explained)]
