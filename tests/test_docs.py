"""The manual is executed: every Python block, every `$ toolstep` line and every local link."""

import json
import re
import runpy
import shlex
import shutil

import pytest
from langchain_core.tools import tool

from tests.support import ROOT, TOOLSTEP, free_port, serving, toolstep

PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])

DOCTOR = "doctor examples/refused-request.json"
EVAL = "eval examples/desk_suite.csv --tools-file examples/desk"
SCHEMA = "schema examples/my_tools.py"
WEATHER = 'run "What\'s the weather in Paris and Rome?"'
RESULTS = {
    DOCTOR: (1, r"error /messages/1 \[reasoning-missing"),
    f"{DOCTOR} --fix": (1, '"reasoning_content": " "'),
    f"{DOCTOR} --provider kimi --json": (1, '"provider":"kimi"'),
    f"{EVAL}_vague.py": (0, "Accuracy: 12.5%"),
    f"{EVAL}_clear.py --baseline last": (0, r"\+87.5 points over 8 paired questions"),
    f"{EVAL}_clear.py --provider simulator --min-accuracy 0.9 --json": (0, '"accuracy":1.0'),
    SCHEMA: (0, '"name": "get_order_status"'),
    f"{SCHEMA} --provider openai --strict --json": (0, '"strict":true'),
    WEATHER: (0, "- Rome: sunny"),
    f"{WEATHER} --api messages --thinking": (0, "- Rome: sunny"),
    f"{WEATHER} --thinking": (0, "- Rome: sunny"),
    'run "杭州的天气怎么样？" --tool get_weather --thinking --client chatopenai': (1, "HTTP 400"),
    'run "What is 12 times 7?" --tool calculator --tool-choice calculator --json': (0, "is 84"),
    'run "What is the status of order A20931?" --tools-file examples/my_tools.py': (0, "shipped"),
    "runs import examples/refused-request.json": (0, r"^[0-9a-f]{12}$"),
    "runs list --json": (0, '"title":"What is the weather in Hangzhou'),
}
"""Each command's exit status, and a pattern in its standard output or, with none, its errors."""
PRINTED = {"doctor.md": "error /messages/0", "reasoning-content-400.md": "Sunny, 25 C"}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def commands(page):
    lines = "".join(blocks(page, "console")).replace("\\\n", " ").splitlines()
    return [line.removeprefix("$ toolstep ") for line in lines if line.startswith("$ toolstep")]


@pytest.fixture(scope="module")
def simulator():
    port = free_port()
    with serving([*TOOLSTEP, "simulate", "--port", port], port):
        yield f"http://127.0.0.1:{port}/v1"


@tool
def get_weather(city: str) -> str:
    """Get the weather in a city."""
    return f"{city}: sunny"


def answer_after_a_tool_call(model):
    """Stock clients get the 400 on the second request."""
    model, messages = model.bind_tools([get_weather]), ["What's the weather in Rome?"]
    reply = model.invoke(messages)
    return model.invoke([*messages, reply, *map(get_weather.invoke, reply.tool_calls)]).content


@pytest.mark.parametrize(
    ("page", "code"),
    [
        pytest.param(page.name, code, id=f"{page.name}-{number}")
        for page in PAGES
        for number, code in enumerate(blocks(page, "python"))
    ],
)
def test_a_python_block_does_what_it_shows(page, code, simulator, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("DEEPSEEK_API_KEY", "key")
    monkeypatch.setenv("DEEPSEEK_API_BASE", simulator)
    monkeypatch.setenv("DEEPSEEK_BASE_URL", simulator)
    (tmp_path / "block.py").write_text(code, encoding="utf-8")
    model = runpy.run_path("block.py", run_name="__main__").get("model")
    if printed := capsys.readouterr().out:
        assert PRINTED[page] in printed
    if model:
        assert "Rome: sunny" in answer_after_a_tool_call(model)
    assert printed or model or "assert " in code, "nothing checks this block's result"


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_a_pages_commands_give_what_it_says_in_order(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for command in commands(page):
        assert command in RESULTS, "add what this example should give to RESULTS"
        status, pattern = RESULTS[command]
        done = toolstep(*shlex.split(command, comments=True))
        assert done.returncode == status, f"{command}: {done.stderr}"
        assert "Traceback" not in done.stderr
        assert re.search(pattern, done.stdout or done.stderr), f"{command}: {done.stdout}"
        if "--json" in command or "--fix" in command:
            assert json.loads(done.stdout)


def test_local_links_lead_somewhere_and_the_readme_lists_every_page():
    linked = {}
    for page in PAGES:
        targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
        linked[page] = {(page.parent / target).resolve() for target in targets}
    assert [path for paths in linked.values() for path in paths if not path.exists()] == []
    assert set(PAGES) - linked[ROOT / "README.md"] == {ROOT / "README.md"}
