"""Tools' sources as one program. They come from several files, and none of them is run here."""

import ast
import builtins
from collections import defaultdict
from dataclasses import dataclass, field

from toolstep.core.setup import ToolSpec
from toolstep.export.script.literals import comment, literal
from toolstep.toolbox.statements import Import, Statement, join, split

_APART = '''\
def defined_apart(name: str, source: str) -> dict[str, Any]:
    """Give a tool a module of its own, because its names are also used elsewhere here."""
    import sys
    import types

    module = sys.modules[name] = types.ModuleType(name)
    exec(source, vars(module))
    return vars(module)'''

_UNTRUSTED = """\
NOT RUN: the source of {name!r} may have come with an imported run, from anyone.
Read it first. To run it, uncomment it and put its function in place of None in the tools."""


@dataclass
class Program:
    """The script's imports and definitions so far."""

    imports: list[Statement] = field(default_factory=list)
    blocks: list[str] = field(default_factory=list)
    _bound: dict[str, list[str]] = field(default_factory=dict)
    """For each name, the statements that bind it."""
    _written: set[str] = field(default_factory=set)

    def reserve(self, source: str, *names: str) -> None:
        """Take the imports of our own code, and keep its names and these from the tools."""
        statements = split(source, "<script>")
        self.imports += [each for each in statements if isinstance(each.node, Import)]
        taken = (*names, "defined_apart", *vars(builtins))
        self._bound |= _bindings(statements) | {name: [] for name in taken}

    def define(self, tool: ToolSpec) -> str:
        """Add a tool's source, and return the expression for the tool."""
        statements = split(tool.source, "<tool>")
        bindings, variable = _bindings(statements), _variable(statements, tool.name)
        clashes = any(self._bound.get(name, texts) != texts for name, texts in bindings.items())
        if clashes or any(map(_changes_the_module, statements)):
            return self._define_apart(tool.source, variable)
        self._bound |= bindings
        while isinstance(statements[0].node, Import) and statements[1:]:
            self.imports.append(statements.pop(0))
        if new := [each for each in statements if each.text not in self._written]:
            self.blocks.append(join(new))
        self._written |= {each.text for each in statements}
        return variable

    def quote(self, tool: ToolSpec) -> None:
        self.blocks.append(comment(f"{_UNTRUSTED.format(name=tool.name)}\n\n{tool.source}"))

    def import_lines(self) -> list[str]:
        """Each import once, with the names from one module together."""
        plain, names = set(), defaultdict(set)
        for each in self.imports:
            if isinstance(each.node, ast.ImportFrom):
                names[each.text.partition(" import ")[0]].add(ast.unparse(each.node.names[0]))
            else:
                plain.add(each.text)
        grouped = (f"{head} import {', '.join(sorted(names[head]))}" for head in sorted(names))
        return [*sorted(plain), *grouped]

    def _define_apart(self, source: str, variable: str) -> str:
        if _APART not in self.blocks:
            self.blocks.append(_APART)
        module = f"_tool_module_{len(self.blocks)}"
        escaped = source.replace("\\", "\\\\").replace("'''", "\\'\\'\\'")
        self.blocks.append(f"{module} = defined_apart({literal(module)}, '''\\\n{escaped}\n''')")
        return f"{module}[{literal(variable)}]"


def _bindings(statements: list[Statement]) -> dict[str, list[str]]:
    bindings = defaultdict(list)
    for statement in statements:
        for name in statement.binds:
            bindings[name].append(statement.text)
    return bindings


def _changes_the_module(statement: Statement) -> bool:
    node = statement.node
    return isinstance(node, ast.ImportFrom) and (
        node.module == "__future__" or node.names[0].name == "*"
    )


def _variable(statements: list[Statement], name: str) -> str:
    """A source holds only what its tool needs, so the tool is what nothing else in it reads."""
    read = {
        used for each in statements for used in (each.reads_now | each.reads_later) - each.binds
    }
    own = [
        v for each in statements if not isinstance(each.node, Import) for v in sorted(each.binds)
    ]
    roots = [variable for variable in own if variable not in read] or own or [name]
    return name if name in roots else roots[-1]
