"""Running plans one after another, in the background and outside the user's saved runs."""

from collections.abc import Iterable
from threading import Event, Thread

from toolstep.clients.send import preview
from toolstep.core.profiles import PLACEHOLDER
from toolstep.core.setup import Setup
from toolstep.core.steps import Exchange, Failure
from toolstep.core.text import ToolstepError
from toolstep.core.wire import dumps, loads, reasoning_of
from toolstep.engine.actions import CallModel
from toolstep.engine.job import Kit
from toolstep.engine.runner import Runner
from toolstep.experiments.reasoning.plan import QUESTION, TOOL, Plan
from toolstep.experiments.reasoning.trial import Attempt, Trial
from toolstep.store.runs import Store
from toolstep.toolbox.catalog import BUNDLED, load_file
from toolstep.toolbox.tool import Tool

# After one of these, every other plan would fail in the same way.
_HOPELESS = {"unauthorized", "no_balance", "no_connection"}


def weather_tool() -> Tool:
    """The bundled one, even where the user has a tool of the same name."""
    path = BUNDLED / "weather.py"
    if tool := load_file(path).tools.get(TOOL):
        return tool
    raise ToolstepError(
        f"These experiments need {TOOL} from {path}. Put it back.",
        f"这些实验需要 {path} 中的 {TOOL}，请恢复它。",
    )


class _StoppedError(Exception):
    pass


class Batch:
    """Sends nothing until it is started. A plan that is stopped halfway leaves no trial."""

    def __init__(
        self, plans: Iterable[Plan], chosen: Setup, key: str = "", question: str = QUESTION.en
    ) -> None:
        self.plans = [plan for plan in plans if plan.suits(chosen)]
        self.chosen = chosen
        self.trials: dict[Plan, Trial] = {}
        """Replaced, never changed, so that another thread can read it."""
        self.error: ToolstepError | None = None
        self._key = key
        self._question = question
        self._stop = Event()
        self._thread = Thread(target=self._work, daemon=True)

    @property
    def most_requests(self) -> int:
        return sum(plan.most_requests for plan in self.plans)

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def start(self) -> "Batch":
        self._thread.start()
        return self

    def wait(self) -> dict[Plan, Trial]:
        self._thread.join()
        if self.error:
            raise self.error
        return self.trials

    def stop(self) -> None:
        self._stop.set()
        self._thread.join()

    def _work(self) -> None:
        store = Store.in_memory()
        try:
            for plan in self.plans:
                trial = self._try(plan, store)
                self.trials = self.trials | {plan: trial}
                if isinstance(step := trial.last.step, Failure) and step.cause in _HOPELESS:
                    break
        except _StoppedError:
            pass
        except ToolstepError as error:
            self.error = error

    def _try(self, plan: Plan, store: Store) -> Trial:
        tools = [weather_tool()] if plan.tool_choice else []
        kit = Kit.offering(tools, plan.setup(self.chosen), self._key)
        runner = Runner.new(store, self._question, kit.setup)
        first = self._request(runner, kit)
        if not (isinstance(first.step, Exchange) and runner.branch.pending and plan.iterations > 1):
            return Trial(plan, runner.run, (first,))

        while runner.branch.pending:
            self._step(runner, kit)
        body = _filled(preview(runner.branch), PLACEHOLDER) if plan.placeholder else None
        second, control = self._request(runner, kit, body), None

        reasoning = reasoning_of(first.step.message)
        if plan.control and second.refused and reasoning is not None:
            control = self._request(runner, kit, _filled(dumps(second.request), reasoning))
            runner.move(second.step.id)
        return Trial(plan, runner.run, (first, second), control)

    def _request(self, runner: Runner, kit: Kit, body: str | None = None) -> Attempt:
        self._step(runner, kit, CallModel(body))
        step = runner.branch.steps[-1]
        assert isinstance(step, Exchange | Failure)
        return Attempt.of(runner.run, step)

    def _step(self, runner: Runner, kit: Kit, action: CallModel | None = None) -> None:
        if self._stop.is_set():
            raise _StoppedError
        runner.start(kit, action=action)
        while not runner.wait(0.05):
            if self._stop.is_set():
                runner.stop()
                raise _StoppedError
        if runner.error:
            raise runner.error


def _filled(body: str, reasoning: str) -> str:
    request = loads(body)
    for message in request["messages"]:
        if message["role"] == "assistant":
            message.setdefault("reasoning_content", reasoning)
    return dumps(request)
