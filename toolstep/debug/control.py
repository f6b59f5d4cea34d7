"""The debugger as a page uses it. It touches only the store, so it works from any process.

A decision returns at once, and the proxy acts on it a moment later. Poll `revision` to redraw.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from toolstep.core.config import shared_host
from toolstep.core.json import Json, dumps
from toolstep.core.limits import REQUEST, TOOL_RESULT
from toolstep.core.patch import patched, put, value_at
from toolstep.core.redact import learn_secrets, secrets_in
from toolstep.core.run import Run
from toolstep.core.steps import capture_of, new_id
from toolstep.core.text import ToolstepError
from toolstep.core.wire import WIRES, ToolCall
from toolstep.debug.changes import Change, changes_since
from toolstep.proxy.body import read_request
from toolstep.store.launches import Breakpoints, Decision, Hold, Injection, Launch, Launches
from toolstep.store.runs import Store


@dataclass(frozen=True, slots=True)
class Debugger:
    """Every method raises `ToolstepError`, with the reason, if it cannot do what is asked."""

    store: Store

    # Reading

    def revision(self) -> tuple[int, int]:
        """A value that changes whenever anything is saved. It takes microseconds."""
        return self.store.database.revision()

    def launches(self) -> list[Launch]:
        """Newest first. A shared server has none."""
        return [] if shared_host() else self._saved.all()

    def launch(self, launch: str) -> Launch:
        return self._saved.get(launch)

    def conversations(self, launch: str) -> dict[str, bool]:
        """The launch's runs, oldest first, and whether each one's last request was answered."""
        return {flow.run: bool(flow.step) for flow in self._saved.flows(launch)}

    def holds(self, launch: str) -> list[Hold]:
        """What waits for a decision, oldest first."""
        return self._saved.holds(launch) if self.launch(launch).live else []

    def changes(self, run: Run, at: Hold | str) -> list[Change]:
        """What the app changed in its history, for a held request or that of a saved step."""
        if isinstance(at, Hold):
            return changes_since(run, at.base, at.original, WIRES[at.api])
        if (capture := capture_of(run.steps[at])) is None:
            return []
        return changes_since(run, capture.base, run.original_of(at), run.branch(at).setup.wire)

    # Releasing a hold

    def step(self, hold: Hold) -> None:
        """Send the request and hold its reply, or hand the reply to the app."""
        self._decide(hold, Decision("go"))

    def run_on(self, hold: Hold) -> None:
        """Go on until the app ends or a breakpoint is hit, in every conversation."""
        self._decide(hold, Decision("go"), stepping=False)

    def inject(self, hold: Hold, fault: Injection) -> None:
        """Give the app a fault at once. Only `cut` sends a held request, to have a reply to cut."""
        self._decide(hold, Decision(fault))

    # Changing what is held. Each of these leads to a new hold, which shows the result.

    def edit_request(self, hold: Hold, request: Json) -> None:
        """Send this instead, and make the same edits in the conversation's later requests.

        At a reply, the reply is set aside and the request is held to be sent again.
        """
        REQUEST.check(dumps(request))
        held, history = read_request(hold.request), WIRES[hold.api].keys.history
        if not isinstance(request.get(history, []), list | type(held.get(history))):
            raise ToolstepError(f"{history} must be a list.", f"{history} 必须是列表。")
        if bool(request.get("stream")) != bool(held.get("stream")):
            raise ToolstepError(
                "stream cannot be changed, since the app waits for a reply in that form.",
                "不能修改 stream，因为应用正按这种形式等待回复。",
            )
        self._decide(hold, Decision("edit", request))

    def edit_result(self, hold: Hold, call_id: str, text: str) -> None:
        """`edit_request`, with other text in the latest result of this call."""
        TOOL_RESULT.check(text)
        request, wire = read_request(hold.request), WIRES[hold.api]
        for message in reversed(wire.view(request).messages):
            if message.role == "tool" and message.call_id == call_id:
                result = value_at(request, message.path) | wire.write_result(call_id, text)
                return self.edit_request(hold, patched(request, [put(message.path, result)]))
        raise ToolstepError(
            f"The request holds no result for {call_id}.", f"请求中没有 {call_id} 的结果。"
        )

    def repair(self, hold: Hold) -> None:
        """`edit_request`, with the changes that `hold.repair` lists."""
        if not hold.repair:
            raise ToolstepError("The doctor has no repair for this.", "诊断没有可用的修复。")
        self._decide(hold, Decision("repair"))

    def reply(self, hold: Hold, text: str, calls: Iterable[ToolCall] = ()) -> None:
        """Play the model, or replace its reply and keep its reasoning. An empty id is filled in."""
        named = (ToolCall(c.id or f"call_typed_{new_id()}", c.name, c.arguments) for c in calls)
        self._decide(hold, Decision("reply", text=text, calls=tuple(named)))

    # The whole launch

    def pause(self, launch: str) -> None:
        """Hold whatever comes next."""
        self._saved.update(self._live(launch).id, stepping=True)

    def set_breakpoints(self, launch: str, breakpoints: Breakpoints) -> None:
        self._saved.update(self._live(launch).id, breakpoints=dumps(breakpoints))

    def restart(self, launch: str, run: Run | None = None, step: str = "") -> None:
        """Run the command again, with the recorded responses up to a step, if any, and then hold.

        The app's tools run again. The launch gets new conversations, and the old runs are kept.
        """
        if not self._live(launch).command:
            raise ToolstepError(
                "toolstep did not start this app, so it cannot restart it.",
                "这个应用不是由 toolstep 启动的，因此无法重启。",
            )
        if run is None:
            return self._saved.update(launch, restart=0)
        flows, order = self._saved.flows(launch), {at: n for n, at in enumerate(run.steps)}
        own = [flow for flow in flows if flow.run == run.id]
        if not own or step not in order:
            raise ToolstepError("That step is not in this launch.", "这一步不属于本次启动。")
        # Flows of other conversations, such as a subagent's, count up to the next one of this.
        later = (f.number for f in own if order.get(f.step, len(order)) > order[step])
        exact = (flow.number for flow in own if flow.step == step)
        last = next(exact, next(later, flows[-1].number + 1) - 1)
        return self._saved.update(launch, restart=last)

    @property
    def _saved(self) -> Launches:
        if shared_host():
            raise ToolstepError("A shared server shows no launches.", "共享模式下不显示启动记录。")
        return Launches(self.store.database)

    def _live(self, launch: str) -> Launch:
        if not (found := self.launch(launch)).live:
            raise ToolstepError(
                "The toolstep command of this launch has ended. Run it again.",
                "本次启动的 toolstep 命令已经结束，请重新运行。",
            )
        return found

    def _decide(self, hold: Hold, decision: Decision, *, stepping: bool = True) -> None:
        self._live(hold.launch)
        learn_secrets()
        if secrets_in(dumps(decision)):
            raise ToolstepError(
                "The edit holds a secret, which toolstep would have to save. Take it out.",
                "修改内容中含有密钥，而 toolstep 不保存密钥，请先删去。",
            )
        if not self._saved.decide(hold, decision, stepping):
            raise ToolstepError("This is no longer held.", "它已不再处于暂停状态。")
