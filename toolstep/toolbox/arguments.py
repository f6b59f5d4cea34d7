"""Reading a call's arguments strictly. Nothing is repaired, completed or dropped."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from toolstep.core.json import Json, as_object, loads
from toolstep.core.text import Text, ToolstepError, verbatim
from toolstep.toolbox.schemas import without_null
from toolstep.toolbox.tool import properties_of


class BadCall(ToolstepError):
    """The arguments do not fit the tool. Its text tells the model what to change."""


def parse_arguments(text: str, parameters: Json) -> Json:
    try:
        arguments = loads(text.strip() or "{}")
    except ToolstepError as error:
        raise BadCall(
            f"{error.text.en} Send the arguments as one complete JSON object.",
            f"{error.text.zh}请把参数写成一个完整的 JSON 对象。",
        ) from error
    if not isinstance(arguments, dict):
        kinds: dict[type, Text] = {str: Text("a string", "字符串"), list: Text("an array", "数组")}
        kind = kinds.get(type(arguments), verbatim(text.strip()[:40]))
        raise BadCall(
            f"The arguments must be a JSON object, not {kind.en}.",
            f"参数必须是 JSON 对象，收到的却是：{kind.zh}。",
        )
    if unknown := list(_unknown(arguments, parameters)):
        names, known = ", ".join(unknown[:10]), ", ".join(properties_of(parameters))
        raise BadCall(
            f"Unknown argument {names}. The tool takes: {known or 'no arguments'}.",
            f"未知的参数 {names}。这个工具的参数：{known or '无'}。",
        )
    return arguments


def _unknown(value: object, schema: Json, prefix: str = "") -> Iterator[str]:
    if "properties" not in schema and len(members := without_null(schema)) == 1:
        [schema] = members  # An optional value is checked like a required one.
    if isinstance(value, list):
        for item in value:
            yield from _unknown(item, as_object(schema.get("items")), prefix)
    elif isinstance(value, dict) and "properties" in schema:
        properties = properties_of(schema)
        is_open = schema.get("additionalProperties", False) is not False or any(
            keyword in schema for keyword in ("patternProperties", "anyOf", "oneOf", "allOf")
        )
        for name, item in value.items():
            if name in properties:
                yield from _unknown(item, properties[name], f"{prefix}{name}.")
            elif not is_open:
                yield repr(prefix + name)


def validate(arguments: Json, parameters: Json) -> None:
    """Check against a JSON Schema, for tools that have no Pydantic model to do it."""
    from jsonschema.validators import Draft202012Validator, validator_for
    from referencing import Registry

    # An empty registry keeps a remote $ref from being fetched.
    validator = validator_for(parameters, Draft202012Validator)(parameters, registry=Registry())
    if errors := list(validator.iter_errors(arguments)):
        raise invalid((error.absolute_path, error.message) for error in errors)


def invalid(faults: Iterable[tuple[Sequence[str | int], str]]) -> BadCall:
    """Word a validator's faults, each the path of a value and what is wrong with it."""
    listed = [
        f"{'.'.join(map(str, path))}: {what[:300]}" if path else what[:300]
        for path, what in islice(faults, 10)
    ]
    return BadCall(f"Invalid arguments. {'; '.join(listed)}.", f"参数无效。{'；'.join(listed)}。")
