"""Small views of a JSON Schema: its parts, a value that fits it, and its strict form."""

from collections.abc import Iterator

from toolstep.core.json import Json, as_list, as_object
from toolstep.toolbox.tool import pointer_to, properties_of

_FORMATS = {
    "date": "2027-01-02",
    "date-time": "2027-01-02T09:00:00Z",
    "time": "09:00:00",
    "duration": "PT1H",
    "email": "someone@example.com",
    "uri": "https://example.com/",
    "uuid": "3f2b8c1e-5d4a-4e6f-9a7b-0c1d2e3f4a5b",
}


def parts(parameters: Json) -> Iterator[tuple[str, str, Json]]:
    """Every schema inside the parameters, with the parameter that it is in and its pointer."""
    for name, schema in properties_of(parameters).items():
        for pointer, part in _inside(schema, pointer_to(name)):
            yield name, pointer, part


def _inside(schema: Json, pointer: str) -> Iterator[tuple[str, Json]]:
    yield pointer, schema
    for name, child in properties_of(schema).items():
        yield from _inside(child, f"{pointer}/properties/{name}")
    for keyword in ("items", "additionalProperties"):
        if isinstance(schema.get(keyword), dict):
            yield from _inside(schema[keyword], f"{pointer}/{keyword}")
    for keyword in ("anyOf", "oneOf", "allOf", "prefixItems"):
        for index, child in enumerate(as_list(schema.get(keyword))):
            yield from _inside(as_object(child), f"{pointer}/{keyword}/{index}")


def choices(schema: Json) -> list[Json]:
    """A union as its members, each with one type. Anything else is its own only member."""
    if members := as_list(schema.get("anyOf") or schema.get("oneOf")):
        return [choice for member in members for choice in choices(as_object(member))]
    return [schema | {"type": kind} for kind in as_list(schema.get("type"))] or [schema]


def takes_null(schema: Json) -> bool:
    return any(choice.get("type") == "null" for choice in choices(schema))


def without_null(schema: Json) -> list[Json]:
    return [choice for choice in choices(schema) if choice.get("type") != "null"]


def sample(schema: Json) -> object:
    """A value that should fit, and that differs from the default where it can."""
    default = schema.get("default")
    schema = next(iter(without_null(schema)), schema)
    if offered := as_list(schema.get("enum") or schema.get("examples")):
        return next((value for value in offered if value != default), default)
    if "const" in schema:
        return schema["const"]
    match schema.get("type"):
        case "object":
            return {name: sample(child) for name, child in properties_of(schema).items()}
        case "array":
            items = as_list(schema.get("prefixItems")) or [schema.get("items")]
            return [sample(as_object(item)) for item in items]
        case "integer" | "number":
            least = schema.get("minimum", 1)
            return least + 1 if isinstance(least, int | float) and least == default else least
        case "boolean":
            return not default
        case _:
            return _FORMATS.get(str(schema.get("format")), "sample")


def strict_schema(schema: Json) -> Json:
    """What `bind_tools(strict=True)` sends."""
    from langchain_core.utils.function_calling import convert_to_openai_tool

    function = as_object(schema.get("function"))
    parameters = as_object(function.get("parameters")) or {"type": "object", "properties": {}}
    function = function | {"parameters": parameters, "strict": True}
    try:
        return convert_to_openai_tool(function, strict=True)
    except (AttributeError, TypeError):  # It is no JSON Schema, which the provider's rules report.
        return schema | {"function": function}
