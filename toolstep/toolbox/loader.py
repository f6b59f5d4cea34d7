"""Loading the tools in Python that is not a file, and the parts of that which files share."""

import ast
import linecache
import re
import sys
import textwrap
from types import ModuleType
from zlib import crc32

from toolstep.core.syntax import parse_python
from toolstep.toolbox.python.execution import Execution
from toolstep.toolbox.python.failures import failure_text
from toolstep.toolbox.python.finder import Finder
from toolstep.toolbox.python.home_thread import HomeThread
from toolstep.toolbox.python.restrictions import restricted
from toolstep.toolbox.python.script import Script
from toolstep.toolbox.tool import Catalog, Origin

_NOT_PYTHON = re.compile(
    r"^(?=[!%]\s*(?:pip|uv|conda)\d?\s|%%?(?:capture|load_ext|autoreload|matplotlib|time)|```)",
    re.MULTILINE,
)
"""Before a Markdown fence, or a notebook's command that the code after it can do without."""


def tidy(code: str) -> str:
    """Code as it is copied from a page or a notebook, or saved on Windows, made ready to parse."""
    code = re.sub(r"\r\n?", "\n", code.removeprefix("\ufeff"))
    if _NOT_PYTHON.search(code) or "\xa0" in code:
        try:
            parse_python(code)  # Inside a string, these are meant.
        except (SyntaxError, ValueError):
            code = _NOT_PYTHON.sub("# ", code).replace("\xa0", " ")
    # Dedenting also empties lines of spaces, which can change how a docstring is parsed.
    return code if re.search(r"^\S", code, re.MULTILINE) else textwrap.dedent(code)


def private_name(file: str) -> str:
    """A module name for code that cannot have its own."""
    return f"toolstep_tools_{crc32(file.encode(errors='replace')):08x}"


def parse(code: str, file: str) -> Script:
    """Raises SyntaxError wherever Python would refuse to start."""
    code = tidy(code)
    linecache.cache[file] = (len(code), None, code.splitlines(keepends=True), file)
    compile(code, file, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    return Script(code, file)


def load_python(code: str, file: str, origin: Origin) -> Catalog:
    """The tools in code that is not a file. `file` is what errors call it."""
    return run_python(code, file, origin)[0]


def run_python(code: str, file: str, origin: Origin) -> tuple[Catalog, ModuleType]:
    """Like `load_python`, with the module that the code ran in."""
    # Pydantic looks postponed annotations up in sys.modules.
    module = sys.modules[private_name(file)] = ModuleType(private_name(file))
    home = HomeThread()

    def load() -> Catalog:
        with restricted(offline=origin == "pasted"):
            execution = Execution(parse(code, file), module, file)
            execution.run()
            return Finder(execution, origin, home).catalog()

    try:
        return home.run(load), module
    except Exception as error:  # Mostly syntax. One file must never take the others down.
        return unreadable(file, error), module


def unreadable(file: str, error: Exception) -> Catalog:
    """Return the catalog of code that could not be run at all, as for a syntax error."""
    return Catalog.failed(file, failure_text(error), getattr(error, "lineno", None) or 0)
