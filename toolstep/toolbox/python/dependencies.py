"""Which top-level statements of a script need which, and which of them lead to a model."""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property

from toolstep.toolbox.python.effects import BUILDS_A_MODEL, BUILDS_AN_AGENT, EffectReader
from toolstep.toolbox.statements import Import, Statement, is_main_block, split

MAKES_TOOLS = re.compile(r"(Tool|Toolkit)(\.from_\w+)?$|\b(\w+_)?tool$|\b(get|load)_tools$")
MODEL_ADDRESS = re.compile(r"/chat/completions|/v1/(messages|responses)\b")
_USED_AS_A_MODEL = re.compile(
    r"\b(\w+)\.(?:bind_tools|with_structured_output)\(|\bcreate_\w*agent\(\s*(?:model=)?(\w+)\s*,"
    r"|\b((?:\w+_)?(?:llm|model|agent|chain)(?:_\w+)?)\.a?(?:invoke|stream|batch)\("
)


def any_match(pattern: re.Pattern[str], names: Iterable[str]) -> bool:
    return any(map(pattern.search, names))


class Dependencies:
    """A script, read but not run. Raises SyntaxError."""

    def __init__(self, code: str, filename: str) -> None:
        self.whole = split(code, filename)
        self.statements = [s for s in self.whole if not is_main_block(s.node) or s.node.orelse]
        """Those that run on import: all but a `__main__` block with no `else`."""
        self.nodes = [node for s in self.whole for node in ast.walk(s.node)]
        self.calls = [node for node in self.nodes if isinstance(node, ast.Call)]
        reader = EffectReader(self.nodes)
        self.imported = reader.imported
        self.effects = {s: reader.read(s) for s in self.whole}
        self.all_calls = {s: reader.calls_in(s) for s in self.whole}
        """What each statement calls, now or in the functions that it defines."""
        self.models = {"".join(names) for names in _USED_AS_A_MODEL.findall(code)}
        """The variables that are used as a model, such as `llm` in `llm.bind_tools(...)`."""
        self.position = {statement: n for n, statement in enumerate(self.whole)}
        self.star_imports = [s for s in self.statements if s.text.endswith("import *")]
        self._futures = [s for s in self.whole if s.text.startswith("from __future__")]
        self.changers: dict[str, list[Statement]] = defaultdict(list)
        """For each global, the statements that bind it or change its contents, in order."""
        for statement in self.statements:
            for name in self.effects[statement].changes:
                self.changers[name].append(statement)

    def reach(self, *wanted: Statement, avoid: Collection[Statement] = ()) -> set[Statement]:
        """Return the `wanted` statements, and all that they need directly or through others."""
        pending = [*wanted, *self._futures]
        reached: set[Statement] = set()
        followed: dict[str, int] = {}  # Without it, n statements that fill one dict cost n² steps.
        while pending:
            if (statement := pending.pop()) in reached or statement in avoid:
                continue
            reached.add(statement)
            loop_variables = statement.binds - self.effects[statement].reads
            reads = dict.fromkeys(statement.reads_now - loop_variables, self.position[statement])
            reads |= dict.fromkeys(statement.reads_later, len(self.whole))
            for name, before in reads.items():
                if before > followed.get(name, -1):
                    followed[name] = before
                    pending += self._sources(name, before)
            if not isinstance(statement.node, Import):  # `DATA = {}` needs `DATA["a"] = 1`.
                for name in statement.binds:
                    pending += (s for s in self.changers[name] if name not in s.binds)
        return reached

    def _sources(self, name: str, before: int) -> list[Statement]:
        """The statements that may have given a global its value by that position."""
        found = [s for s in self.changers[name] if self.position[s] < before]
        is_bound = hasattr(builtins, name) or any(name in s.binds for s in found)
        return found if is_bound else found + self.star_imports

    def uses_a_model(self, statement: Statement) -> bool:
        """Whether it, or anything that it needs, builds a model or holds a model's URL."""
        return bool(self._model_code and self._model_code & self.reach(statement))

    @cached_property
    def _model_code(self) -> set[Statement]:
        return {
            s
            for s in self.whole
            if self.builds_a_model(s, self.all_calls[s]) or MODEL_ADDRESS.search(s.text)
        }

    def builds_a_model(self, statement: Statement, calls: set[str]) -> bool:
        """Whether `calls` build a model, or it gets from unknown code a value used as one."""
        if any_match(BUILDS_A_MODEL, calls):
            return True
        match statement.node:
            case ast.Import() | ast.ImportFrom():
                return bool(statement.binds & self.models)
            case ast.Assign(value=ast.Call()) if statement.binds & self.models:
                return not any(call.startswith("langchain_core.") for call in calls)
        return False

    def makes_tools(self, statement: Statement) -> bool:
        if isinstance(statement.node, ast.ClassDef):
            return any("Tool" in ast.unparse(base) for base in statement.node.bases)
        calls = self.effects[statement].calls
        return any_match(MAKES_TOOLS, calls) and not any_match(BUILDS_AN_AGENT, calls)
