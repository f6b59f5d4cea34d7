"""Steps as JSON: the one form that the database and the export share."""

from functools import cache
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from toolstep.core.keys import hide_keys
from toolstep.core.steps import Step
from toolstep.core.text import ToolstepError


@cache
def _adapter() -> TypeAdapter[Step]:
    return TypeAdapter(Annotated[Step, Field(discriminator="kind")])


def encode(step: Step) -> str:
    return _adapter().dump_json(step).decode()


def decode(text: str) -> Step:
    try:
        return _adapter().validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        fault = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        raise ToolstepError(
            f"A step of this run is damaged ({fault}).", f"这条运行记录中有一步已损坏（{fault}）。"
        ) from error


def without_keys(step: Step) -> Step:
    """The step with any key masked that a user typed, a tool returned or a provider echoed."""
    text = encode(step)
    return step if (masked := hide_keys(text)) == text else decode(masked)
