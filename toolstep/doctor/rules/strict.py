"""Rules on strict tools, whose schemas may use only part of JSON Schema."""

from collections.abc import Iterator

from toolstep.core.text import Text
from toolstep.core.wire import Json, as_list, as_object
from toolstep.doctor.edits import Path, drop, put
from toolstep.doctor.rule import Case, Fault, Fix, fix, rule
from toolstep.doctor.rules.parameters import facts_at, nodes, parameters_of

_SCALARS = ("string", "number", "integer", "boolean", "null")
_TYPES = ("object", "string", "number", "integer", "boolean", "array", "null")
_FORMATS = ("email", "hostname", "ipv4", "ipv6", "uuid")
_INVALID = "Invalid tool parameters schema : "

Breach = tuple[Path, str, Fix | None]


def _strict_tools(case: Case) -> list[int]:
    return [n for n, function in enumerate(case.functions) if function.get("strict")]


def _relaxed(case: Case) -> Fix:
    edits = (drop(("tools", n, "function", "strict")) for n in _strict_tools(case))
    return fix("Dropped strict from every tool.", "去掉了所有工具的 strict。", *edits)


def _closed(path: Path) -> Fix:
    edit = put((*path, "additionalProperties"), False)
    return fix("Set additionalProperties to false.", "把 additionalProperties 设为 false。", edit)


def _all_required(path: Path, node: Json) -> Fix:
    edit = put((*path, "required"), list(as_object(node.get("properties"))))
    return fix("Made every property required.", "把所有属性都设为了必填。", edit)


def _unknown(value: object, variants: tuple[str, ...]) -> str:
    return f"unknown variant `{value}`, expected one of " + ", ".join(f"`{v}`" for v in variants)


def _breaches(node: object, path: Path) -> Iterator[Breach]:
    """What DeepSeek's strict mode refuses in a schema."""
    node = as_object(node)
    kind = node.get("type")
    if kind is None and "anyOf" in node:
        for n, branch in enumerate(as_list(node["anyOf"])):
            yield from _breaches(branch, (*path, "anyOf", n))
    elif kind is None:
        if "$ref" not in node:
            yield path, _INVALID + "one of `type`, `anyOf`, `$ref` field is required", None
    elif isinstance(kind, list):
        for odd in [each for each in kind if each not in _SCALARS][:1]:
            yield (*path, "type"), f"{_INVALID}field `type`: {_unknown(odd, _SCALARS)}", None
    elif kind not in _TYPES:
        yield (*path, "type"), _INVALID + _unknown(kind, _TYPES), None
    elif kind == "object":
        yield from _object_breaches(node, path)
    elif kind == "array" and "items" not in node:
        yield path, _INVALID + "missing field `items`", None
    elif kind == "array":
        yield from _breaches(node["items"], (*path, "items"))
    elif kind == "string" and node.get("format") not in (None, *_FORMATS):
        dropped = fix("Dropped the format.", "删除了 format。", drop((*path, "format")))
        yield (*path, "format"), _INVALID + _unknown(node["format"], _FORMATS), dropped


def _object_breaches(node: Json, path: Path) -> Iterator[Breach]:
    properties, required = as_object(node.get("properties")), node.get("required")
    for name, schema in properties.items():
        yield from _breaches(schema, (*path, "properties", name))
    if not isinstance(node.get("properties"), dict | None):
        yield (*path, "properties"), _INVALID + "invalid type, expected a map", None
    elif not properties and path != parameters_of(int(path[1])):
        yield path, "An object with no properties is not allowed.", None
    if required is not None:
        names = dict.fromkeys(map(str, as_list(required)))
        problems = [
            f"Required property '{n}' not found in object" for n in names if n not in properties
        ]
        if len(names) < len(properties) or not isinstance(required, list):
            problems.append("Required properties must match all properties in the object")
        if problems:
            yield (*path, "required"), problems[0], _all_required(path, node)
    extra, place = node.get("additionalProperties"), (*path, "additionalProperties")
    if extra is True:
        yield place, "additionalProperties should not be true", _closed(path)
    elif isinstance(extra, dict):
        yield place, _INVALID + "invalid type: map, expected a boolean", _closed(path)


@rule(
    Text("Strict mode does not allow this in a schema.", "strict 模式不允许 schema 这样写。"),
    Text(
        "Give every value a type, require every property and close every object, or drop strict.",
        "请给每个值指定 type、把所有属性设为必填并禁止额外属性，或者去掉 strict。",
    ),
)
def strict_schema(case: Case) -> Iterator[Fault]:
    relaxed = None
    for index in _strict_tools(case) if case.on_beta else ():
        if (schema := case.functions[index].get("parameters")) is None:
            continue
        breaches = list(_breaches(schema, parameters_of(index)))
        if not breaches and as_object(schema).get("type") != "object":
            top = "The top level of the function parameters schema must be an object."
            breaches = [(parameters_of(index), top, None)]
        for path, problem, mend in breaches:
            if mend is None and relaxed is None:  # One such fix serves all the faults.
                mend = relaxed = _relaxed(case)
            yield Fault(path, mend, {"problem": problem}, tolerated=not case.offers_tools)


@rule(
    Text("Some tools are strict and others are not.", "部分工具启用了 strict，其余没有。"),
    Text("Set strict on all the tools or on none.", "请给所有工具都设置 strict，或都不设置。"),
)
def strict_mixed(case: Case) -> Iterator[Fault]:
    flags = [bool(function.get("strict")) for function in case.functions]
    if case.on_beta and any(flags) and not all(flags):
        path = ("tools", flags.index(not flags[0]), "function")
        yield Fault(path, _relaxed(case), tolerated=not case.offers_tools, noticed_at=0)


@rule(
    Text(
        "Strict tools cannot be used with a response_format.",
        "strict 工具不能与 response_format 同时使用。",
    ),
    Text("Send one or the other.", "两者请只保留一个。"),
)
def strict_with_format(case: Case) -> Iterator[Fault]:
    formatted = case.request.get("response_format") is not None
    if case.on_beta and formatted and _strict_tools(case) and case.offers_tools:
        yield Fault(("response_format",), _relaxed(case))


@rule(
    Text("strict has no effect at this address.", "在这个地址上 strict 不生效。"),
    Text(
        "DeepSeek checks strict tools only at https://api.deepseek.com/beta.",
        "DeepSeek 只在 https://api.deepseek.com/beta 上校验 strict 工具。",
    ),
)
def strict_ignored(case: Case) -> Iterator[Fault]:
    for index in () if case.on_beta else _strict_tools(case)[:1]:
        yield Fault(("tools", index, "function", "strict"))


@rule(
    Text(
        "An object in a strict tool allows other properties.", "strict 工具中的对象允许额外属性。"
    ),
    Text(
        "Set additionalProperties to false on every object. A free dict cannot be strict.",
        "请给每个对象设置 additionalProperties: false。任意键的 dict 不能用于 strict。",
    ),
)
def strict_open_object(case: Case) -> Iterator[Fault]:
    for path, node in nodes(case, strict_only=True):
        if node.get("type") == "object" and node.get("additionalProperties") is not False:
            yield Fault(path, _closed(path), facts_at(case, path))


@rule(
    Text("A strict tool has a property that is not required.", "strict 工具中有非必填的属性。"),
    Text(
        "List every property in required, and let the optional ones be null.",
        "请把所有属性都列入 required，可选的属性改为允许 null。",
    ),
)
def strict_optional(case: Case) -> Iterator[Fault]:
    for path, node in nodes(case, strict_only=True):
        required = set(map(str, as_list(node.get("required"))))
        if missing := [name for name in as_object(node.get("properties")) if name not in required]:
            facts = facts_at(case, path) | {"missing": missing[0]}
            yield Fault((*path, "required"), _all_required(path, node), facts)
