"""A whole run as versioned JSON, and reading it back from a file that anyone may have written."""

import re
from typing import Any

from toolstep.core.run import Run
from toolstep.core.steps import Step, new_id
from toolstep.core.text import Text, ToolstepError
from toolstep.core.wire import as_object, as_text, dumps, loads
from toolstep.export.masking import masked_run
from toolstep.export.soundness import ID, check_run, unsound
from toolstep.store.codec import decode, encode

FORMAT = "toolstep-run"
VERSION = 1

# Inside a JSON string these quotes would be escaped, so a run that a request quotes is no match.
_MARK = re.compile(rf'"format"\s*:\s*"{FORMAT}"')


def to_json(run: Run) -> str:
    """Every branch, a step to a line."""
    run = masked_run(run)
    head = {"format": FORMAT, "version": VERSION, "id": run.id, "title": run.title}
    opening = dumps(head | {"cursor": run.cursor}).removesuffix("}")
    steps = ",\n".join(map(encode, run.steps.values()))
    return f'{opening},"steps":[\n{steps}\n]}}\n'


def is_archive(text: str) -> bool:
    """Also true of one that was cut short, which must not be read as a pasted log."""
    return bool(_MARK.search(text))


def from_json(text: str) -> Run:
    """Raises unless every page can draw the run and go on with it."""
    archive = as_object(loads(text[text.find("{") : text.rfind("}") + 1]))  # It may be fenced.
    version, steps = archive.get("version"), archive.get("steps")
    if isinstance(version, int) and version > VERSION:
        raise ToolstepError(
            f"This run was exported by a newer toolstep (format {version}). Upgrade to import it.",
            f"这条运行记录由更新版本的 toolstep 导出（格式 {version}），请升级后再导入。",
        )
    if version != VERSION or not isinstance(steps, list):
        raise unsound(Text("It lacks a valid version or steps.", "缺少有效的 version 或 steps。"))
    run_id = as_text(archive.get("id"))
    run = Run(
        id=run_id if ID.fullmatch(run_id) else new_id(),
        title=as_text(archive.get("title")),
        origin="import",
        cursor=as_text(archive.get("cursor")),
    )
    for number, value in enumerate(steps, 1):
        step = _step(number, value)
        if step.id in run.steps:
            raise unsound(Text("Its id is used twice.", "id 重复。"), number)
        # Since a parent must come first, there can be no cycle.
        if step.parent and step.parent not in run.steps:
            raise unsound(Text("Its parent is no earlier step.", "parent 不是此前的步骤。"), number)
        run.add(step)
    check_run(run)
    return masked_run(run)


def _step(number: int, value: Any) -> Step:
    try:
        return decode(dumps(value))
    except ToolstepError as error:
        raise unsound(error.text, number) from error
