"""A flow under the debugger as the store has it: its steps, its holds and the user's edits."""

from dataclasses import replace

from toolstep.core.delta import same_after
from toolstep.core.from_request import messages_from, setup_from
from toolstep.core.json import Json, as_object, dumps
from toolstep.core.redact import redact
from toolstep.core.steps import Exchange, Failure
from toolstep.core.text import Text
from toolstep.core.wire.format import BOOKKEEPING
from toolstep.debug.changes import gist
from toolstep.debug.edits import Edits, unmasked
from toolstep.debug.recording import Recorded
from toolstep.debug.state import LaunchState
from toolstep.doctor.check import findings_in
from toolstep.doctor.repair import Repair, repair
from toolstep.doctor.rule import CheckedRequest
from toolstep.proxy.body import read_request
from toolstep.proxy.flow import Flow
from toolstep.proxy.reasoning import ReasoningRepair, pointers
from toolstep.store.launches import Decision, Hold, Point, Reason

_SERVED = Text("Answered from the recording.", "由录制内容应答。")
_MISSED = Text(
    "An earlier edit was not made again, because the app changed or left out its message.",
    "之前的一处修改没有再次生效，因为应用改写或删去了那条消息。",
)


class Draft:
    """Its methods read and write the store, so they run on the launch's own thread."""

    def __init__(self, state: LaunchState, flow: Flow, reasoning: ReasoningRepair) -> None:
        self._state, self._flow, self._reasoning = state, flow, reasoning
        self.outcome: Exchange | Failure | None = None
        """The saved response that is to reach the app, once there is one."""
        self._drift: tuple[Text, ...] = ()
        self._number, self._hold, self._by_hand = 0, "", False

    def open(self) -> Recorded | None:
        """Make the earlier edits again, save the new messages, and return any recorded response."""
        state, flow = self._state, self._flow
        if state.repairs:
            self._reasoning.restore()
        self._unedited, self._unedited_notes = flow.forwarded, flow.notes
        self._place = place = state.captures.locate(flow)
        edits = state.edits.get(place.run.id if place.run else "", Edits())
        self._apply(edits, [])
        self.run = state.captures.add_request(place, flow)
        state.edits[self.run.id] = edits
        self._number = state.launches.add_flow(state.launch, self.run.id)
        if entry := self._from_recording():
            sent = flow.request.body
            fresh = {name: sent[name] for name in BOOKKEEPING if name in sent}
            recorded = self._unmasked(entry.forwarded) | fresh
            self._send_instead(recorded, [_SERVED], by_hand=entry.step.edited)
        return entry

    def hold(self, point: Point) -> Hold | None:
        """Save a hold, if the launch is stepping or a breakpoint is hit."""
        state, flow = self._state, self._flow
        launch, outcome = state.launches.get(state.launch), self.outcome
        wanted, refused = launch.breakpoints, flow.status >= 400
        calls = outcome.view.calls if isinstance(outcome, Exchange) else ()
        hit: dict[Reason, bool] = {
            "refusal": point == "reply" and wanted.refusals and refused,
            "tool": any(call.name in wanted.tools for call in calls),
        }
        looks_for_errors = point == "request" and wanted.errors
        if not (launch.stepping or looks_for_errors or any(hit.values())):
            return None
        checked = CheckedRequest(flow.masked_request(), flow.profile, flow.base_url)
        findings = tuple(findings_in(checked))
        has_error = any(finding.severity == "error" for finding in findings)
        hit["error"] = looks_for_errors and has_error
        if not (launch.stepping or any(hit.values())):
            return None
        mended = self._repaired() if has_error or refused else None
        hold = Hold(
            launch=launch.id,
            run=self.run.id,
            tip=outcome.id if outcome else self._place.parent,
            base=self._place.base,
            point=point,
            reasons=tuple(reason for reason in hit if hit[reason]),
            api=flow.wire.api,
            url=flow.caller.hide(flow.url),
            request=flow.masked(flow.forwarded),
            original=flow.masked(flow.request.data),
            messages=len(checked.view.messages),
            notes=flow.notes + self._drift,
            findings=findings,
            repair=tuple(mended.notes) if mended else (),
        )
        self._hold = hold.id
        return hold if state.launches.hold(hold) else None

    def revise(self, decision: Decision) -> None:
        """Make the user's edit of the masked request, or the repair."""
        if decision.kind == "edit":
            self._send_instead(self._unmasked(decision.request), [], by_hand=True)
        elif mended := self._repaired():
            self._send_instead(mended.request, mended.notes, by_hand=self._by_hand)

    def save(self, edited: bool = False, injected: bool = False) -> None:
        """Save the flow's response. One that it replaces stays in the run, as its sibling."""
        outcome = replace(self._flow.step(), edited=edited or self._by_hand, injected=injected)
        self._state.captures.add_outcome(self._place, self._flow, outcome)
        self.outcome = outcome

    def close(self, delivered: bool) -> Text:
        """Record what the app got, and return the log's line. With no response, it was stopped."""
        if not self._number:
            return self._flow.line()
        if self._hold:
            self._state.launches.close(self._hold)
        if self.outcome is None:
            self.save()
        if delivered and self.outcome:
            self._state.launches.answer_flow(self._number, self.outcome.id)
        return self._flow.line(Text(f"run {self.run.id}", f"运行 {self.run.id}"))

    def _masked_original(self) -> Json:
        return read_request(self._flow.masked(self._flow.request.data))

    def _unmasked(self, edited: Json) -> Json:
        flow = self._flow
        return as_object(unmasked(edited, flow.masked_request(), read_request(flow.forwarded)))

    def _from_recording(self) -> Recorded | None:
        """Take the recorded response to this request. If there is none, note how it differs."""
        recording, flow = self._state.recording, self._flow
        if not recording.unused:
            return None
        sent = self._masked_original()
        if not (entry := recording.take(sent, flow.wire)):
            en, zh = "No recorded request matches, so this one is live:", "与录制不符，将实际发送："
            diff = recording.diff(sent, flow.wire)
            self._drift = (Text(f"{en}\n{diff}", f"{zh}\n{diff}"),)
        return entry

    def _repaired(self) -> Repair | None:
        """The request with its real reasoning, the user's edits and then the doctor's fixes."""
        flow, current = self._flow, read_request(self._flow.forwarded)
        body, notes = self._reasoning.restored()
        request = self._state.edits[self.run.id].applied(read_request(body), flow.wire).request
        mended = repair(request, flow.profile, flow.base_url) or Repair(request, [])
        if mended.request == current:
            return None
        done = [*notes, *mended.notes] if request != current else mended.notes
        return Repair(mended.request, redact(done, flow.caller.credentials))

    def _send_instead(self, request: Json, notes: list[Text], *, by_hand: bool) -> None:
        """Replace the request, and fork the run at the first message that differs."""
        flow, state, place = self._flow, self._state, self._place
        before = [gist(step.view) for step in messages_from(flow.masked_request(), flow.wire)]
        edits = Edits.between(read_request(self._unedited), request, flow.wire, by_hand=by_hand)
        state.edits[self.run.id], self.outcome = edits, None
        self._apply(edits, notes)
        flow.reset_response()

        after = messages_from(request := flow.masked_request(), flow.wire)
        said = [gist(step.view) for step in after]
        same = same_after(before, 0, said, 0, min(len(before), len(said)))
        saved = self.run.branch(place.parent).message_steps
        if same < len(before) and (undone := saved[same - len(before) :]):
            place.parent = undone[0].parent
        apps = set(map(gist, flow.wire.view(self._masked_original()).messages))
        added = [replace(step, edited=gist(step.view) not in apps) for step in after[same:]]
        setup = setup_from(request, flow.profile, flow.base_url)
        state.captures.add_messages(place, added, setup, flow.started)
        state.store.move(self.run, place.parent)

    def _apply(self, edits: Edits, notes: list[Text]) -> None:
        """Make the flow forward the app's request with these edits."""
        flow = self._flow
        flow.forwarded, flow.notes = self._unedited, (*self._unedited_notes, *notes)
        self._by_hand = False
        if not edits:
            return
        request, places, missed = edits.applied(read_request(self._unedited), flow.wire)
        if at := pointers(list(dict.fromkeys(places))):
            flow.forwarded, self._by_hand = dumps(request).encode(), edits.by_hand
            flow.notes += (Text(f"Changed as you asked: {at}.", f"已按你的要求修改：{at}。"),)
        if missed and edits.by_hand:
            flow.notes += (_MISSED,)
