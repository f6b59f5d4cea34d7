"""Reading the model calls out of a LangSmith, Langfuse or OpenTelemetry export."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from pydantic_core import PydanticSerializationError

from toolstep.core.json import Json, as_list, as_object, as_text, not_json, too_deep
from toolstep.core.text import Text, ToolstepError
from toolstep.core.wire.reader import joined
from toolstep.doctor.paste.wrapping import cleaned
from toolstep.doctor.replies import check_reply
from toolstep.doctor.traces.call import ModelCall
from toolstep.doctor.traces.messages import first
from toolstep.doctor.traces.records import from_langfuse, from_langsmith
from toolstep.doctor.traces.spans import from_span

RECONSTRUCTED = Text(
    "The request is reconstructed: a trace does not show what went on the wire.",
    "请求是重建的：trace 看不到实际发送的内容。",
)

_HINT = re.compile(r'"(?:run_type|GENERATION|generation|span_kind)"|gen_ai|openinference|langfuse')
_MARK = re.compile(
    r'"run_type": ?"|"type": ?"GENERATION"|"resourceSpans": ?\[|"(?:gen_ai|openinference)\.'
)
"""What only a trace holds."""
_CONTENT = re.compile("(?:in|out)put|attributes|events|messages|metadata")
"""The fields of a record that hold the app's data, and no further records."""
_START = re.compile(r'(?:^|(?<=\}))[ \t,]*+(?=(?:\[\s*+)?\{\s*+")', re.MULTILINE)
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)


@dataclass(frozen=True, slots=True)
class Trace:
    calls: list[ModelCall]
    number: int
    """Which call is picked, counting from 1."""

    @property
    def call(self) -> ModelCall:
        return self.calls[self.number - 1]

    @property
    def labels(self) -> dict[int, Text]:
        """A numbered line for each call."""
        return {n: Text(f"{n}.", f"{n}. ") + call.label for n, call in enumerate(self.calls, 1)}

    @property
    def heading(self) -> Text:
        tracer, count, tokens = self.call.tracer, len(self.calls), self.call.tokens
        which = Text(
            f"Model call {self.number} of {count} in this {tracer} trace.",
            f"这是该 {tracer} trace 中的第 {self.number} 次模型调用（共 {count} 次）。",
        )
        used = Text(f"It used {tokens:,} tokens.", f"共用了 {tokens:,} tokens。")
        return which + used if tokens else which


def read_trace(text: str, number: int | None = None) -> Trace | None:
    """The trace in `text`, if it is one. By default its last call that went wrong is picked."""
    try:
        calls = _calls(cleaned(text)) if _HINT.search(text) else []
    except (RecursionError, PydanticSerializationError) as error:
        raise too_deep() from error
    if number is not None and not 1 <= number <= len(calls):
        raise ToolstepError(
            f"There is no model call {number}: {len(calls)} were found in a trace here.",
            f"没有第 {number} 次模型调用：这里的 trace 中共找到 {len(calls)} 次。",
        )
    if all(call.started for call in calls):
        calls.sort(key=lambda call: call.started)
    wrong = (n for n in range(len(calls), 0, -1) if _went_wrong(calls[n - 1]))
    return Trace(calls, number or next(wrong, len(calls))) if calls else None


def _went_wrong(call: ModelCall) -> bool:
    findings = check_reply(call.reply) if call.reply else []
    return bool(call.error) or any(finding.severity == "error" for finding in findings)


def _calls(text: str) -> list[ModelCall]:
    records = list(_records(list(_documents(text))))
    logs = defaultdict(list)
    for record in records:
        if "body" in record:
            logs[_span_id(record)].append(record)
    read = (
        from_langsmith(record) or from_langfuse(record) or from_span(record, logs[_span_id(record)])
        for record in records
        if "body" not in record
    )
    return [call for call in read if call]


def _span_id(record: Json) -> str:
    return as_text(first(as_object(record.get("context")) | record, "spanId", "span_id"))


def _documents(text: str) -> Iterator[object]:
    """One JSON value, or several in a row, as in JSON Lines or a console exporter's output."""
    position = 0
    while start := _START.search(text, position):
        try:
            value, position = _DECODER.raw_decode(text, start.end())
        except json.JSONDecodeError as error:
            if _MARK.search(text, start.end()):  # Going on would leave out a part of the trace.
                raise not_json(error) from error
            return
        yield joined(value)


def _records(value: object) -> Iterator[Json]:
    """Every run, observation, span and log record, however the export nests them."""
    fields = as_object(value)
    if fields.keys() & {"run_type", "type", "attributes", "span_kind", "body", "context.span_id"}:
        yield fields
    inner = [item for key, item in fields.items() if not _CONTENT.match(key)]
    for item in inner or as_list(value):
        yield from _records(item)
