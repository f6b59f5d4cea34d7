"""Splitting Python into top-level statements, and reading what each does without running it."""

import ast
import copy
import symtable
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeGuard

from toolstep.core.syntax import parse_python

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef
Import = ast.Import | ast.ImportFrom


@dataclass(frozen=True, slots=True, eq=False)
class Statement:
    node: ast.stmt
    text: str
    binds: frozenset[str]
    reads_now: frozenset[str]
    """The globals that it reads when it runs."""
    reads_later: frozenset[str]
    """The globals that the functions in it read when they are called."""


def split(code: str, filename: str) -> list[Statement]:
    """Raises SyntaxError. An import of several names becomes one statement for each."""
    lines = code.split("\n")
    statements = []
    for node in parse_python(code, filename).body:
        if isinstance(node, Import):
            for alias in node.names:
                single = copy.copy(node)
                single.names = [alias]
                statements.append(_statement(single, ast.unparse(single)))
        else:
            shares_line = node.col_offset > 0
            text = "\n".join(lines[first_line(node) - 1 : node.end_lineno])
            after = lines[(node.end_lineno or 1) - 1].encode()[node.end_col_offset :]
            shares_line |= after.lstrip().startswith(b";")
            statements.append(_statement(node, ast.unparse(node) if shares_line else text))
    return statements


def first_line(node: ast.stmt) -> int:
    decorators = node.decorator_list if isinstance(node, Definition) else []
    return decorators[0].lineno if decorators else node.lineno


def _statement(node: ast.stmt, text: str) -> Statement:
    table = symtable.symtable(text, "<statement>", "exec")
    binds = {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}
    now = {s.get_name() for s in table.get_symbols() if s.is_referenced()}
    inner = {name for child in table.get_children() for name in _globals(child)}
    if isinstance(node, ast.AugAssign):
        now |= binds
    return Statement(
        node, text, frozenset(binds), frozenset(now), frozenset(inner | set(_quoted_types(node)))
    )


def _globals(table: symtable.SymbolTable) -> Iterator[str]:
    # A class body reads a global of the same name as a field, as in `date: date`.
    is_class = isinstance(table, symtable.Class)
    for symbol in table.get_symbols():
        if symbol.is_global() or (is_class and symbol.is_referenced()):
            yield symbol.get_name()
    for child in table.get_children():
        yield from _globals(child)


def _quoted_types(node: ast.AST) -> Iterator[str]:
    """The names in annotations such as `list["Plot"]`."""
    for owner in ast.walk(node):
        annotation = getattr(owner, "annotation", None) or getattr(owner, "returns", None)
        for part in ast.walk(annotation) if annotation else ():
            if isinstance(part, ast.Constant) and isinstance(part.value, str):
                try:
                    quoted = parse_python(part.value)
                except (SyntaxError, ValueError):
                    continue
                yield from (name.id for name in ast.walk(quoted) if isinstance(name, ast.Name))


def runs_now(node: ast.AST) -> Iterator[ast.AST]:
    """Every node that runs on import, so neither functions' bodies nor the `__main__` block."""
    yield node
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, Function):
        children = [node.args]
    elif isinstance(node, ast.Lambda):
        children = []
    elif is_main_block(node):
        children = [*node.orelse]
    if isinstance(node, Definition):
        decorators = node.decorator_list
        children += (d if isinstance(d, ast.Call) else ast.Call(d, [], []) for d in decorators)
    for child in children:
        yield from runs_now(child)


def is_main_block(node: ast.AST) -> TypeGuard[ast.If]:
    tests = {"__name__ == '__main__'", "'__main__' == __name__"}
    return isinstance(node, ast.If) and ast.unparse(node.test) in tests


def head(node: ast.AST) -> str:
    """The name that an expression such as `a.b(c)[d]` starts with."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def arguments_of(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(keyword.value for keyword in call.keywords)]


def is_tool_decorator(decorator: ast.expr) -> bool:
    name = ast.unparse(decorator.func if isinstance(decorator, ast.Call) else decorator)
    return name == "tool" or name.endswith((".tool", "_tool"))


def join(statements: list[Statement]) -> str:
    """Statements as a tidy file, with the names from one module in one import again."""
    code, previous = "", None
    for statement in statements:
        node = statement.node
        if previous is None:
            code = statement.text
        elif isinstance(node, ast.ImportFrom) and _same_import(node, previous):
            code += f", {ast.unparse(node.names[0])}"
        elif isinstance(node, Definition) or isinstance(previous, Definition):
            code += f"\n\n\n{statement.text}"
        else:
            adjacent = node.lineno <= (previous.end_lineno or 0) + 1
            code += ("\n" if adjacent else "\n\n") + statement.text
        previous = node
    return code


def _same_import(node: ast.ImportFrom, other: ast.stmt) -> bool:
    place = (node.lineno, node.col_offset)
    return isinstance(other, ast.ImportFrom) and place == (other.lineno, other.col_offset)
