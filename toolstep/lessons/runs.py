"""A lesson's prepared setups, made ready for the engine on whichever provider is chosen."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from zlib import crc32

from toolstep.core.steps import Failure
from toolstep.core.text import Language
from toolstep.engine.job import Kit
from toolstep.experiments.compare import Column, start_columns
from toolstep.lessons.lesson import Comparison, Loop, PreparedSetup
from toolstep.store.runs import Store
from toolstep.toolbox.sources.bundled import bundled_tools
from toolstep.toolbox.tool import Tool


def _tools(names: Iterable[str], code: str, language: Language) -> list[Tool]:
    """Return the named tools: those that `code` defines, and bundled ones for the rest."""
    own = _defined_in(code) if code else {}
    return [own.get(name) or bundled_tools([name], language)[0] for name in names]


@cache
def _defined_in(code: str) -> dict[str, Tool]:
    from toolstep.toolbox.loader import load_python

    return load_python(code, f"<lesson {crc32(code.encode())}>", "bundled").tools


def kit_for(prepared: PreparedSetup, chosen: Kit, language: Language) -> Kit:
    """Only the provider is taken from `chosen`, so no other setting can sway the outcome."""
    setup = prepared.setup.with_provider_of(chosen.setup).changed(pace=chosen.setup.simulation.pace)
    usual = chosen.setup.profile.api_for(setup.model) if setup.client == "exact" else "chat"
    setup = setup.changed(api=prepared.api or usual)
    code = prepared.code if isinstance(prepared, Loop) else ""
    return Kit.offering(_tools(prepared.tools, code, language), setup, chosen.key, language)


def start_sides(
    comparison: Comparison, chosen: Kit, store: Store, language: Language
) -> list[Column]:
    """Start a comparison's runs in the background."""
    chosen = replace(chosen, setup=chosen.setup.changed(pace=0))  # It would blur the timings.
    kits = {side.label: kit_for(side, chosen, language) for side in comparison.sides}
    stepwise = [side.label for side in comparison.sides if side.stepwise]
    return start_columns(store, comparison.question[language], kits, stepwise)


def is_providers_fault(failure: Failure) -> bool:
    """Return whether a failure, such as a wrong key, says nothing about the experiment."""
    return failure.cause not in ("refused", "tool_failed", "stopped")
