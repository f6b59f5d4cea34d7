"""From an edit to five schemas, beside a fresh process; and a file of 200 tools."""

import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path

from benchmarks.report import race, report
from toolstep.core.profiles import DEEPSEEK
from toolstep.toolbox.catalog import load_catalog, load_file
from toolstep.toolbox.lint import lint
from toolstep.toolbox.pasted import style_columns

IMPORTS = """from langchain_core.tools import tool
from langchain_core.utils.function_calling import convert_to_openai_tool
"""
TOOL = '''

@tool(parse_docstring=True)
def book_{n}(name: str, guests: int = 2, outside: bool = False) -> str:
    """Book a table in restaurant {n}.

    Args:
        name: Who it is for.
        guests: How many people.
        outside: Whether to sit outside.
    """
    return name
'''
_edits = count()


def fresh_process(code: str) -> None:
    subprocess.run([sys.executable, "-"], input=code.encode(), check=True)


def edit() -> None:
    n = next(_edits)  # New code each time, so that no cache answers.
    columns = style_columns(IMPORTS + TOOL.format(n=n), f"book_{n}")
    assert sum(column.schema is not None for column in columns) == 5


def many_tools(folder: Path) -> None:
    code = IMPORTS + "".join(TOOL.format(n=n) for n in range(200))
    path = folder / "many.py"

    def load() -> None:
        path.write_text(f"{code}# {next(_edits)}", encoding="utf-8")
        assert len(load_file(path).tools) == 200

    def by_hand() -> None:
        scope: dict[str, object] = {}
        exec(code + "[convert_to_openai_tool(globals()[f'book_{n}']) for n in range(200)]", scope)

    def rerun() -> None:
        lint(list(load_catalog([path], saved=False).tools.values()), DEEPSEEK)

    load()
    ours, baseline = race(load, by_hand, rounds=3)
    report("Load 200 tools", ours, baseline, "exec and convert them", at_most=2)
    rerun()
    ours, baseline = race(rerun, by_hand, rounds=3)
    report("List and lint them again", ours, baseline, "exec and convert them", at_most=0.01)


def main() -> None:
    edit()
    ours, baseline = race(edit, lambda: fresh_process(IMPORTS), rounds=9)
    report("Edit to five schemas", ours, baseline, "a fresh process's import", at_most=0.1)
    with tempfile.TemporaryDirectory() as folder:
        many_tools(Path(folder))


if __name__ == "__main__":
    main()
