"""Choosing the statements that define a script's tools, so that the rest of it never runs."""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from toolstep.toolbox.statements import (
    Definition,
    Function,
    Import,
    Statement,
    head,
    runs_now,
    split,
)

_ASKS_A_MODEL = re.compile(
    r"\.(a?(invoke|stream|batch|predict|generate)|astream_events|bind_tools)$"
    r"|\.(completions|responses|messages)\.(create|parse)$|\bcreate_\w*agent$"
)
_ASKS_ANYONE = re.compile(rf"{_ASKS_A_MODEL.pattern}|^input$|\bgetpass$")
_BUILDS_A_GRAPH = re.compile(r"\.add_(node|conditional_edges|sequence)$")
_NOT_SET_UP = frozenset({"run", "arun", "chat", "close"})
_MAKES_TOOLS = re.compile(r"(\btools?\b|_tools?\b|Tool$|Toolkit$|^langchain_tavily)")


class Script:
    """`folder` is where a file's neighbours are. Pasted code has none."""

    def __init__(self, code: str, filename: str, folder: Path | None = None) -> None:
        self.folder = folder
        self.whole = split(code, filename)
        self.statements = [s for s in self.whole if not _is_main_block(s.node)]
        self._stars = [s for s in self.statements if s.text.endswith("import *")]
        self._place = {statement: n for n, statement in enumerate(self.statements)}
        self._binders: dict[str, list[Statement]] = defaultdict(list)
        for statement in self.statements:
            for name in statement.binds:
                self._binders[name].append(statement)
        self._usage = {
            s for s in self.whole if self._reaches(_ASKS_ANYONE, runs_now(s.node), set())
        }
        self._changers: dict[str, list[Statement]] = defaultdict(list)
        for statement in self.statements:
            for name in set(self._changes(runs_now(statement.node), set())):
                self._changers[name].append(statement)
        building = (s for s in self.whole if ".add_" in s.text)
        self._graph_parts = {
            head(part)
            for call in _calls(node for s in building for node in ast.walk(s.node))
            if _BUILDS_A_GRAPH.search(ast.unparse(call.func))
            for part in [*call.args, *(keyword.value for keyword in call.keywords)]
        }
        self._always = [s for s in self.statements if _is_future(s) or _extends_the_path(s)]

    def binder(self, name: str) -> Statement | None:
        """The statement that gives a name its final value."""
        usable = (s for s in reversed(self._binders.get(name, [])) if s not in self._usage)
        return next(usable, None)

    def definitions(self) -> list[Statement]:
        """The statements that may define a tool."""
        return [s for s in self.statements if s not in self._usage and self._defines(s)]

    def withheld(self, needed: Iterable[Statement]) -> dict[str, Statement]:
        """The names that are needed, but that only a statement which talks to a model binds."""
        names = {name for s in needed for name in s.reads_now | s.reads_later}
        missing = (name for name in sorted(names & self._binders.keys()) if not self.binder(name))
        last = {name: self._binders[name][-1] for name in missing}
        return {name: s for name, s in last.items() if not isinstance(s.node, ast.For | ast.While)}

    def needed_by(self, wanted: Iterable[Statement]) -> list[Statement]:
        """Those statements and all that they depend on, in their order."""
        pending = [*wanted, *self._always]
        needed: set[Statement] = set()
        while pending:
            statement = pending.pop()
            if statement in needed or statement in self._usage:
                continue
            needed.add(statement)
            for name in statement.reads_now:
                pending += self._givers(name, before=self._place[statement])
            for name in statement.reads_later:
                pending += self._givers(name, before=len(self.statements))
            if not isinstance(statement.node, Import):
                pending += (s for name in statement.binds for s in self._changers.get(name, []))
        return sorted(needed, key=self._place.__getitem__)

    def _givers(self, name: str, before: int) -> list[Statement]:
        """The statements before a place that give a name its value."""
        found = self._binders.get(name, []) + self._changers.get(name, [])
        found = [s for s in found if self._place[s] < before and s not in self._usage]
        is_bound = hasattr(builtins, name) or any(name in s.binds for s in found)
        return found if is_bound else found + self._stars

    def _function(self, name: str) -> Function | None:
        nodes = [statement.node for statement in self._binders.get(name, [])]
        return next((node for node in reversed(nodes) if isinstance(node, Function)), None)

    def _reaches(self, kind: re.Pattern[str], nodes: Iterable[ast.AST], seen: set[str]) -> bool:
        """Whether code makes a call of this kind, itself or through the script's functions."""
        for call in _calls(nodes):
            if kind.search(name := ast.unparse(call.func)):
                return True
            if name not in seen and (function := self._function(name)):
                seen.add(name)
                body = (node for part in function.body for node in runs_now(part))
                if self._reaches(kind, body, seen):
                    return True
        return False

    def _changes(self, nodes: Iterable[ast.AST], seen: set[str]) -> Iterator[str]:
        """The globals that code fills in: `d[k] = v`, `db.execute(...)`, `create_tables()`."""
        for node in nodes:
            if isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store):
                yield head(node)
            elif isinstance(node, ast.Global):
                yield from node.names
            elif isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
                name = head(call)
                if name == "load_dotenv":
                    # A file may read its own settings. Pasted code is given no key.
                    yield from ["os", "getenv", "environ"] if self.folder else []
                elif function := self._function(name):
                    # Calling a public function with arguments is trying a tool out.
                    sets_up = name.startswith("_") or not (call.args or call.keywords)
                    if sets_up and isinstance(call.func, ast.Name) and name not in seen:
                        changed = self._changes(ast.walk(function), seen | {name})
                        yield from set(changed) - _locals(function)
                elif isinstance(call.func, ast.Attribute) and call.func.attr not in _NOT_SET_UP:
                    yield from [name] if self._is_data(name) else []

    def _is_data(self, name: str) -> bool:
        binder = self.binder(name)
        return bool(
            binder and not isinstance(binder.node, Import) and not self._assigns_a_tool(binder.node)
        )

    def _defines(self, statement: Statement) -> bool:
        node = statement.node
        if isinstance(node, Function):
            is_helper = node.name.startswith("_") or node.name == "main"
            is_helper |= node.name in self._graph_parts or _returns_a_function(node)
            return bool(node.decorator_list) or not (is_helper or self._drives(statement, node))
        if isinstance(node, ast.ImportFrom):
            return bool(self.folder and self._is_neighbour(node))
        if isinstance(node, ast.If | ast.Try):
            return any(isinstance(part, Definition) for part in runs_now(node))
        return isinstance(node, ast.ClassDef) or self._assigns_a_tool(node)

    def _drives(self, statement: Statement, function: Function) -> bool:
        """Whether a function is the script's own way to talk to a model, and so no tool."""
        if not self._reaches(_ASKS_A_MODEL, ast.walk(function), set()):
            return False
        callers = [*self._usage, *self._binders.get("main", [])]
        is_called = any(function.name in s.reads_now | s.reads_later for s in callers)
        return is_called or bool(self.withheld([statement])) or "bind_tools(" in statement.text

    def _is_neighbour(self, node: ast.ImportFrom) -> bool:
        top = (node.module or "").partition(".")[0]
        return node.level > 0 or bool(self.folder and (self.folder / f"{top}.py").is_file())

    def _assigns_a_tool(self, node: ast.stmt) -> bool:
        if not isinstance(node, ast.Assign | ast.AnnAssign) or node.value is None:
            return False
        value = node.value
        if isinstance(value, ast.ListComp):
            value = value.elt
        items = value.elts if isinstance(value, ast.List | ast.Tuple) else [value]
        return any(
            self._makes_tools(head(item), set()) or ".as_tool(" in ast.unparse(item)
            for item in items
            if isinstance(item, ast.Call | ast.Attribute)
        )

    def _makes_tools(self, name: str, seen: set[str]) -> bool:
        """Whether a name is LangChain's maker of tools, or the script's own that uses one."""
        if name in seen:
            return False
        seen.add(name)
        if self._stars and not self.binder(name):
            return bool(_MAKES_TOOLS.search(name))
        for binder in self._binders.get(name, []):
            node = binder.node
            if isinstance(node, Import):
                sources = (getattr(node, "module", None) or "", node.names[0].name)
                if any(map(_MAKES_TOOLS.search, sources)):
                    return True
            elif binder not in self._usage:
                uses = binder.reads_later
                if isinstance(node, ast.ClassDef):
                    uses |= binder.reads_now
                elif isinstance(node, ast.Assign):
                    uses = frozenset([head(node.value)])
                if any(self._makes_tools(used, seen) for used in uses):
                    return True
        return False


def _calls(nodes: Iterable[ast.AST]) -> Iterator[ast.Call]:
    return (node for node in nodes if isinstance(node, ast.Call))


def _locals(function: Function) -> set[str]:
    nodes = list(ast.walk(function))
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return stored - {name for n in nodes if isinstance(n, ast.Global) for name in n.names}


def _returns_a_function(function: Function) -> bool:
    """A decorator or a factory of tools."""
    inner = {node.name for node in function.body if isinstance(node, Function)}
    returned = (node.value for node in function.body if isinstance(node, ast.Return))
    return any(isinstance(value, ast.Name) and value.id in inner for value in returned)


def _is_main_block(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and "'__main__'" in ast.unparse(node.test)


def _is_future(statement: Statement) -> bool:
    return isinstance(statement.node, ast.ImportFrom) and statement.node.module == "__future__"


def _extends_the_path(statement: Statement) -> bool:
    return isinstance(statement.node, ast.Expr | ast.If) and "sys.path." in statement.text
