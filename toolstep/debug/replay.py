"""An ASGI app that answers from a recording, and never from a provider."""

from collections.abc import Callable

from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from toolstep.core.text import Text, ToolstepError
from toolstep.core.wire import wire_at
from toolstep.debug import answers
from toolstep.debug.recording import Recording
from toolstep.proxy.body import decompressed, read_body, read_request
from toolstep.proxy.caller import Caller


class Replayer:
    def __init__(self, recording: Recording, log: Callable[[Text], None]) -> None:
        self._recording, self._log = recording, log
        self._count = 0
        self._drifted = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            answer = await self._answer(request)
        except ToolstepError as error:
            self._drifted = True
            self._log(error.text)
            answer = answers.refusal(400, error.text)  # A status that clients do not retry.
        await answer.send_to(send)

    def verdict(self) -> bool:
        """Whether every request matched and every response was used. It logs those left over."""
        if unused := self._recording.unused:
            count, run, step = len(unused), unused[0].run.id, unused[0].step.id
            self._log(
                Text(
                    f"The recording was not used up: {count} of its requests never came. The "
                    f"first is step {step} of run {run}.",
                    f"录制内容没有用完：{count} 个请求未出现，首个是运行 {run} 的步骤 {step}。",
                )
            )
        return not (unused or self._drifted)

    async def _answer(self, request: Request) -> answers.Answer:
        if request.method != "POST" or (wire := wire_at(request.url.path)) is None:
            only = Text("A replay serves only model calls.", "回放只响应模型调用。")
            return answers.refusal(404, only)
        body = decompressed(await read_body(request), request.headers)
        sent = read_request(Caller.of(request).hide(body.decode(errors="replace")))
        self._count += 1
        if entry := self._recording.take(sent, wire):
            return answers.recorded(entry.step, wire, sent)
        if diff := self._recording.diff(sent, wire):
            raise ToolstepError(
                f"Request {self._count} drifted from the recording (- recorded, + sent):\n{diff}\n",
                f"第 {self._count} 个请求与录制内容不符（- 录制，+ 实际）：\n{diff}\n",
            )
        raise ToolstepError(
            f"Request {self._count} came after the recording was used up.",
            f"第 {self._count} 个请求到来时，录制内容已经用完。",
        )
