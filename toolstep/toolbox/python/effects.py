"""What a top-level statement does when it runs, read from its code.

A call counts as an effect unless it is known to be harmless.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from toolstep.toolbox.statements import Function, Import, Statement, arguments_of, head, runs_now

# These match a call's full name, such as `langchain_openai.ChatOpenAI().invoke`.
BUILDS_AN_AGENT = re.compile(
    r"\.bind_tools$|^(lang\w+[\w.]*\.|deepagents\.)?(create_\w*agent|initialize_agent|AgentExecutor)"
    r"$|^(pydantic_ai|agents|crewai|smolagents)\.\w*Agent$"
)
BUILDS_A_MODEL = re.compile(
    rf"{BUILDS_AN_AGENT.pattern}|\.with_structured_output$|(OpenAI|Anthropic)$|\.completions\."
    r"|^(langchain[\w.]*\.)?(Chat(?!Prompt|Message)[A-Z]\w+|\w+(LLM|Embeddings|ChatModel)|Tongyi)$"
    r"|\binit_(chat_model|embeddings)$"
    r"|^(openai|anthropic|litellm|ollama|dashscope|zhipuai|google\.gen\w+)\b(?!\.pydantic_)"
)
INVOKES = re.compile(
    r"(?<!asyncio)\.a?(invoke|stream(_\w+)?|batch\w*|predict|generate(_content)?|run(_sync)?|call"
    r"|chat|create|parse|completion|post)$"
)
_WAITS = re.compile(r"^(input|getpass\.getpass|sys\.stdin\b.*)$")
_EXITS = re.compile(r"^(exit|quit|sys\.exit|os\._exit|os\.abort)$")
_CALLS_ITS_ARGUMENT = re.compile(r"\w*map|filter|reduce|apply|submit|to_thread|run_in_executor")
_FILLS = re.compile(
    r"\.(append|extend|insert|add|update|setdefault|pop|clear|sort|set_\w+_point"
    r"|add_(node|edge|conditional_edges|sequence))$"
)
_HARMLESS = re.compile(
    r"^(print|len|str|repr|int|float|bool|list|tuple|set|frozenset|dict|range|enumerate|zip|sorted"
    r"|map|filter|reversed|sum|min|max|round|abs|any|all|type|isinstance|(get|has)attr|super|property"
    r"|staticmethod|classmethod|tool|Field|\w+(Error|Exception)|SystemExit"
    r"|json\.(loads|dumps)|os\.getenv|pathlib\.Path|logging\.getLogger|asyncio\.(run|gather))$"
    r"|^(langchain_core|langchain\.(messages|tools|prompts|agents)|langgraph\.(graph|prebuilt|types"
    r"|\w+\.memory)|pydantic|typing(_extensions)?|dataclasses|enum|functools|collections|re|math"
    r"|decimal|datetime|time|zoneinfo|uuid|textwrap|tenacity|pprint|rich|IPython|os\.path"
    r"|sys\.stdout)\.|^os\.environ\.get$|\.(from_function|as_tool|tool|model_\w+)$"
)
_HARMLESS_METHOD = re.compile(
    r"\.(get|items|keys|values|copy|format|join|split|[lr]?strip|lower|upper|startswith|endswith"
    r"|title|capitalize|compile|pretty_print|bind|with_(config|retry))$"
)

_Visited = dict[Function, set[str]]
"""The functions that have been read, each with the local variables that it changes."""


class Act(NamedTuple):
    """A call or an assignment that may affect something outside the script."""

    owner: str
    """The global that it starts from, such as `db` in `db.insert(row)`. Empty for a local."""
    name: str


@dataclass(slots=True)
class Effects:
    """What a statement does, itself or in the script's functions that it calls."""

    reads: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)
    """The globals that it binds, or whose contents it may change."""
    calls: set[str] = field(default_factory=set)
    """The full names of what it calls outside the script."""
    imports: set[str] = field(default_factory=set)
    acts: list[Act] = field(default_factory=list)
    waits: bool = False
    may_stop: bool = False
    """It may exit, raise or never end."""


class EffectReader:
    """Reads a script's statements in order. `nodes` are all the nodes of the script."""

    def __init__(self, nodes: list[ast.AST]) -> None:
        self.imported: dict[str, str] = {}
        """The full name of everything that the script imports, by its name in the script."""
        self._functions: dict[str, list[Function]] = defaultdict(list)
        """The script's functions that a call may run, by `name` or by `.method`."""
        self._handles: set[str] = set()
        """Globals that came from outside, such as a connection. Their `insert` is an effect."""
        self._aliases: dict[str, set[str]] = defaultdict(set)
        """For each global, the others that may be the same object, or hold it."""
        for node in nodes:
            if isinstance(node, Import):
                self.imported |= dict(_full_names(node))
            elif isinstance(node, Function):
                self._functions[node.name].append(node)
            elif isinstance(node, ast.ClassDef):
                methods = [part for part in node.body if isinstance(part, Function)]
                self._functions[node.name] += (m for m in methods if "init" in m.name)
                for base in node.bases:
                    self._functions[node.name] += self._functions.get(head(base), [])
                for method in methods:
                    self._functions[f".{method.name}"].append(method)

    def read(self, statement: Statement) -> Effects:
        """Return the effects of the next statement."""
        node, effects = statement.node, Effects(changes=set(statement.binds))
        self._add(effects, [node], set(), {})
        for name in effects.changes - statement.binds:
            effects.changes |= self._aliases[name]
        if isinstance(node, ast.Assign) and effects.acts:
            self._handles |= statement.binds
        elif (
            isinstance(node, ast.Assign)
            and head(node.value)
            and (_containers(node) or not effects.calls)
        ):
            same = {*statement.binds, head(node.value)} - self.imported.keys()
            same = same.union(*(self._aliases[name] for name in same))
            self._aliases |= dict.fromkeys(same, same)
        return effects

    def calls_in(self, statement: Statement) -> set[str]:
        """The full names of all that is called in a statement, its functions' bodies included."""
        nodes = list(ast.walk(statement.node))
        decorators = [d for node in nodes for d in getattr(node, "decorator_list", [])]
        called = [node.func for node in nodes if isinstance(node, ast.Call)]
        return set(map(self._name, called + decorators))

    def _add(
        self, effects: Effects, code: Sequence[ast.AST], local: set[str], visited: _Visited
    ) -> set[str]:
        """Add what `code` does to `effects`. Return the `local` variables that it changes."""
        changed: set[str] = set()  # In place, as opposed to bound anew.
        nodes = [node for part in code for node in runs_now(part)]
        dispatches = {call for node in nodes for call in _dispatches(node)}
        local = local | _bound_by(n for n in nodes if isinstance(n, ast.comprehension))
        # A loop does not read their earlier values.
        loop_variables = _bound_by(n for n in nodes if isinstance(n, ast.For))
        for node in nodes:
            match node:
                case ast.Name(name, ast.Load()):
                    effects.reads |= {name} - local - loop_variables
                case ast.Name(name) if name not in local:
                    effects.changes.add(name)
                case ast.AugAssign(target):
                    effects.reads |= {head(target)} - local
                case ast.Attribute() | ast.Subscript() if not isinstance(node.ctx, ast.Load):
                    changed.add(head(node))
                    if head(node) in self.imported:
                        effects.acts.append(Act(head(node), self._name(node)))
                case ast.Call() if node not in dispatches:
                    changed |= self._add_call(effects, node, local, visited)
                case ast.Import() | ast.ImportFrom():
                    effects.imports |= {full.partition(".")[0] for _, full in _full_names(node)}
                case ast.Raise() | ast.Assert():
                    effects.may_stop = True
                case ast.While(test=ast.Constant()):
                    ends = any(isinstance(part, ast.Break | ast.Return) for part in ast.walk(node))
                    effects.may_stop |= not ends
        for node in reversed(nodes):  # A change to `row` in `for row in ROWS` is one to `ROWS`.
            if isinstance(node, ast.For | ast.Assign) and changed & _bound_by([node]):
                changed |= _containers(node) - self.imported.keys()
        effects.changes |= changed - local - {""}
        return changed & local

    def _add_call(
        self, effects: Effects, call: ast.Call, local: set[str], visited: _Visited
    ) -> set[str]:
        """Add what a call does to `effects`. Return the variables that it may change."""
        name, owner = self._name(call.func), head(call)
        for callback in callbacks(call):
            if isinstance(callback, ast.Lambda):
                self._add(effects, [callback.body], local | _locals(callback), visited)
            else:
                self._add_call(effects, ast.Call(callback, [], []), local, visited)
        if isinstance(call.func, ast.Attribute) and owner not in self.imported:
            # The object's class is unknown, so any method of this name may run, or a library's.
            invokes_a_tool = INVOKES.search(name) and owner in self._functions
            key = owner if invokes_a_tool else f".{call.func.attr}"
            changes_owner = self._follow(effects, key, visited)
            changes_owner |= self._add_method(effects, name, owner, local)
            return {owner} if changes_owner else set()
        if name in self._functions:
            changes_an_argument = self._follow(effects, name, visited)
            return set(map(head, arguments_of(call))) if changes_an_argument else set()
        if _record(effects, name):
            effects.acts.append(Act(owner or name, name))
        return set()

    def _follow(self, effects: Effects, key: str, visited: _Visited) -> bool:
        """Add the effects of the script's own functions. Return whether they change an argument."""
        functions = self._functions.get(key, [])
        for function in functions:
            if function not in visited:
                visited[function] = set()  # Ends a recursion.
                visited[function] = self._add(effects, function.body, _locals(function), visited)
        return any(each.arg in visited[f] for f in functions for each in f.args.args)

    def _add_method(self, effects: Effects, name: str, owner: str, local: set[str]) -> bool:
        """Add a call of a library's method. Return whether it may change its object."""
        is_effect = _record(effects, name)
        if _FILLS.search(name) and owner not in self._handles:
            return True
        if not is_effect or _HARMLESS_METHOD.search(name):
            return False
        effects.acts.append(Act("" if owner in local else owner or name, name))
        return not (INVOKES.search(name) or BUILDS_A_MODEL.search(name))

    def _name(self, node: ast.expr) -> str:
        """The full name of an expression, with imports resolved."""
        match node:
            case ast.Name(name):
                return self.imported.get(name, name)
            case ast.Attribute(value, attribute):
                return f"{self._name(value)}.{attribute}"
            case ast.Subscript(value) | ast.Await(value):
                return self._name(value)
            case ast.Call(function):
                return f"{self._name(function)}()"
        return "?"


def callbacks(call: ast.Call) -> list[ast.expr]:
    """The functions that a call such as `map(f, rows)` or `sorted(rows, key=f)` runs."""
    name = getattr(call.func, "attr", "") or getattr(call.func, "id", "")
    if name in {"sorted", "sort", "min", "max", "Thread"}:
        return [keyword.value for keyword in call.keywords if keyword.arg in {"key", "target"}]
    given = [argument for argument in call.args if not isinstance(argument, ast.Constant)]
    return given[:1] if _CALLS_ITS_ARGUMENT.fullmatch(name) else []


def _record(effects: Effects, name: str) -> bool:
    """Note a call into a library. Return whether it may affect something outside the script."""
    waits, exits = bool(_WAITS.search(name)), bool(_EXITS.search(name))
    effects.calls.add(name)
    effects.waits |= waits
    effects.may_stop |= exits
    return bool(INVOKES.search(name)) or not (waits or exits or _HARMLESS.search(name))


def _full_names(node: Import) -> Iterator[tuple[str, str]]:
    """Each name that an import binds, with the full name of what it imports."""
    for alias in node.names:
        if isinstance(node, ast.ImportFrom):
            yield alias.asname or alias.name, f"{'.' * node.level}{node.module or ''}.{alias.name}"
        else:
            top = alias.name.partition(".")[0]
            yield alias.asname or top, alias.name if alias.asname else top


def _dispatches(node: ast.AST) -> Iterator[ast.Call]:
    """The calls with which a script's own loop runs the tools that a model asked for."""
    if isinstance(node, ast.For) and "tool_calls" in ast.unparse(node.iter):
        calls = (part for part in ast.walk(node) if isinstance(part, ast.Call))
        yield from (call for call in calls if any(k.arg is None for k in call.keywords))


def _bound_by(nodes: Iterable[ast.AST]) -> set[str]:
    """The variables that these loops, comprehensions or assignments bind."""
    targets = (t for node in nodes for t in vars(node).get("targets") or [vars(node)["target"]])
    parts = (part for target in targets for part in ast.walk(target))
    return {p.id for p in parts if isinstance(p, ast.Name) and isinstance(p.ctx, ast.Store)}


def _containers(node: ast.For | ast.Assign) -> set[str]:
    """The variables whose objects a loop or an assignment takes its value out of."""
    match node.iter if isinstance(node, ast.For) else node.value:
        case ast.List(items) | ast.Tuple(items) if isinstance(node, ast.For):
            return set(map(head, items)) - {""}
        case ast.Call(ast.Name("enumerate" | "zip"), items):
            return set(map(head, items)) - {""}
        case ast.Call(ast.Attribute(value, "get" | "setdefault" | "values" | "items")):
            return {head(value)} - {""}
        case ast.Call():
            return set()
        case value:
            return {head(value)} - {""}


def _locals(function: Function | ast.Lambda) -> set[str]:
    nodes = list(ast.walk(function))
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    stored |= {n.arg for n in nodes if isinstance(n, ast.arg)}
    return stored - {name for n in nodes if isinstance(n, ast.Global) for name in n.names}
