"""Running probes one after another, in the background and outside the user's saved runs."""

from collections.abc import Iterable
from functools import partial

from toolstep.clients.send import preview
from toolstep.core.branch import Branch
from toolstep.core.json import Json, dumps, loads
from toolstep.core.patch import patched
from toolstep.core.profiles import PLACEHOLDER
from toolstep.core.setup import Setup
from toolstep.core.steps import Exchange, Failure
from toolstep.core.text import Language
from toolstep.core.wire import WireFormat
from toolstep.engine.actions import CallModel
from toolstep.engine.batch import Batch
from toolstep.engine.job import Kit
from toolstep.engine.runner import Runner
from toolstep.experiments.reasoning.probes import QUESTION, TOOL, Probe
from toolstep.experiments.reasoning.results import Attempt, ProbeResult
from toolstep.store.runs import Store
from toolstep.toolbox.sources.bundled import bundled_tools

# After one of these, every other probe would fail in the same way.
_HOPELESS = {"unauthorized", "no_key", "no_balance", "no_connection"}


def start_probes(
    probes: Iterable[Probe], chosen: Setup, key: str = "", language: Language = "en"
) -> Batch[ProbeResult]:
    """Run the probes that suit the chosen provider. One that is stopped halfway has no result."""
    store = Store.in_memory()

    def run(probe: Probe, batch: Batch[ProbeResult]) -> ProbeResult:
        tools = bundled_tools([TOOL] if probe.tool_choice else [], language)
        kit = Kit.offering(tools, probe.setup(chosen), key, language)
        result = _run_probe(probe, Runner.new(store, QUESTION[language], kit.setup), kit, batch)
        if isinstance(step := result.last.step, Failure) and step.cause in _HOPELESS:
            batch.stop()
        return result

    return Batch(partial(run, probe) for probe in probes if probe.suits(chosen)).start()


def most_requests(probes: Iterable[Probe], chosen: Setup) -> int:
    return sum(probe.iterations + probe.control for probe in probes if probe.suits(chosen))


def _run_probe(probe: Probe, runner: Runner, kit: Kit, batch: Batch[ProbeResult]) -> ProbeResult:
    def act(action: CallModel | None = None) -> None:
        batch.drive(runner, kit, action=action)
        if runner.error:
            raise runner.error

    def request(body: str | None = None) -> Attempt:
        act(CallModel(body))
        step = runner.branch.steps[-1]
        assert isinstance(step, Exchange | Failure)
        return Attempt.of(runner.run, step)

    first = request()
    if not (isinstance(first.step, Exchange) and runner.branch.pending and probe.iterations > 1):
        return ProbeResult(probe, runner.run, (first,))

    while runner.branch.pending:
        act()
    second = request(_second_body(probe, runner.branch))

    control, reasoning = None, first.step.view.reasoning
    if probe.control and second.refused and reasoning is not None:
        control = request(_filled(second.request, reasoning, kit.setup.wire))
        runner.move(second.step.id)
    return ProbeResult(probe, runner.run, (first, second), control)


def _second_body(probe: Probe, branch: Branch) -> str | None:
    """The request to send in place of the client's own, if the probe calls for one."""
    wire = branch.setup.wire
    if probe.careless:
        rebuilt = (wire.write(step.view._replace(reasoning=None)) for step in branch.message_steps)
        return dumps(loads(preview(branch)) | wire.conversation("", rebuilt))
    return _filled(loads(preview(branch)), PLACEHOLDER, wire) if probe.placeholder else None


def _filled(request: Json, reasoning: str, wire: WireFormat) -> str:
    """Return the request, with this reasoning in each reply that lacks any."""
    replies = (m for m in wire.view(request).messages if m.role == "assistant")
    bare = (reply for reply in replies if not reply.reasoning_in_place)
    edits = [edit for reply in bare for edit in wire.put_reasoning(reply, reasoning)]
    return dumps(patched(request, edits))
