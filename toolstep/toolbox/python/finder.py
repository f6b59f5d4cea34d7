"""Picking the tools out of a module that has run."""

import ast
import inspect
import json
import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial
from types import ModuleType
from typing import Any, NamedTuple, cast

from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool, BaseToolkit, StructuredTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langchain_core.utils.pydantic import is_basemodel_subclass
from typing_extensions import is_typeddict

from toolstep.core.json import Json, dumps
from toolstep.core.redact import learn_secrets_in, redact
from toolstep.core.setup import ToolSpec
from toolstep.core.text import Text
from toolstep.toolbox.python import failures
from toolstep.toolbox.python.bodies import bodies_of, hints_of
from toolstep.toolbox.python.execution import Execution
from toolstep.toolbox.python.graph import needs_of, reads_state
from toolstep.toolbox.python.home_thread import HomeThread
from toolstep.toolbox.python.invoke import LocalRunner
from toolstep.toolbox.statements import Function, Import, Statement, is_tool_decorator, join
from toolstep.toolbox.tool import Catalog, LeftOut, Origin, Problem, Tool
from toolstep.toolbox.traps import find_traps


def schema_of(definition: Any) -> Json:
    """Return the schema that LangChain makes of a definition, as JSON that can be sent."""
    schema: Json = json.loads(dumps(convert_to_openai_tool(definition)), parse_constant=_refuse)
    return schema


def _refuse(constant: str) -> None:
    raise ValueError(f"the schema holds {constant}, which JSON cannot carry")


class _Found(NamedTuple):
    name: str
    """The global that holds the tool."""
    expression: str
    """Python for the tool itself, such as `TOOLS[0]`."""
    value: Any


class Finder:
    """Makes a catalog of a module's globals. Its tools will be called on `home`."""

    def __init__(self, execution: Execution, origin: Origin, home: HomeThread) -> None:
        self.execution, self.origin, self.home = execution, origin, home
        self.script, self.namespace = execution.script, dict(vars(execution.module))
        self.problems = list(execution.problems)
        home.holds(self.namespace.values())
        self.effectful = [
            s
            for s in self.script.statements
            if self.script.effects[s].acts and s not in self.script.left_out
        ]

    def catalog(self, only: str = "") -> Catalog:
        """Return every tool in the module, or those in its global named `only`."""
        tools: dict[str, Tool] = {}
        for name, expression, value in self._named(only) if only else self._candidates():
            statement = self._statement(name)
            try:
                tool = self._tool(expression, value, statement)
            except Exception as error:
                self.problems.append(self.execution.problem(error, statement, expression))
                continue
            if obstacle := self.execution.obstacle(name, tool.name):
                line, text = obstacle
                file = self.execution.file
                self.problems.append(Problem(file, line, text, tool.name, tool.spec.schema))
                continue
            if tool.name in tools:
                self._report(statement, failures.same_name_text(tool.name), tool.name)
            tools[tool.name] = tool
        for statement in self.execution.left_out:  # A tool whose own definition did not run.
            if isinstance(statement.node, Function) and self.script.makes_tools(statement):
                lost = min(statement.reads_now & self.script.missing.keys(), default="")
                line = self.script.missing.get(lost, statement).node.lineno
                name = statement.node.name
                self._report(statement, failures.left_out_text(name, line, lost or name), name)
        lines = sorted({statement.node.lineno for statement in self.execution.left_out})
        left_out = (LeftOut(self.execution.file, tuple(lines)),) if lines else ()
        problems = {(p.line, p.name, p.text): p for p in self.problems}.values()
        return Catalog(tools, tuple(problems), left_out)

    def _report(self, statement: Statement, text: Text, name: str = "") -> None:
        self.problems.append(Problem(self.execution.file, statement.node.lineno, text, name))

    def _statement(self, name: str) -> Statement:
        """The statement that bound a global, or the likeliest if no statement names it."""
        if binder := self.script.binder(name):
            return binder
        candidates = self.script.changers[name] or self.script.star_imports
        return candidates[0] if candidates else self.script.statements[-1]

    def _named(self, name: str) -> Iterator[_Found]:
        """The tools in the global that the user named. Reports why if there are none."""
        value, binder = self.namespace.get(name), self.script.binder(name)
        held = list(self._held(name, value, functions=True))
        if name in self.script.missing or (_is_agent(value) and not held):
            fault = failures.agent_text(name)
        elif binder in self.script.factories:
            fault = failures.factory_text(name)
        elif held or isinstance(value, BaseTool | type) or inspect.isroutine(value):
            yield from held or [_Found(name, name, value)]
            return
        elif self.problems:
            return
        else:
            fault = failures.no_tool_text(name, defined=name in self.namespace)
        self.problems.append(Problem(self.execution.file, 0, fault))

    def _held(self, name: str, value: Any, *, functions: bool) -> Iterator[_Found]:
        """The tools in a collection, a toolkit or a class, each with an expression for it."""
        expression, items = name, {}
        if isinstance(value, BaseToolkit) or (functions and _has_get_tools(value)):
            try:
                expression, value = f"{name}.get_tools()", value.get_tools()
            except Exception as error:
                self.problems.append(self.execution.problem(error, self._statement(name), name))
        if isinstance(value, list | tuple):
            items = {f"{expression}[{index}]": item for index, item in enumerate(value)}
        elif isinstance(value, dict):
            items = {f"{name}[{key!r}]": item for key, item in value.items()}
        elif isinstance(value, type) and value.__module__ == self.execution.module.__name__:
            members = vars(value).copy().items()
            items = {f"{name}.{key}": getattr(item, "__func__", item) for key, item in members}
            functions = False
        for expression, item in items.items():
            if isinstance(item, BaseTool) or (functions and inspect.isroutine(item)):
                yield _Found(name, expression, item)
            elif isinstance(item, BaseToolkit):
                yield from (
                    x._replace(name=name) for x in self._held(expression, item, functions=False)
                )

    def _candidates(self) -> Iterator[_Found]:
        """Every tool in the module, once each."""
        names = [name for name in self.namespace if not name.startswith("__")]
        found = [_Found(name, name, self.namespace[name]) for name in names]
        for name in names:
            if any(f"{name}.get_tools" in self.script.effects[s].calls for s in self.effectful):
                continue  # The script takes this toolkit's tools itself.
            is_a_list_of_tools = "tools" in name.lower() and type(self.namespace[name]) is not dict
            found += self._held(name, self.namespace[name], functions=is_a_list_of_tools)
        tools = [value for _, _, value in found if isinstance(value, BaseTool)]
        taken = {id(body) for tool in tools for body in bodies_of(tool).values()}
        taken |= {id(type(tool)) for tool in tools}
        # A loop's variable is the last choice for a tool's name, since it is soon bound again.
        found.sort(key=lambda each: isinstance(self._statement(each.name).node, ast.For))
        for name, expression, value in found:
            node = self._statement(name).node
            if not isinstance(value, BaseTool) and _wraps_a_tool(node):
                self._report(self._statement(name), failures.wrapped_text(name), name)
            elif id(value) not in taken and (name != expression or self._is_tool(name, value)):
                taken.add(id(value))
                yield _Found(name, expression, value)

    def _is_tool(self, name: str, value: Any) -> bool:
        if isinstance(value, BaseTool):
            return True
        if not (isinstance(value, type) or inspect.isroutine(value)):
            return False
        if name.startswith("_") or getattr(value, "__name__", "") == "<lambda>":
            return False
        if getattr(value, "__module__", "") != self.execution.module.__name__:
            return name in self.namespace.get("__all__", ()) and _is_function_tool(value)
        if not isinstance(value, type):
            return self.script.binder(name) not in self.script.helpers and _is_function_tool(value)
        is_model = is_basemodel_subclass(value) or is_typeddict(value)
        return is_model and name not in self._types and not issubclass(value, BaseToolkit)

    @cached_property
    def _types(self) -> set[str]:
        """The globals that other statements use, except as in `bind_tools([Model])`."""
        return {
            name
            for s in self.script.statements
            if not isinstance(s.node, ast.Expr) and "bind_tools(" not in s.text
            if not isinstance(getattr(s.node, "value", None), ast.List)
            for name in (s.reads_now | s.reads_later) - s.binds
        }

    def _tool(self, expression: str, value: Any, statement: Statement) -> Tool:
        if isinstance(value, type) and issubclass(value, BaseTool):
            expression, value = f"{expression}()", cast(Callable[[], BaseTool], value)()
        schema, runnable = schema_of(value), _runnable(value)
        source, variable = self._source(expression, statement)
        learn_secrets_in(source)
        needed = self.script.needed_by([statement])
        shown = [s for s in needed if s is statement or _is_part_of(s, statement)]
        return Tool(
            ToolSpec(schema, redact(source), manual=runnable is None),
            self.origin,
            definition=redact(join(shown)),
            variable=variable,
            runner=LocalRunner(runnable, self.home) if runnable else None,
            traps=cache(partial(find_traps, value, runnable, schema, self.script)),
            reads_state=bool(runnable and reads_state(runnable)),
            needs=needs_of(runnable) if runnable else None,
        )

    def _source(self, expression: str, statement: Statement) -> tuple[str, str]:
        """Return a program that ends by defining the tool, and the variable that holds it."""
        # Whoever runs it must get the same effects, in the same order.
        source = join(self.script.needed_by([statement, *self.effectful]))
        if not expression.isidentifier():
            variable = "_".join([*re.findall(r"\w+", expression.lower()), "tool"])
            return f"{source}\n{variable} = {expression}\n", variable
        if any(s.node.lineno > statement.node.lineno for s in self.effectful):
            source += f"\n{expression}_tool = {expression}"
        return f"{source}\n", expression


def _is_agent(value: object) -> bool:
    is_runnable = isinstance(value, Runnable) and not isinstance(value, BaseTool)
    return is_runnable or "Agent" in type(value).__name__


def _has_get_tools(value: object) -> bool:
    return not isinstance(value, type | ModuleType) and hasattr(type(value), "get_tools")


def _is_function_tool(value: Any) -> bool:
    """False for a class, and for a function that says that it returns tools."""
    returns = str(hints_of(value).get("return", "")) if inspect.isroutine(value) else "BaseTool"
    return not re.search(r"\b(Base|Structured)?Tool\b", returns)


def _wraps_a_tool(node: ast.stmt) -> bool:
    return isinstance(node, Function) and any(map(is_tool_decorator, node.decorator_list[1:]))


def _is_part_of(other: Statement, definition: Statement) -> bool:
    """Whether a statement is part of a definition's schema: a model, an alias or its function."""
    if isinstance(other.node, Import):
        return False
    reads = definition.reads_now
    if not isinstance(definition.node, Function):
        reads |= definition.reads_later
    return isinstance(other.node, ast.ClassDef) or bool(other.binds & reads)


def _runnable(value: Any) -> BaseTool | None:
    """A plain function is wrapped as an agent wraps it. A model class has nothing to run."""
    if isinstance(value, BaseTool):
        return value
    if isinstance(value, type):
        return None
    if inspect.iscoroutinefunction(value):
        return StructuredTool.from_function(coroutine=value, description="")
    return StructuredTool.from_function(value, description="")
