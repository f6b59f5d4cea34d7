"""The manual is executed: every Python block, every `$ toolstep` line and every local link."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT, TOOLSTEP, free_port, serving, toolstep

PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def commands(page):
    lines = "".join(blocks(page, "console")).replace("\\\n", " ").splitlines()
    return [line.removeprefix("$ toolstep") for line in lines if line.startswith("$ toolstep")]


@pytest.fixture(scope="module")
def simulator():
    port = free_port()
    with serving([*TOOLSTEP, "simulate", "--port", port], port):
        yield f"http://127.0.0.1:{port}/v1"


@pytest.mark.parametrize(
    "code",
    [
        pytest.param(code, id=f"{page.name}-{number}")
        for page in PAGES
        for number, code in enumerate(blocks(page, "python"))
    ],
)
def test_a_python_block_runs(code, simulator):
    settings = {"DEEPSEEK_API_KEY": "key", "DEEPSEEK_API_BASE": simulator, "PYTHONPATH": str(ROOT)}
    env = os.environ | settings | {"PYTHONUTF8": "1"}
    done = subprocess.run(
        [sys.executable, "-c", code], env=env, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_a_pages_commands_run_in_order(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for command in commands(page):
        arguments, _, target = command.partition(" > ")
        done = toolstep(*shlex.split(arguments, comments=True))
        assert done.returncode in {0, 1}, f"{command}: {done.stderr}"
        assert "Traceback" not in done.stderr
        if target:
            (tmp_path / target.split()[0]).write_text(done.stdout, encoding="utf-8")


def test_local_links_lead_somewhere_and_the_readme_lists_every_page():
    linked = {}
    for page in PAGES:
        targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
        linked[page] = {(page.parent / target).resolve() for target in targets}
    assert [path for paths in linked.values() for path in paths if not path.exists()] == []
    assert set(PAGES) - linked[ROOT / "README.md"] == {ROOT / "README.md"}
