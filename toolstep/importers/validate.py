"""Checking an imported run, beyond the types of its fields."""

import re
from collections import defaultdict

from toolstep.core.config import check_address
from toolstep.core.json import Json
from toolstep.core.limits import REQUEST, Limit
from toolstep.core.run import Run
from toolstep.core.setup import Setup
from toolstep.core.steps import Capture, Exchange, Settings, Step, capture_of
from toolstep.core.text import Text, ToolstepError

ID = re.compile(r"[0-9a-f]{6,64}")

_ALL_REQUESTS = Limit(Text("The sum of its requests", "全部请求的总大小"), 4 * 2**30, "4 GB")


def invalid_run(why: Text, step: int = 0) -> ToolstepError:
    where = Text(f" Step {step}:", f"第 {step} 步：") if step else Text("", "")
    return ToolstepError(
        f"This is not a sound toolstep run, so nothing was imported.{where.en} {why.en}",
        f"这不是有效的 toolstep 运行记录，未导入任何内容。{where.zh}{why.zh}",
    )


def check_run(run: Run) -> None:
    if run.cursor not in run.steps and (run.steps or run.cursor):
        raise invalid_run(Text("Its cursor names no step.", "cursor 没有指向任何步骤。"))
    lengths = {"": (0, 0)}
    for number, step in enumerate(run.steps.values(), 1):
        try:
            _check_step(step)
            if capture := capture_of(step):
                lengths[step.id] = _body_lengths(capture, lengths)
        except ToolstepError as error:
            raise invalid_run(error.text, number) from error
    # A few bytes of delta can stand for a huge request, so sizes are known before any is built.
    _ALL_REQUESTS.check_size(sum(map(max, lengths.values())))
    _verify_requests(run)


def _check_step(step: Step) -> None:
    _require(ID.fullmatch(step.id), "id")
    if isinstance(step, Settings):
        _check_setup(step.setup)
    elif not step.parent:
        raise ToolstepError("A run must begin with settings.", "运行记录必须以 settings 开头。")
    elif isinstance(step, Exchange) and step.langchain:
        _require(_is_ai_message(step.langchain), "langchain")


def _check_setup(setup: Setup) -> None:
    # A history in `extra` would be sent in place of the one that the page shows.
    _require(setup.wire.keys.history not in setup.extra, "extra")
    if setup.base_url:
        check_address(setup.base_url)


def _is_ai_message(dump: Json) -> bool:
    from langchain_core.messages import messages_from_dict  # Slow, and seldom needed.

    try:
        return dump["type"] == "ai" and bool(messages_from_dict([dump])[0].pretty_repr())
    except (LookupError, TypeError, ValueError, AttributeError):
        return False


def _body_lengths(capture: Capture, lengths: dict[str, tuple[int, int]]) -> tuple[int, int]:
    """The lengths of `capture.bodies`, given those of the earlier steps."""
    _require(capture.base in lengths, "base")
    base_request, base_original = lengths[capture.base]
    request = capture.request.length(base_request)
    original = capture.original.length(request + base_original) if capture.original else request
    REQUEST.check_size(max(request, original))
    return request, original


def _verify_requests(run: Run) -> None:
    """Build each request once, from its base's text, and compare its checksum."""
    built_on: dict[str, list[tuple[str, Capture]]] = defaultdict(list)
    for step in run.steps.values():
        if capture := capture_of(step):
            built_on[capture.base].append((step.id, capture))
    waiting = [(("", ""), *first) for first in built_on[""]]
    while waiting:
        base, step_id, capture = waiting.pop()
        bodies = capture.bodies(*base)
        capture.verify(*bodies)
        waiting += [(bodies, *later) for later in built_on[step_id]]


def _require(holds: object, field: str) -> None:
    if not holds:
        raise ToolstepError(
            f"Its {field} has a value that toolstep cannot use.", f"{field} 的值无法使用。"
        )
