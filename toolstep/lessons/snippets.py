"""Running a lesson's Python as a console would: a statement that raises does not end it."""

import ast
import threading
from dataclasses import dataclass
from functools import partial
from io import StringIO
from typing import Any

import httpx2

from toolstep.clients.request import option_fields
from toolstep.clients.send import outcome_at
from toolstep.clients.transport import Tap, route_to
from toolstep.core.json import Json, dumps, loads
from toolstep.core.outcome import explanation
from toolstep.core.redact import redact
from toolstep.core.setup import Setup
from toolstep.core.steps import Failure
from toolstep.core.syntax import parse_python
from toolstep.core.text import Language, ToolstepError
from toolstep.engine.batch import Batch
from toolstep.engine.job import Kit, StoppedError
from toolstep.lessons.lesson import Definition, PreparedSetup, Snippet
from toolstep.lessons.runs import is_providers_fault, kit_for
from toolstep.toolbox.execute import explain
from toolstep.toolbox.sources.bundled import bundled_tools
from toolstep.toolbox.statements import Function, first_line
from toolstep.toolbox.tool import Tool


@dataclass(frozen=True, slots=True)
class Output:
    line: int
    """Where the statement starts."""
    text: str
    raised: bool = False


def source_of(snippet: Snippet, language: Language) -> str:
    asked = dumps(snippet.question[language]) if snippet.question else "..."
    return snippet.code.replace("question = ...", f"question = {asked}")


def to_guess(source: str) -> dict[int, str]:
    """Return a line of code for each statement whose output the reader should guess.

    The keys are the statements' first line numbers, which their outputs have too.
    """
    lines, found = source.splitlines(), {}
    for statement in (body := parse_python(source).body):
        start = first_line(statement)
        own = lines[start - 1 : statement.end_lineno]
        prints = [] if isinstance(statement, Function) else [x for x in own if "print(" in x]
        if prints or isinstance(statement, ast.Expr) or statement is body[-1]:
            found[start] = (prints or own)[0].partition("#")[0].strip()
    return found


def lab_code(experiment: Snippet | Definition, language: Language) -> str:
    """The code that defines the experiment's tools."""
    if isinstance(experiment, Definition):
        return experiment.code
    bundled = "\n\n".join(tool.spec.source for tool in bundled_tools(experiment.tools, language))
    return bundled or source_of(experiment, language)


def kit_of(snippet: Snippet, chosen: Kit, language: Language) -> Kit:
    setup = Setup(client="chatdeepseek", thinking=snippet.thinking or "auto")
    return kit_for(PreparedSetup(tools=snippet.tools, setup=setup), chosen, language)


def start_snippet(snippet: Snippet, chosen: Kit, language: Language) -> Batch[list[Output]]:
    """Run the code in the background. The batch has one result, unless it is stopped."""
    return Batch([partial(_run, snippet, chosen, language)]).start()


def _run(snippet: Snippet, chosen: Kit, language: Language, batch: Batch[Any]) -> list[Output]:
    from langsmith import tracing_context

    tools = bundled_tools(snippet.tools, language)
    names: dict[str, Any] = {tool.name: _object_of(tool) for tool in tools}
    cancel, taps = threading.Event(), list[Tap]()
    if snippet.question:
        names |= _model_names(kit_of(snippet, chosen, language), cancel, taps)
    outputs: list[Output] = []
    for statement in parse_python(source_of(snippet, language)).body:
        # Its own `print`, since redirecting stdout would mix up visitors who click at once.
        printed = StringIO()
        names["print"] = partial(print, file=printed)
        fault = ""
        try:
            with tracing_context(enabled=False), batch.on_stop(cancel.set):
                exec(compile(ast.Module([statement], []), "<lesson>", "exec"), names)
        except Exception as error:
            if isinstance(error, NameError) and any(output.raised for output in outputs):
                break  # The statement that was to define the name has shown its error.
            fault = explain(error)
        batch.raise_if_stopping()
        if fault and taps:
            _check_provider(taps.pop())
        taps.clear()
        line = first_line(statement)
        both = Output(line, printed.getvalue().rstrip()), Output(line, fault, raised=True)
        outputs += [output for output in both if output.text]
    return redact(outputs, [chosen.key])


def _check_provider(tap: Tap) -> None:
    """Raise, with advice, if the request failed for a reason that is not in the lesson's code."""
    if isinstance(step := outcome_at(tap), Failure) and is_providers_fault(step):
        advice, detail = explanation(step), redact(step.detail, [tap.endpoint.key])
        raise ToolstepError(f"{advice.en}\n{detail}", f"{advice.zh}\n{detail}")


def _object_of(tool: Tool) -> object:
    """Return the Python object that the tool's source defines."""
    names: dict[str, Any] = {}
    exec(tool.spec.source, names)
    return names[tool.variable]


def _model_names(kit: Kit, cancel: threading.Event, taps: list[Tap]) -> dict[str, object]:
    """Return `model`, a stock ChatDeepSeek on our transport, and `sent`, its requests.

    Each request adds its tap to `taps`.
    """
    from langchain_deepseek import ChatDeepSeek

    from toolstep.clients.drivers import model_options

    endpoint, sent = kit.endpoint(), list[Json]()

    def send(request: httpx2.Request) -> httpx2.Response:
        if cancel.is_set():
            raise StoppedError
        sent.append(loads(request.read()))
        taps.append(tap := Tap(endpoint, route_to(endpoint, kit.setup), cancel))
        return tap.send(request)

    root = kit.setup.profile.root_at(endpoint.base_url)
    options: dict[str, Any] = model_options(kit.setup.model, root) | {
        "extra_body": option_fields(kit.setup),
        "http_client": httpx2.Client(transport=httpx2.MockTransport(send)),
    }
    return {"model": ChatDeepSeek(**options), "sent": sent}
