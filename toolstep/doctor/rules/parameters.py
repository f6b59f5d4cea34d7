"""Rules on the JSON Schema of a tool's parameters."""

from collections.abc import Iterator

from toolstep.core.json import Json, as_list, as_object, as_text, parsed
from toolstep.core.patch import Path, drop, put, value_at
from toolstep.core.text import Text
from toolstep.doctor.rule import CheckedRequest, Fix, Violation, aside, becomes, fix, rule
from toolstep.doctor.schemas import flaws, subschemas

_JSON_TYPES = {
    "str": "string",
    "int": "integer",
    "float": "number",
    "bool": "boolean",
    "list": "array",
    "dict": "object",
}
_JSON_TYPES |= {name: name for name in (*_JSON_TYPES.values(), "null")}


def nodes(request: CheckedRequest, *, strict_only: bool = False) -> Iterator[tuple[Path, Json]]:
    """Every schema in every tool, however deep."""
    for tool in request.tools:
        if tool.strict or not strict_only:
            yield from subschemas(tool.parameters, request.parameters_path(tool))


def facts_at(request: CheckedRequest, path: Path) -> Json:
    """The ways in which providers name a place in a schema."""
    tool = request.view.tools[int(path[1])]
    inner = tuple(map(str, path[len(tool.path) + 1 :]))
    return {"name": tool.name, "context": inner, "dotted": ".".join(inner) or "root"}


@rule(
    Text(
        "The tool's parameters are not a valid JSON Schema of type object.",
        "工具的 parameters 不是 type 为 object 的合法 JSON Schema。",
    ),
    Text(
        "Hand-written schemas often have Python's type names, or required as a flag. "
        'For a tool without parameters, send {"type": "object", "properties": {}}.',
        "手写的 schema 常误用 Python 的类型名，或把 required 写成布尔值。"
        '没有参数的工具请发送 {"type": "object", "properties": {}}。',
    ),
)
def schema_invalid(request: CheckedRequest) -> Iterator[Violation]:
    checked_as_strict = request.checks_strict and "strict-schema" in request.profile.rules
    for tool in request.tools:
        if tool.parameters is None or (checked_as_strict and tool.strict):
            continue
        for flaw in flaws(tool.parameters):
            path = request.parameters_path(tool) + flaw.path
            mend = _mended(path, flaw.path, value_at(request.body, path))
            facts, unread = {"name": tool.name, "problem": flaw.problem}, not request.offers_tools
            yield Violation(path, mend, facts, aside(flaw.problem), tolerated=unread)


def _mended(path: Path, inner: Path, value: object) -> Fix:
    """Correct a keyword where its meaning is plain, or else drop it. `inner` ends `path`."""
    types = [_JSON_TYPES.get(as_text(each).lower()) for each in as_list(value) or [value]]
    match inner:
        case () if isinstance(value, str) and isinstance(decoded := parsed(value), dict):
            return becomes(path, decoded)
        case () if isinstance(value, dict) and value.get("type") in (None, ["object"]):
            edit = put((*path, "type"), "object")
            return fix("Set type to object.", "把 type 设为 object。", edit)
        case () if isinstance(value, dict):
            wrapped = {"type": "object", "properties": {"value": value}, "required": ["value"]}
            return fix(
                "Wrapped the schema in an object, under an invented parameter named value.",
                "把 schema 包进了一个对象，并虚构了参数名 value。",
                put(path, wrapped),
            )
        case (*_, "properties", _) | (*_, "items"):
            return becomes(path, {"type": types[0]} if isinstance(value, str) and types[0] else {})
        case (*_, "type") if all(types):
            return becomes(path, list(dict.fromkeys(types)) if types[1:] else types[0])
        case (*_, "required") if isinstance(value, str):
            return becomes(path, [value])
        case (*_, "required") if names := as_list(value):
            return becomes(path, list(dict.fromkeys(n for n in names if isinstance(n, str))))
    return fix("Dropped it from the schema.", "从 schema 中删除了该项。", drop(path))


@rule(
    Text(
        "An array has no items. Reports disagree on whether that is refused.",
        "数组缺少 items。是否会被拒绝，各方报告不一。",
    ),
    Text(
        "A Python tuple gives this. Use list[...] or separate parameters.",
        "Python 的 tuple 会生成这种 schema，请改用 list[...] 或拆成多个参数。",
    ),
)
def array_without_items(request: CheckedRequest) -> Iterator[Violation]:
    for path, node in nodes(request):
        if node.get("type") == "array" and "items" not in node:
            yield Violation(path, None, facts_at(request, path))


@rule(
    Text("A schema has both type and anyOf.", "同一层 schema 同时带有 type 和 anyOf。"),
    Text("Put type inside each branch of anyOf.", "请把 type 写到 anyOf 的各个分支里。"),
)
def type_beside_anyof(request: CheckedRequest) -> Iterator[Violation]:
    for path, node in nodes(request):
        if "type" in node and (branches := as_list(node.get("anyOf"))):
            edits = (
                put((*path, "anyOf", n, "type"), node["type"])
                for n, branch in enumerate(branches)
                if isinstance(branch, dict) and "type" not in branch
            )
            gone = drop((*path, "type"))
            mend = fix("Moved type into the branches.", "把 type 移入了各分支。", gone, *edits)
            yield Violation(path, mend, facts_at(request, path))


@rule(
    Text(
        "The top level of the parameters has oneOf, anyOf, allOf, enum or not.",
        "parameters 的顶层使用了 oneOf、anyOf、allOf、enum 或 not。",
    ),
    Text(
        "Put the union inside a property, or make one tool of each branch.",
        "请把联合类型放进某个属性，或把每个分支拆成单独的工具。",
    ),
)
def union_at_top(request: CheckedRequest) -> Iterator[Violation]:
    for tool in request.tools:
        schema = as_object(tool.parameters)
        for keyword in sorted(schema.keys() & {"oneOf", "anyOf", "allOf", "enum", "not"}):
            path = (*request.parameters_path(tool), keyword)
            dropped = fix(
                "Dropped it, so the model is no longer told of that constraint.",
                "删除了该项，模型将不再知道这条约束。",
                drop(path),
            )
            # Where the branches hold the only parameters, dropping them would empty the tool.
            mend = dropped if schema.get("properties") else None
            yield Violation(path, mend, facts_at(request, path))
