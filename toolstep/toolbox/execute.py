"""Running one tool call. Any failure becomes an error message for the model."""

import threading
from collections.abc import Callable
from dataclasses import replace

from toolstep.core import limits
from toolstep.core.json import Json
from toolstep.core.text import Language, Text, ToolstepError
from toolstep.core.wire import ToolCall
from toolstep.toolbox.arguments import BadCall, parse_arguments
from toolstep.toolbox.tool import Invocation, Outcome, Tool

__all__ = ["Outcome", "execute"]


def execute(
    tool: Tool, call: ToolCall, timeout: float, state: Json | None = None, language: Language = "en"
) -> Outcome:
    """Never raises, and may be called from several threads at once. `state` is an agent's."""

    def run() -> Outcome:
        arguments = parse_arguments(call.arguments, tool.parameters)
        if tool.runner is None:
            return Outcome.failed(
                Text(f"{tool.name} has no code to run.", f"{tool.name} 没有可执行的代码。")
            )
        return tool.runner(
            Invocation(call.id or "call", arguments, state or {"messages": []}, timeout)
        )

    return _fit_to_send(attempt(run).in_language(language), language)


def attempt(run: Callable[[], Outcome]) -> Outcome:
    """Return the outcome of `run`, or the exception that it raises as a failed outcome."""
    try:
        return run()
    except ToolstepError as error:
        return Outcome.failed(error.text, bad_call=isinstance(error, BadCall))
    except BaseException as error:  # A tool may call sys.exit.
        on_main_thread = threading.current_thread() is threading.main_thread()
        if isinstance(error, KeyboardInterrupt) and on_main_thread:
            raise
        return Outcome(f"Error: {explain(error)}", ok=False)


def timed_out(seconds: float) -> Text:
    return Text(f"The tool timed out after {seconds:g} s.", f"工具运行超过 {seconds:g} 秒。")


def explain(error: BaseException) -> str:
    """Return an exception as `Type: message`."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    try:
        message = str(error).strip()[:2000]
    except Exception:  # The exception is the user's, and so is its __str__.
        message = ""
    return f"{type(error).__name__}: {message}".removesuffix(": ")


def _fit_to_send(outcome: Outcome, language: Language) -> Outcome:
    try:
        limits.TOOL_RESULT.check(outcome.content)
    except ToolstepError as error:
        return Outcome.failed(error.text).in_language(language)
    content = outcome.content.encode("utf-8", "backslashreplace").decode()
    # The parts would bring back whatever was just taken out of the text.
    parts = outcome.parts if content == outcome.content else None
    return replace(outcome, content=content, parts=parts)
