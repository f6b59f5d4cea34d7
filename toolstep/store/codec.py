"""Steps as JSON: the one form that the database and the export share."""

import json
from functools import cache
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError
from pydantic_core import PydanticSerializationError

from toolstep.core.keys import hide_keys
from toolstep.core.steps import Step
from toolstep.core.text import ToolstepError


@cache
def _adapter() -> TypeAdapter[Step]:
    return TypeAdapter(Annotated[Step, Field(discriminator="kind")])


def encode(step: Step) -> str:
    try:
        return _adapter().dump_json(step).decode()
    except PydanticSerializationError as error:
        raise ToolstepError(
            f"A step holds a value that cannot be saved ({error}).",
            f"有一步含有无法保存的内容（{error}）。",
        ) from error


def decode(text: str) -> Step:
    # Not pydantic's parser: it stops at our limit on nesting, and a step wraps what was within it.
    try:
        return step_from(json.loads(text))
    except ValueError as error:
        raise _damaged(str(error)) from error


def step_from(value: object) -> Step:
    try:
        return _adapter().validate_python(value)
    except ValidationError as error:
        first = error.errors()[0]
        raise _damaged(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from error


def without_keys(step: Step) -> Step:
    """The step with any key masked that a user typed, a tool returned or a provider echoed."""
    text = encode(step)
    return step if (masked := hide_keys(text)) == text else decode(masked)


def _damaged(fault: str) -> ToolstepError:
    return ToolstepError(
        f"A step of this run is damaged ({fault}).", f"这条运行记录中有一步已损坏（{fault}）。"
    )
