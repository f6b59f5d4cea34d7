"""Running each style's code, to get the schema that LangChain really makes of it."""

from dataclasses import replace

from toolstep.core.wire import Json
from toolstep.toolbox.columns import Column, Style, losses
from toolstep.toolbox.loader import load_python, tidy
from toolstep.toolbox.python.script import Script
from toolstep.toolbox.styles.restyle import subject_of
from toolstep.toolbox.tool import parameters_of


def five_styles(code: str, variable: str, own: Json | None) -> list[Column]:
    """Nothing for a tool that no one function defines. `own` is its schema as it is written."""
    subject = subject_of(Script(tidy(code), "<code>"), variable)
    if subject is None:
        return []

    def column(style: Style, code: str) -> Column:
        catalog = load_python(code, f"<{style}>", "pasted")
        for tool in catalog.tools.values():
            if tool.variable == subject.function.name:
                return Column(style, code, tool.spec.schema)
        errors = (p.text for p in catalog.problems if p.name == subject.function.name)
        return Column(style, code, None, next(errors, None))

    columns = [
        column("plain", subject.plain()),
        column("tool", subject.decorated()),
        column("docstring", subject.decorated("parse_docstring=True")),
    ]
    known = parameters_of(own or next((c.schema for c in columns if c.schema), {}))
    columns.append(column("pydantic", subject.with_model(known)))
    best = parameters_of(columns[-1].schema or {}) or known or {"type": "object", "properties": {}}
    columns.append(column("dict", subject.with_dict(best)))
    schemas = [c.schema for c in columns if c.schema]
    return [
        replace(c, losses=tuple(losses(c.style, c.schema, own, schemas))) if c.schema else c
        for c in columns
    ]
