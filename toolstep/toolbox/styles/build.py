"""Running each style's code, to get the schema that LangChain really makes of it."""

from dataclasses import replace
from types import ModuleType

from toolstep.core.json import Json
from toolstep.toolbox.loader import tidy
from toolstep.toolbox.python.failures import failure_text
from toolstep.toolbox.python.finder import schema_of
from toolstep.toolbox.python.script import Script
from toolstep.toolbox.statements import join, split
from toolstep.toolbox.styles.compare import Style, StyledTool, losses
from toolstep.toolbox.styles.restyle import subject_of
from toolstep.toolbox.tool import parameters_of


def five_styles(code: str, module: ModuleType, variable: str, own: Json | None) -> list[StyledTool]:
    """Nothing for a tool that no one function defines.

    `module` is where `code` has run, and `own` is the tool's schema as it is written.
    """
    script = Script(tidy(code), "<code>")
    subject = subject_of(script, variable)
    if subject is None:
        return []
    name = subject.function.name
    # The rest of the user's code has had its effects, and must not have them again.
    done = {s.text for s in script.whole if name not in s.binds and "__future__" not in s.text}

    def column(style: Style, code: str) -> StyledTool:
        namespace = dict(vars(module))
        try:
            new = join([s for s in split(code, f"<{style}>") if s.text not in done])
            exec(compile(new, f"<{style}>", "exec", dont_inherit=True), namespace)
            return StyledTool(style, code, schema_of(namespace[name]))
        except Exception as error:
            return StyledTool(style, code, None, failure_text(error))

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
        replace(c, losses=tuple(losses(c, own, schemas, subject.injected))) if c.schema else c
        for c in columns
    ]
