"""One flow under the debugger. It outlives its client, so that a retry can take over."""

import asyncio
import time

from starlette.types import Message, Send

from toolstep.core.text import Text, ToolstepError
from toolstep.debug import answers
from toolstep.debug.answers import Answer
from toolstep.debug.draft import Draft
from toolstep.debug.state import LaunchState
from toolstep.proxy.relay import CLIENT_LEFT, Relay
from toolstep.store.launches import Decision, Point

_POLL = 0.02
_CUT = Text("The reply was cut on purpose.", "回复被有意截断。")
_ENDED = Text("The debugger stopped holding this request.", "调试器已不再保留这个请求。")


class Intercept:
    def __init__(self, state: LaunchState, relay: Relay) -> None:
        assert relay.repair
        self._state, self._relay, self._reasoning = state, relay, relay.repair
        self.flow = relay.flow
        self._draft = Draft(state, relay.flow, relay.repair)
        self._held_back: list[Message] = []
        """The response, or the end of it, until it is saved and released."""
        self._released = asyncio.Queue[Message | None]()
        self._hold = ""
        self._passing = False
        """Whether the response is released as it arrives, and so can no longer be held."""
        self._delivering = self.awaits_retry = False
        self.task = asyncio.create_task(self._run())

    async def deliver(self, send: Send) -> None:
        """Send a client the response once it is released. Until then, send not even a status."""
        if self.awaits_retry:
            self.awaits_retry = False
            await self._state.saving(self._state.launches.mark_client, self._hold, False)
        while message := await self._released.get():
            self._delivering = True
            await send(message)

    async def client_left(self) -> None:
        """A flow that was held waits for a retry. Any other is cancelled, as without toolstep."""
        if self._hold and not self._delivering:
            self.awaits_retry = True
            await self._state.saving(self._state.launches.mark_client, self._hold, True)
        else:
            self.task.cancel()

    async def _run(self) -> None:
        state, flow, delivered = self._state, self.flow, False
        try:
            if entry := await state.saving(self._draft.open):
                answer = answers.recorded(entry.step, flow.wire, flow.request.body)
                await self._answer(answer, entry.step.edited, entry.step.injected)
            else:
                await self._follow_decisions()
            delivered = True
        except (asyncio.CancelledError, ToolstepError) as error:
            why = error.text if isinstance(error, ToolstepError) else _ENDED
            if not flow.response.finished:
                flow.cause, flow.trouble = "stopped", CLIENT_LEFT if why is _ENDED else why
            self._held_back.clear()
            if not self._passing:
                await answers.refusal(400, why).send_to(self._hold_back)
        finally:
            try:
                state.log(await state.saving(self._draft.close, delivered or self._passing))
            except ToolstepError as error:
                state.log(flow.line(error.text))
            finally:
                for message in (*self._held_back, None):
                    self._released.put_nowait(message)

    async def _follow_decisions(self) -> None:
        """Return once the response that the app is to get is saved."""
        point: Point = "request"
        while True:
            decision = await self._decision(point)
            match decision.kind:
                case "go" if point == "request":
                    await self._forward(may_pass=True)
                    point = "reply"
                    if self._passing:
                        return None
                case "go":
                    return None
                case "edit" | "repair":
                    await self._state.saving(self._draft.revise, decision)
                    point = "request"
                case "reply":
                    typed = answers.typed(self.flow, self._draft.outcome, decision)
                    await self._answer(typed, edited=True)
                    point = "reply"
                case "cut":
                    if point == "request":
                        await self._forward(may_pass=False)
                    return await self._answer(answers.halved(self.flow), injected=True)
                case "429" | "500":
                    return await self._answer(answers.injected(int(decision.kind)), injected=True)
                case "abandon":
                    raise asyncio.CancelledError

    async def _decision(self, point: Point) -> Decision:
        saving, launches = self._state.saving, self._state.launches
        if (hold := await saving(self._draft.hold, point)) is None:
            return Decision("go")
        self._hold = hold.id
        if self.awaits_retry:
            await saving(launches.mark_client, hold.id, True)
        while (decision := await saving(launches.decision, hold.id)) is None:
            await asyncio.sleep(_POLL)
        await saving(launches.close, hold.id)
        return decision

    async def _forward(self, *, may_pass: bool) -> None:
        """Send the request. With `may_pass`, a reply that nothing can hold streams through."""
        flow, clock = self.flow, time.perf_counter()
        launch = await self._state.saving(self._state.launches.get, self._state.launch)
        may_pass = may_pass and not launch.stepping and not launch.breakpoints.tools
        self._held_back.clear()

        async def send(message: Message) -> None:
            self._held_back.append(message)
            # The end is kept back until the reply is saved, so the next request finds its run.
            is_last = message["type"] == "http.response.body" and not message.get("more_body")
            too_big = not flow.captured
            if too_big or (
                may_pass and flow.status < 400 and not (is_last or flow.response.finished)
            ):
                self._passing = True
                for each in self._held_back:
                    self._released.put_nowait(each)
                self._held_back.clear()

        flow.started = time.time()
        try:
            await self._relay.forward(send)
        finally:
            flow.seconds = time.perf_counter() - clock
        await self._state.saving(self._draft.save)

    async def _answer(self, answer: Answer, edited: bool = False, injected: bool = False) -> None:
        """Save this as the response, in place of any that is held."""
        flow = self.flow
        flow.reset_response()
        flow.status, flow.headers = answer.status, answer.headers
        flow.response.feed(answer.body)
        if answer.cut:
            flow.cause, flow.trouble = "broken_reply", _CUT
        if flow.response.finish().complete:
            self._reasoning.remember()
        self._held_back.clear()
        await answer.send_to(self._hold_back)
        await self._state.saving(self._draft.save, edited, injected)

    async def _hold_back(self, message: Message) -> None:
        self._held_back.append(message)
