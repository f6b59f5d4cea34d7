"""Whether a tool that a run offers may be answered by code on this machine, and by which."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from toolstep.core.run import Origin
from toolstep.core.setup import ToolSpec
from toolstep.core.text import Language
from toolstep.core.wire import WIRES
from toolstep.toolbox.sources.bundled import translations
from toolstep.toolbox.tool import Tool


def resolved(spec: ToolSpec, local: Mapping[str, Tool], origin: Origin) -> ToolSpec:
    """Return `spec` tied to the local tool of its name, or marked manual if that is another tool.

    The user's own run follows edits to a tool's code. In a run from elsewhere a name proves
    nothing, so the schema or the source must match. A result that is not manual has local source.
    """
    if tool := local.get(spec.name):
        tool = _in_language_of(spec, tool)
        if _same_schema(spec, tool):
            return tool.spec
        if spec.source and spec.source == tool.spec.source:  # Only its description was edited.
            return replace(spec, manual=False)
        if spec.source and (origin == "user" or _is_bilingual_copy(spec, tool)):
            return tool.spec
    return replace(spec, manual=True)


def matching_tools(specs: Iterable[ToolSpec], local: Mapping[str, Tool]) -> dict[str, Tool]:
    """Return `local`, with each bundled tool in the language that `specs` has it in."""
    offered = (spec for spec in specs if spec.name in local)
    return {**local, **{spec.name: _in_language_of(spec, local[spec.name]) for spec in offered}}


def run_language(specs: Iterable[ToolSpec], tools: Mapping[str, Tool], page: Language) -> Language:
    """Return the language of the bundled tools that a run offers, or `page` if it offers none."""
    offered = (tools[spec.name] for spec in specs if spec.name in tools and not spec.manual)
    return next((tool.language for tool in offered if tool.language), page)


def _in_language_of(spec: ToolSpec, tool: Tool) -> Tool:
    def matches(each: Tool) -> bool:
        return spec.source == each.spec.source or _same_schema(spec, each)

    return tool if matches(tool) else next(filter(matches, translations(tool)), tool)


def _same_schema(spec: ToolSpec, tool: Tool) -> bool:
    return spec.schema == tool.spec.schema_for(WIRES[spec.api])


def _is_bilingual_copy(spec: ToolSpec, tool: Tool) -> bool:
    """Older runs hold bundled tools that are described in both languages at once."""
    return any(each.description in spec.description for each in translations(tool))
