"""Building blocks that describe a request's JSON shape, and report what does not fit it.

A `Shape` is a function from a value to its misfits. Those are worded as DeepSeek words them, which
is why a `struct` has the name of DeepSeek's own type.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from toolstep.core.json import dumps
from toolstep.core.patch import Path

Shape = Callable[[Any], Sequence["Misfit"]]
Fields = Mapping[str, Shape]

UNKNOWN_FIELD = "unknown field"


def anything(_value: object) -> Sequence["Misfit"]:
    return ()


@dataclass(frozen=True, slots=True)
class Misfit:
    problem: str
    path: Path = ()
    expected: Shape = anything
    """The shape that the value at `path` should have."""
    optional: bool = False
    """Whether the request is well-formed without the value."""

    def under(self, key: str | int, expected: Shape, *, optional: bool = False) -> "Misfit":
        """The same misfit, seen from the object or list that holds its value under `key`."""
        if self.path:
            return replace(self, path=(key, *self.path))
        return Misfit(self.problem, (key,), expected, optional)


def _wrong_type(value: object, expected: str) -> list[Misfit]:
    found = {
        str: "string {}",
        bool: "boolean `{}`",
        int: "integer `{}`",
        float: "floating point `{}`",
        list: "sequence",
        dict: "map",
    }.get(type(value), "null")
    return [Misfit(f"invalid type: {found.format(dumps(value))}, expected {expected}")]


def _scalar(expected: str, *types: type) -> Shape:
    return lambda value: () if type(value) in types else _wrong_type(value, expected)


def unsigned(bits: int) -> Shape:
    def shape(value: Any) -> Sequence[Misfit]:
        if type(value) is not int:
            return _wrong_type(value, f"u{bits}")
        fits = 0 <= value < 2**bits
        return () if fits else [Misfit(f"invalid value: integer `{value}`, expected u{bits}")]

    return shape


def one_of(*variants: str) -> Shape:
    listed = ("one of " if len(variants) > 1 else "") + ", ".join(f"`{v}`" for v in variants)

    def shape(value: Any) -> Sequence[Misfit]:
        if value in variants:
            return ()
        if isinstance(value, str):
            return [Misfit(f"unknown variant `{value}`, expected {listed}")]
        return _wrong_type(value, "variant identifier")

    return shape


def list_of(item: Shape) -> Shape:
    def shape(value: Any) -> Sequence[Misfit]:
        if not isinstance(value, list):
            return _wrong_type(value, "a sequence")
        return [misfit.under(n, item) for n, each in enumerate(value) for misfit in item(each)]

    return shape


def string_or(items: Shape, problem: str) -> Shape:
    def shape(value: Any) -> Sequence[Misfit]:
        if isinstance(value, str):
            return ()
        return items(value) if isinstance(value, list) else [Misfit(problem)]

    return shape


def struct(name: str, required: Fields, /, **optional: Shape) -> Shape:
    """An object. An optional field may be null, and a field that is not listed is ignored."""
    fields = {**optional, **required}

    def shape(value: Any) -> Sequence[Misfit]:
        if not isinstance(value, dict):
            return _wrong_type(value, f"struct {name}")
        misfits = []
        for key, each in value.items():
            if key in fields and (each is not None or key in required):
                for misfit in fields[key](each):
                    misfits.append(misfit.under(key, fields[key], optional=key not in required))
        for key in required:
            if key not in value:
                misfits.append(Misfit(f"missing field `{key}`", (key,), fields[key]))
        return misfits

    return shape


def tagged(name: str, tag: str, variants: Fields, *, closed: bool = True) -> Shape:
    """An object whose `tag` field selects its shape. Unless `closed`, other tags pass."""
    unknown = struct(name, {tag: one_of(*variants) if closed else STRING})

    def shape(value: Any) -> Sequence[Misfit]:
        if not isinstance(value, dict):
            return _wrong_type(value, f"internally tagged enum {name}")
        return variants.get(str(value.get(tag)), unknown)(value)

    return shape


def either(test: Callable[[Any], object], then: Shape, otherwise: Shape) -> Shape:
    return lambda value: (then if test(value) else otherwise)(value)


def refused(problem: str) -> Shape:
    return lambda _value: [Misfit(problem)]


def refusing(*keys: str) -> dict[str, Shape]:
    """Optional fields of a `struct` that must not be there."""
    return dict.fromkeys(keys, refused(UNKNOWN_FIELD))


def thinking(name: str) -> Shape:
    switch = one_of("adaptive", "enabled", "disabled")
    return struct(name, {"type": switch}, budget_tokens=unsigned(64))


STRING, BOOLEAN = _scalar("a string", str), _scalar("a boolean", bool)
NUMBER, OBJECT = _scalar("f32", int, float), _scalar("a map", dict)
NAMED, TEXT_PART = struct("", {"name": STRING}), struct("", {"text": STRING})
FUNCTION = struct("ChatCompletionFunction", {"name": STRING}, description=STRING, strict=BOOLEAN)
EFFORT = one_of("none", "minimal", "low", "medium", "high", "xhigh", "ultra", "max")
