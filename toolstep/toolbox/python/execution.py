"""Running a script statement by statement. It may stop early, but never skips an effect."""

import __future__

import ast
import re
import sys
import traceback
from contextlib import AbstractContextManager, nullcontext
from types import ModuleType

from toolstep.core.text import Text
from toolstep.toolbox.python.effects import Effects
from toolstep.toolbox.python.failures import failure_text, left_out_text, stopped_text
from toolstep.toolbox.python.restrictions import deadline, failing_if_refused
from toolstep.toolbox.python.script import Script
from toolstep.toolbox.statements import Definition, Import, Statement, runs_now
from toolstep.toolbox.tool import Problem

LOOP_SECONDS = 15.0
STATEMENT_SECONDS = 120.0
_SCHEMA_LIBRARIES = re.compile(r"lang(chain(_core)?|graph)|pydantic|typing_extensions|tenacity")
_SCHEMA_CALLS = re.compile(
    r"\b(tool|(Structured)?Tool|from_function|Field|ConfigDict|\w+_validator|dataclass|property"
    r"|(static|class)method|retry|(stop|wait)_\w+)$"
)
_BINDING = ast.Assign | ast.AnnAssign | Definition | Import


class Execution:
    """Runs `script` in `module`, and records how far it got.

    It stops at a failure, or at a left-out statement that later ones could depend on. From there
    on, only definitions with no effect run, so that later tools can still show their schemas.
    """

    def __init__(self, script: Script, module: ModuleType, file: str) -> None:
        self.script, self.module, self.file = script, module, file
        self.problems: list[Problem] = []
        self.left_out: list[Statement] = []
        self.failed = False
        self._stop: Statement | None = None
        self._unsure: set[str] = set()
        """The globals that the failed statement, or any after the stop, may change."""
        self._lost_an_effect = False
        """Whether set-up that any tool may rely on did not run."""
        self._flags = 0

    @property
    def stopped(self) -> bool:
        return self._stop is not None

    def run(self) -> None:
        for statement in self.script.statements:
            if statement in self.script.left_out:
                self._leave_out(statement)
            elif self._stop:
                self._run_after_stop(statement)
            elif not self._run(statement):
                self._stop, self.failed = statement, True
                self._lose(statement)

    def obstacle(self, name: str, tool: str) -> tuple[int, Text] | None:
        """The line that keeps the tool in the global `name` from running as in Python, and why."""
        used = self.script.names_used_by(name)
        if self._stop and (self._lost_an_effect or used & self._unsure):
            return self._stop.node.lineno, stopped_text(tool, self._stop.node.lineno, self.failed)
        for missing in sorted(used & self.script.missing.keys() if self.left_out else ()):
            line = self.script.missing[missing].node.lineno
            return line, left_out_text(tool, line, missing)
        return None

    def problem(self, error: BaseException, statement: Statement, name: str) -> Problem:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == self.file]
        line = (lines and lines[-1]) or statement.node.lineno
        return Problem(self.file, line, failure_text(error, statement.node), name)

    def _leave_out(self, statement: Statement) -> None:
        self.left_out.append(statement)
        if statement in self.script.barriers:
            self._stop = self._stop or statement
            # Such as `os.chdir(input())`, which is set-up that any tool may rely on.
            if self.script.has_other_effects(statement) and not self.script.uses_a_model(statement):
                self._lost_an_effect = True

    def _run_after_stop(self, statement: Statement) -> None:
        effects = self.script.effects[statement]
        if isinstance(statement.node, _BINDING) and _only_describes(statement.node, effects):
            self._unsure |= effects.changes
            self._run(statement)
        else:
            if not self.failed:
                self.left_out.append(statement)
            self._lose(statement)

    def _lose(self, statement: Statement) -> None:
        """Record what is lacking because a statement failed or did not run."""
        effects = self.script.effects[statement]
        self._unsure |= effects.changes
        if not isinstance(statement.node, _BINDING) and effects.acts:
            self._lost_an_effect = True
        elif self.script.makes_tools(statement) and self._stop and statement is not self._stop:
            line = self._stop.node.lineno
            for name in sorted(statement.binds):
                self.problems.append(
                    Problem(self.file, line, stopped_text(name, line, self.failed), name)
                )

    def _run(self, statement: Statement) -> bool:
        """Run a statement, and return whether loading can go on."""
        try:
            tree = ast.Module([statement.node], [])
            code = compile(tree, self.file, "exec", self._flags, dont_inherit=True)
            self._flags |= code.co_flags & __future__.annotations.compiler_flag
            with failing_if_refused(), _time_limit(statement.node):
                exec(code, vars(self.module))
        except BaseException as error:
            if _is_absent(error) and self.script.imports_only_for_a_model(statement):
                self.left_out.append(statement)
                return True
            name = statement.node.name if isinstance(statement.node, Definition) else ""
            vars(self.module).pop(name, None)  # An earlier version must not stand in for it.
            if isinstance(error, NameError) and error.name in self._unsure:
                self._lose(statement)  # Only a consequence of the stop.
            else:
                self.problems.append(self.problem(error, statement, name))
            return False
        return True


def _only_describes(node: ast.stmt, effects: Effects) -> bool:
    """Whether a statement imports and calls nothing but what schemas are written with.

    Any other call may reach the user's code, as a callback or an inherited method.
    """
    calls = (part.func for part in runs_now(node) if isinstance(part, ast.Call))
    return (
        not effects.acts
        and all(map(_SCHEMA_LIBRARIES.fullmatch, effects.imports - sys.stdlib_module_names))
        and all(_SCHEMA_CALLS.search(ast.unparse(function)) for function in calls)
    )


def _is_absent(error: BaseException) -> bool:
    """Whether an import found nothing, as opposed to failing halfway through a module."""
    frames = traceback.extract_tb(error.__traceback__)
    return isinstance(error, ImportError) and sum(f.name == "<module>" for f in frames) == 1


def _time_limit(node: ast.stmt) -> AbstractContextManager[None]:
    """Loading a library or an index can be slow, but a slow `while` is most likely endless."""
    if isinstance(node, Definition):
        return nullcontext()
    loops = any(isinstance(part, ast.While) for part in runs_now(node))
    return deadline(LOOP_SECONDS if loops else STATEMENT_SECONDS)
