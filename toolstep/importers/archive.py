"""Reading an exported run from a file that anyone may have written."""

import json
import zlib
from base64 import b64decode
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from toolstep.core.json import as_object, as_text, dumps, not_json, too_deep
from toolstep.core.limits import JSON_DEPTH, Limit
from toolstep.core.run import Run
from toolstep.core.steps import Exchange, Failure, Settings, Step, new_id
from toolstep.core.text import Text, ToolstepError
from toolstep.export.archive import PACKED
from toolstep.importers.validate import ID, check_run, invalid_run
from toolstep.store.codec import encode, step_from
from toolstep.store.upgrade import VERSION

_ALL_SETTINGS = Limit(Text("The sum of its settings", "全部设置的总大小"), 500 * 2**20, "500 MB")
_ALL_PACKED = Limit(Text("The sum of its responses", "全部响应的总大小"), 200 * 2**20, "200 MB")
_WRAPPING = 5
"""The levels that an archive can add around JSON that was within the limit on nesting."""


def from_json(text: str) -> Run:
    """Read an exported run. Raises unless every page can draw it and go on with it."""
    archive = as_object(_parse(text[text.find("{") : text.rfind("}") + 1]))  # It may be fenced.
    version, steps = archive.get("version", 0), archive.get("steps")
    if isinstance(version, int) and version > VERSION:
        raise ToolstepError(
            f"This run was exported by a newer toolstep (format {version}). Upgrade to import it.",
            f"这条运行记录由更新版本的 toolstep 导出（格式 {version}），请升级后再导入。",
        )
    if version not in range(1, VERSION + 1) or not isinstance(steps, list):
        raise invalid_run(
            Text("It lacks a valid version or steps.", "缺少有效的 version 或 steps。")
        )
    run_id = as_text(archive.get("id"))
    run = Run(
        id=run_id if ID.fullmatch(run_id) else new_id(),
        title=as_text(archive.get("title")),
        origin="import",
        cursor=as_text(archive.get("cursor")),
    )
    for number, step in enumerate(_steps(steps, run.steps, version), 1):
        if step.id in run.steps:
            raise invalid_run(Text("Its id is used twice.", "id 重复。"), number)
        # Since a parent must come first, there can be no cycle.
        if step.parent and step.parent not in run.steps:
            raise invalid_run(
                Text("Its parent is no earlier step.", "parent 不是此前的步骤。"), number
            )
        run.add(step)
    check_run(run)
    return run


def _parse(text: str) -> Any:
    try:
        value = json.loads(text, parse_constant=_refuse)
        if _depth(value) > JSON_DEPTH + _WRAPPING:
            raise too_deep()
        dumps(value)  # Refuses half of a character, which could not be saved.
    except RecursionError as error:
        raise too_deep() from error
    except ValueError as error:
        raise not_json(error) from error
    return value


def _refuse(constant: str) -> None:
    raise ValueError(constant)


def _depth(value: object) -> int:
    depth, level = 0, [value]
    while nests := [each for each in level if isinstance(each, dict | list)]:
        depth += 1
        level = [v for nest in nests for v in (nest.values() if isinstance(nest, dict) else nest)]
    return depth


def _steps(values: list[Any], earlier: Mapping[str, Step], version: int) -> Iterator[Step]:
    """Read each step. Deltas and compression can expand hugely, so total sizes are limited."""
    settings = responses = 0
    for number, value in enumerate(values, 1):
        try:
            step = step_from(value, earlier, version)
            if isinstance(step, Settings):
                _ALL_SETTINGS.check_size(settings := settings + len(encode(step)))
            elif isinstance(step, Exchange | Failure) and step.capture:
                response, responses = _unpacked(step.capture.response, responses)
                step = replace(step, capture=replace(step.capture, response=response))
        except ToolstepError as error:
            raise invalid_run(error.text, number) from error
        yield step


def _unpacked(response: str, total: int) -> tuple[str, int]:
    """Decompress a response. Return it, and `total` plus its size in bytes."""
    if not response.startswith(PACKED):
        return response, total
    try:
        inflater = zlib.decompressobj()
        data = inflater.decompress(b64decode(response[len(PACKED) :]), _ALL_PACKED.size - total + 1)
        _ALL_PACKED.check_size(total + len(data))
        if not inflater.eof:
            raise zlib.error
        return data.decode(), total + len(data)
    except (ValueError, zlib.error) as error:
        raise ToolstepError("Its packed response is damaged.", "压缩的响应已损坏。") from error
