"""Importing an exported run, a trace, or any request that the doctor can read. No code is run."""

from dataclasses import dataclass, replace

from toolstep.core.limits import INPUT
from toolstep.core.run import Run
from toolstep.core.steps import new_id
from toolstep.core.text import Text, ToolstepError
from toolstep.core.wire import wire_of
from toolstep.doctor.diagnosis import Diagnosis
from toolstep.doctor.paste import Paste, is_archive, read_paste
from toolstep.doctor.paste.literals import GAP
from toolstep.doctor.traces import Trace, read_trace
from toolstep.importers.archive import from_json
from toolstep.importers.request import from_paste
from toolstep.importers.trace import from_trace
from toolstep.store.runs import Store


@dataclass(frozen=True, slots=True)
class Imported:
    run: Run
    notes: tuple[Text, ...]
    """How the run differs from what was given."""
    trace: Trace | None = None


def import_text(store: Store, text: str, call: int | None = None) -> Imported:
    """Save `text` as a new run. Nothing that is already saved changes.

    `call` picks one of a trace's model calls, counting from 1.
    """
    INPUT.check(text)
    if trace := read_trace(text, call):
        run, notes = from_trace(trace, trace.call.paste)
    else:
        run, notes = (from_json(text), ()) if is_archive(text) else from_paste(_request_in(text))
    return _saved(store, run, notes, trace)


def import_diagnosed(store: Store, diagnosis: Diagnosis, *, repaired: bool) -> Imported:
    """Save the request that the doctor judged, or its repair, for the same provider and format."""
    request = diagnosis.repair.request if repaired and diagnosis.repair else diagnosis.request
    paste = replace(diagnosis.paste, request=request, api=diagnosis.profile.api)
    if diagnosis.trace and not repaired:
        return _saved(store, *from_trace(diagnosis.trace, paste, diagnosis.profile.name))
    return _saved(store, *from_paste(paste, diagnosis.profile.name))


def _saved(store: Store, run: Run, notes: tuple[Text, ...], trace: Trace | None = None) -> Imported:
    if store.is_taken(run.id):
        run.id = new_id()
    return Imported(store.create(run), notes, trace)


def _request_in(text: str) -> Paste:
    paste = read_paste(text)
    request = paste.request or {}
    if paste.partial and request.get(wire_of(request).keys.history) in ([], GAP, [GAP]):
        raise ToolstepError(
            "This holds no messages to import. A script, such as toolstep's Python export, builds "
            "them only when it runs. Import the JSON export, or a request that was sent.",
            "这里没有可导入的消息。脚本（例如 toolstep 导出的 Python）要到运行时才会生成消息。"
            "请导入 JSON 格式的导出文件，或实际发出的请求。",
        )
    return paste
