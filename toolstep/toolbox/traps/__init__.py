"""Finding traps: faults in a tool's Python definition that its schema alone does not show."""

import inspect
import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Any, get_args

from langchain_core.tools import BaseTool
from typing_extensions import is_typeddict

from toolstep.core.findings import Finding
from toolstep.core.json import Json, as_list, dumps
from toolstep.core.text import Text
from toolstep.toolbox.python.bodies import Body, aliases_of, bodies_of, hints_of
from toolstep.toolbox.python.docstrings import documented, why_lost
from toolstep.toolbox.python.script import Script
from toolstep.toolbox.schemas import parts
from toolstep.toolbox.tool import parameters_of, pointer_to, properties_of
from toolstep.toolbox.traps.dry_call import dry_call_traps
from toolstep.toolbox.traps.results import result_traps
from toolstep.toolbox.traps.signature import signature_traps


def find_traps(value: Any, tool: BaseTool | None, schema: Json, script: Script) -> list[Finding]:
    """`value` is what the code defined, and `tool` is how it is called, if it can be."""
    parameters = parameters_of(schema)
    findings = [*_recursion(tool or value, parameters), *_old_agent_call(script)]
    if is_typeddict(value):
        findings += _optional_keys(value, parameters)
    if tool and (body := next(iter(bodies_of(tool).values()), None)):
        aliases = aliases_of(tool)
        offered = {aliases.get(name, name) for name in properties_of(parameters)}
        mismatches = list(signature_traps(tool, body, offered))
        findings += mismatches
        if not any(finding.severity == "error" for finding in mismatches):
            findings += dry_call_traps(tool, parameters)
        findings += [*_docstring(body, parameters), *result_traps(tool, body), *_retries(body)]
    return findings


def _docstring(body: Body, parameters: Json) -> Iterator[Finding]:
    docstring, properties = inspect.getdoc(body) or "", properties_of(parameters)
    if body.__doc__ is None:  # An inherited docstring is not the user's.
        return
    signature = inspect.signature(body).parameters
    lost: dict[Text, list[str]] = {}
    for name in documented(docstring, signature):
        if name in properties and not properties[name].get("description"):
            lost.setdefault(why_lost(docstring, name), []).append(name)
        elif name not in signature and name not in properties:
            message = Text(
                f"The docstring describes {name}, which is not a parameter.",
                f"docstring 描述了 {name}，但函数没有这个参数。",
            )
            advice = Text("Add the parameter, or remove the line.", "请补上该参数，或删掉这一行。")
            yield Finding("documented-only", "warning", "/function/description", message, advice)
    for advice, names in lost.items():
        message = Text(
            f"What the docstring says of {', '.join(names)} does not reach the parameter's schema.",
            f"docstring 中对 {'、'.join(names)} 的说明没有进入参数的 schema。",
        )
        yield Finding("description-lost", "warning", pointer_to(names[0]), message, advice)


def _retries(body: Body) -> Iterator[Finding]:
    policy = getattr(body, "retry", None)
    if getattr(policy, "reraise", True) is False and not getattr(policy, "retry_error_callback", 0):
        message = Text(
            "After its last attempt Tenacity raises RetryError, so the model never sees why.",
            "最后一次重试失败后，Tenacity 抛出的是 RetryError，模型看不到真正的原因。",
        )
        advice = Text("Pass reraise=True to @retry.", "请给 @retry 传入 reraise=True。")
        yield Finding("retry-hides-error", "warning", "", message, advice)


def _recursion(value: Any, parameters: Json) -> Iterator[Finding]:
    """Report a model that contains itself, where LangChain has left an empty schema."""
    empty = [
        (name, at) for name, at, part in parts(parameters) if not part.keys() - {"description"}
    ]
    model = value.tool_call_schema if isinstance(value, BaseTool) else value
    if not empty or (not hasattr(model, "model_json_schema") and not isinstance(model, dict)):
        return
    own = model if isinstance(model, dict) else model.model_json_schema()
    refers_to = {
        name: re.findall(r'"\$ref":"#/\$defs/([^"]+)"', dumps(definition))
        for name, definition in own.get("$defs", {}).items()
    }
    try:
        TopologicalSorter(refers_to).prepare()
    except CycleError as cycle:
        cyclic = cycle.args[1][0]
        name, pointer = max(empty, key=lambda found: found[1].count("/"))
        message = Text(
            f"{cyclic} contains itself, and LangChain turns the inner one in {name} into "
            "{}, so the model is told nothing of its shape.",
            f"{cyclic} 是递归模型，LangChain 把 {name} 中的内层结构变成了 {{}}，"
            "模型无从得知它的格式。",
        )
        advice = Text(
            "Use a flat list whose items name their parent, or one model for each level.",
            "请改用带父节点 ID 的扁平列表，或为每一层单独定义模型。",
        )
        yield Finding("recursion-collapsed", "error", pointer, message, advice)


def _typed_dicts(hint: Any, found: list[Any]) -> list[Any]:
    inner = get_args(hint)
    if is_typeddict(hint) and hint not in found:
        found.append(hint)
        inner = tuple(hints_of(hint).values())
    for part in inner:
        _typed_dicts(part, found)
    return found


def _optional_keys(root: Any, parameters: Json) -> Iterator[Finding]:
    optional = {frozenset(d.__annotations__): d.__optional_keys__ for d in _typed_dicts(root, [])}
    objects = [("/function/parameters", parameters), *(part[1:] for part in parts(parameters))]
    for pointer, schema in objects:
        keys = optional.get(frozenset(properties_of(schema)), frozenset())
        for name in sorted(keys.intersection(as_list(schema.get("required")))):
            message = Text(
                f"{name} is optional in the TypedDict, but required in the schema.",
                f"{name} 在 TypedDict 中是可选的，在 schema 中却成了必填。",
            )
            advice = Text(
                "Use a Pydantic model with a default.", "请改用带默认值的 Pydantic 模型。"
            )
            at = f"{pointer}/properties/{name}"
            yield Finding("optional-key-required", "error", at, message, advice)


def _old_agent_call(script: Script) -> Iterator[Finding]:
    for call in script.calls:
        named = getattr(call.func, "id", "") == "create_agent"
        if named and any(keyword.arg == "prompt" for keyword in call.keywords):
            message = Text(
                f"create_agent(prompt=…) on line {call.lineno} raises in LangChain 1.",
                f"第 {call.lineno} 行的 create_agent(prompt=…) 在 LangChain 1 中会报错。",
            )
            advice = Text("Rename prompt to system_prompt.", "请把 prompt 改为 system_prompt。")
            yield Finding("create-agent-prompt", "warning", "", message, advice)
