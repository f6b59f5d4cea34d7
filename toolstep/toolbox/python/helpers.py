"""Telling a script's helper functions from the plain functions that it means as tools."""

import ast

from toolstep.toolbox.python.dependencies import MAKES_TOOLS, Dependencies, any_match
from toolstep.toolbox.python.effects import BUILDS_AN_AGENT, callbacks
from toolstep.toolbox.statements import Definition, Function, Statement, arguments_of, head


def find_helpers(script: Dependencies) -> tuple[set[Statement], set[Statement]]:
    """Return the helpers, and those among them that are factories of functions or tools."""
    declared = {name for s in script.statements if script.makes_tools(s) for name in s.binds}
    lists = (node.elts for node in script.nodes if isinstance(node, ast.List | ast.Tuple))
    listed = {item.id for items in lists for item in items if isinstance(item, ast.Name)}
    callees = (callee for call in script.calls for callee in [call.func, *callbacks(call)])
    called = {callee.id for callee in callees if isinstance(callee, ast.Name)}
    top_level = (s for s in script.statements if not isinstance(s.node, Definition))
    called_on_import = {name for s in top_level for name in s.reads_now & called}
    graph_nodes = {
        head(argument)
        for call in script.calls
        if getattr(call.func, "attr", "") in {"add_node", "add_conditional_edges"}
        for argument in arguments_of(call)
    }
    helpers, factories = set(), set()
    for statement in script.statements:
        node = statement.node
        if not isinstance(node, Function) or node.name in declared or node.name in listed:
            continue
        returned = [p.value for p in ast.walk(node) if isinstance(p, ast.Return) and p.value]
        callables = declared | {p.name for p in ast.walk(node) if isinstance(p, Definition)}
        if any_match(MAKES_TOOLS, script.all_calls[statement]) or _has_any(returned, callables):
            factories.add(statement)
        # Without declared tools, a function whose result the script uses is a tool being tried.
        sets_up = node.name in called_on_import and (declared or not returned)
        drives_a_model = script.uses_a_model(statement) and (
            node.name in called
            or any(any_match(BUILDS_AN_AGENT, script.all_calls[s]) for s in script.reach(statement))
        )
        is_private = node.name.startswith("_") or node.name == "main"
        if is_private or node.name in graph_nodes or sets_up or drives_a_model:
            helpers.add(statement)
    return helpers | factories, factories


def _has_any(values: list[ast.expr], callables: set[str]) -> bool:
    """Whether a value, or an item of one, is a lambda or one of the named callables."""
    items = (item for value in values for item in getattr(value, "elts", [value]))
    return any(
        isinstance(item, ast.Lambda) or getattr(item, "id", "") in callables for item in items
    )
