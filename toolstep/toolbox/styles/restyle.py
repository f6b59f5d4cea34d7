"""Writing one function in each of LangChain's five ways to define a tool."""

import ast
import json
from collections.abc import Iterator
from dataclasses import dataclass

from toolstep.core.json import Json
from toolstep.core.syntax import parse_python
from toolstep.toolbox.python.docstrings import documented, summary
from toolstep.toolbox.python.script import Script
from toolstep.toolbox.statements import Function, Statement, arguments_of, is_tool_decorator, join
from toolstep.toolbox.tool import properties_of
from toolstep.toolbox.traps.signature import INJECTED

_IMPORTS = {
    "Any": "from typing import Any",
    "tool": "from langchain_core.tools import tool",
    "BaseModel": "from pydantic import BaseModel",
    "Field": "from pydantic import Field",
}


@dataclass(frozen=True, slots=True)
class Subject:
    """A function, what the user's code passed to LangChain with it, and all that it needs."""

    statement: Statement
    function: Function
    options: dict[str, ast.expr]
    context: list[Statement]

    @property
    def injected(self) -> set[str]:
        """The parameters that LangChain fills in, and that the model should not see."""
        parameters = (node for node in ast.walk(self.function.args) if isinstance(node, ast.arg))
        return {each.arg for each in parameters if INJECTED.search(_type(each.annotation))}

    def plain(self) -> str:
        return self._code("", "", keep_docstring=True)

    def decorated(self, *arguments: str) -> str:
        return self._code("", self._decorator(*arguments), keep_docstring=True)

    def with_model(self, known: Json) -> str:
        """`known` is the best schema that there is of its parameters, for their descriptions."""
        if own := self._own_schema(model=True):
            return self.decorated(f"args_schema={own}")
        name = self._unused(self.function.name.title().replace("_", "") + "Args")
        fields = "\n".join(self._fields(known)) or "    pass"
        decorator = self._decorator(f"args_schema={name}")
        return self._code(f"class {name}(BaseModel):\n{fields}", decorator, keep_docstring=False)

    def with_dict(self, parameters: Json) -> str:
        if own := self._own_schema(model=False):
            return self.decorated(f"args_schema={own}")
        name = self._unused(f"{self.function.name.upper()}_SCHEMA")
        decorator = self._decorator(f"args_schema={name}")
        return self._code(f"{name} = {_literal(parameters)}", decorator, keep_docstring=False)

    def _own_schema(self, *, model: bool) -> str:
        if (given := self.options.get("args_schema")) is None:
            return ""
        source = ast.unparse(given)
        binder = next((s for s in reversed(self.context) if source in s.binds), None)
        value = getattr(binder.node, "value", None) if binder else given
        is_dict = isinstance(value, ast.Dict) or "json_schema(" in (
            ast.unparse(value) if value else ""
        )
        return source if is_dict != model else ""

    def _unused(self, name: str) -> str:
        return self._unused(f"{name}2") if any(name in s.binds for s in self.context) else name

    def _decorator(self, *extra: str) -> str:
        own = {"args_schema", "parse_docstring", "func", "coroutine"}
        arguments = [_source(self.options["name"])] if "name" in self.options else []
        arguments += (
            f"{k}={_source(v)}" for k, v in self.options.items() if k not in {"name", *own}
        )
        arguments += extra
        if len(", ".join(arguments)) > 50:
            return "@tool(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")\n"
        return f"@tool({', '.join(arguments)})\n" if arguments else "@tool\n"

    def _fields(self, known: Json) -> Iterator[str]:
        arguments = self.function.args
        positional = arguments.posonlyargs + arguments.args
        defaults = [None] * (len(positional) - len(arguments.defaults)) + [*arguments.defaults]
        parameters = positional + arguments.kwonlyargs
        described = {k: v.get("description") for k, v in properties_of(known).items()}
        written = documented(ast.get_docstring(self.function) or "", [p.arg for p in parameters])
        for parameter, default in zip(parameters, defaults + arguments.kw_defaults, strict=True):
            if parameter.arg in self.injected:
                continue
            settings = [f"default={_source(default)}"] if default else []
            if description := written.get(parameter.arg) or described.get(parameter.arg):
                settings.append(f"description={_literal(description)}")
            line = f"    {parameter.arg}: {_type(parameter.annotation)}"
            if default and (len(settings) == 1 or _source(default).startswith("Field(")):
                yield f"{line} = {_source(default)}"
            elif settings:
                yield f"{line} = Field(\n" + "".join(f"        {s},\n" for s in settings) + "    )"
            else:
                yield line

    def _code(self, before: str, decorator: str, *, keep_docstring: bool) -> str:
        """The function under a new decorator, with only the imports and helpers that it needs."""
        kept = [d for d in self.function.decorator_list if not is_tool_decorator(d)]
        decorator += "".join(f"@{ast.unparse(other)}\n" for other in kept)
        block = f"{before}\n\n\n{decorator}{self._undecorated(keep_docstring)}"
        place = self.context.index(self.statement)
        earlier = self.context[:place]
        bound = {name for s in earlier for name in s.binds}
        imports = "\n".join(line for name, line in _IMPORTS.items() if name not in bound)
        imports = imports.replace("BaseModel\nfrom pydantic import", "BaseModel,")
        top = [s for s in earlier if isinstance(s.node, ast.Import | ast.ImportFrom)]
        rest = [s for s in earlier if s not in top]
        pieces = [f"{join(top)}\n{imports}", join(rest), block, join(self.context[place + 1 :])]
        script = Script("\n\n".join(pieces), "<style>")
        defined = [s for s in script.statements if self.function.name in s.binds]
        return join(script.needed_by(defined)) + "\n"

    def _undecorated(self, keep_docstring: bool) -> str:
        lines = self.statement.text.split("\n")
        function = parse_python(self.statement.text).body[0]
        assert isinstance(function, Function)
        docstring, first = ast.get_docstring(function), function.body[0]
        if docstring and not keep_docstring and first.lineno > function.lineno:
            text = summary(docstring).replace("\\", "\\\\").replace('"', '\\"')
            indent = lines[first.lineno - 1][: first.col_offset]
            if text and indent.isspace() and summary(docstring) != docstring:
                lines[first.lineno - 1 : first.end_lineno] = [
                    indent + line for line in f'"""{text}"""'.split("\n")
                ]
        return "\n".join(lines[function.lineno - 1 :])


def subject_of(script: Script, variable: str) -> Subject | None:
    """The function behind a variable: its own definition, or the one that a call wraps."""
    if (binder := script.binder(variable)) is None:
        return None
    statement: Statement | None = binder
    call = getattr(binder.node, "value", None)
    if isinstance(binder.node, Function):
        call = next(filter(is_tool_decorator, binder.node.decorator_list), None)
    elif isinstance(call, ast.Call):
        names = {value.id for value in arguments_of(call) if isinstance(value, ast.Name)}
        functions = (s for s in script.statements if isinstance(s.node, Function))
        statement = next((s for s in functions if s.binds & names), None)
    if statement is None or not isinstance(statement.node, Function):
        return None
    options: dict[str, ast.expr] = {}
    if isinstance(call, ast.Call):
        options = {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
        if call.args and (statement is binder or isinstance(call.args[0], ast.Constant)):
            options["name"] = call.args[0]
    context = [s for s in script.needed_by([binder]) if s is statement or s is not binder]
    if statement is not binder:  # Its argument model may be defined after it.
        context = [*(s for s in context if s is not statement), statement]
    return Subject(statement, statement.node, options, context)


def _type(annotation: ast.expr | None) -> str:
    """An annotation without the description that `Annotated[str, "…"]` gives it."""
    match annotation:
        case None:
            return "Any"
        case ast.Subscript(ast.Name("Annotated"), ast.Tuple([kind, ast.Constant(str())])):
            return _source(kind)
    return _source(annotation)


def _source(node: ast.expr) -> str:
    text = ast.unparse(node)
    return text if '"' in text or "\\" in text else text.replace("'", '"')


def _literal(value: object, indent: str = "") -> str:
    """A JSON value as Python."""
    if isinstance(value, dict) and value:
        inner = indent + "    "
        items = (f"{inner}{_literal(k)}: {_literal(v, inner)},\n" for k, v in value.items())
        return "{\n" + "".join(items) + indent + "}"
    if isinstance(value, list):
        return f"[{', '.join(_literal(item, indent) for item in value)}]"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
