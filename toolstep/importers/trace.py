"""Importing one model call of a trace: its conversation, and then its reply or its error."""

from dataclasses import replace

from toolstep.core.errors import cause_of
from toolstep.core.run import Run
from toolstep.core.steps import Cause, Failure, Message, Step
from toolstep.core.text import Text, ToolstepError
from toolstep.doctor.paste import Paste
from toolstep.doctor.traces import RECONSTRUCTED, Trace
from toolstep.importers.request import from_paste


def from_trace(
    trace: Trace, paste: Paste, provider: str | None = None
) -> tuple[Run, tuple[Text, ...]]:
    """A run whose steps are marked as reconstructed and have no capture, and notes on it.

    `paste` holds the call's request, with the address that it goes to.
    """
    call = trace.call
    if not call.has_messages:
        raise ToolstepError(
            "This trace holds no messages. Turn on the tracer's recording of content, which for "
            "OpenTelemetry is OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT.",
            "这份 trace 里没有消息。请让追踪工具记录消息内容，OpenTelemetry 对应的变量是 "
            "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT。",
        )
    asked, notes = from_paste(paste, provider)
    steps: list[Step] = list(asked.steps.values())
    if call.reply:
        items = list(call.reply.items) or call.wire.write(call.reply.message)
        steps.append(Message(api=call.wire.api, items=items))
    elif call.error:
        cause: Cause = "refused" if cause_of(call.error) == "refused" else "traced"
        steps.append(Failure(cause=cause, detail=call.error))
    run = Run(title=asked.title, origin=asked.origin)
    for step in steps:
        if isinstance(step, Message | Failure):
            step = replace(step, reconstructed=True)
        run.add(replace(step, parent=run.cursor))
        run.cursor = step.id
    return run, (trace.heading + RECONSTRUCTED, *notes)
