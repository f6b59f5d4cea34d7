"""What a launch keeps from one flow to the next, and the one thread on which it saves."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from toolstep.core.redact import learn_secrets
from toolstep.core.text import Text
from toolstep.debug.edits import Edits
from toolstep.debug.recording import Recording
from toolstep.proxy.captures import Captures
from toolstep.proxy.memory import Memory
from toolstep.store.launches import Breakpoints, Launches
from toolstep.store.runs import Store

T = TypeVar("T")


class LaunchState:
    def __init__(
        self,
        command: list[str],
        log: Callable[[Text], None],
        *,
        repairs: bool,
        stepping: bool,
        breakpoints: Breakpoints,
    ) -> None:
        """Save a new launch, which is live until `close`."""
        learn_secrets()
        self.store, self.log, self.repairs = Store.at_home(), log, repairs
        self.launches = Launches(self.store.database)
        self.launch = self.launches.create(command, stepping, breakpoints)
        self._thread = ThreadPoolExecutor(1, "launch")
        self.begin(Recording(()))

    def close(self) -> None:
        self._thread.shutdown()
        self.launches.update(self.launch, pid=None)

    def begin(self, recording: Recording) -> None:
        """Start over, serving this recording first."""
        self.recording = recording
        self.edits: dict[str, Edits] = {}
        # With an index of its own, no conversation is taken to continue another launch's.
        self.captures = Captures(self.store, Memory(None, self.log), self.log)

    async def saving(self, work: Callable[..., T], *arguments: object) -> T:
        """Run `work` on the launch's thread. It completes even if the caller is cancelled."""
        loop = asyncio.get_running_loop()
        return await asyncio.shield(loop.run_in_executor(self._thread, work, *arguments))
