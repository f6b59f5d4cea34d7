"""Following a launch's app: saving its output and its end, and starting it again when asked."""

import time

from toolstep.core.redact import learn_secrets, redact
from toolstep.debug.child import Child, why_no_request
from toolstep.debug.recording import Recording, of_flows
from toolstep.debug.server import HoldingProxy

_TICK = 0.2
_SHOWN = 8000
"""Characters of output. The child keeps more, so that no key is cut in two before it is masked."""


class Supervisor:
    def __init__(self, child: Child, proxy: HoldingProxy) -> None:
        self._child, self._proxy, self._state = child, proxy, proxy.state
        self._output = ""
        self.status: int | None = None

    def until_exit(self) -> None:
        while self.status is None:
            if (status := self._child.wait(_TICK)) is not None:
                self._ended(status)
            elif not self._restart_if_asked() and self._proxy.credentials is not None:
                # Before its first request, and in half a line, the app's key could not be masked.
                self._save_output(self._child.output.rpartition("\n")[0])

    def until_interrupted(self) -> None:
        while True:
            self.until_exit()
            while not self._restart_if_asked():
                time.sleep(_TICK)

    def stop(self) -> None:
        """End the app if it still runs, with all that it started."""
        if self.status is None:
            self._ended(self._child.stop())

    def _ended(self, status: int) -> None:
        state, self.status = self._state, status
        self._proxy.end_flows()
        self._save_output(self._child.output)
        state.launches.update(state.launch, status=status)
        flows = state.launches.flows(state.launch)
        if why := why_no_request(status, len(flows)):
            state.log(why)

    def _restart_if_asked(self) -> bool:
        state = self._state
        if (last := state.launches.get(state.launch).restart) is None:
            return False
        self._child.stop(patience=0)
        self._proxy.end_flows()
        flows = [flow for flow in state.launches.flows(state.launch) if flow.number <= last]
        state.begin(Recording(of_flows(state.store, flows)))
        state.launches.begin_again(state.launch)
        self._output, self.status = "", None
        self._child.start(watched=True)
        return True

    def _save_output(self, output: str) -> None:
        if output != self._output:
            self._output = output
            learn_secrets()
            masked = redact(output, self._proxy.credentials or ())[-_SHOWN:]
            self._state.launches.update(self._state.launch, output=masked)
