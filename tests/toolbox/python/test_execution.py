import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from toolstep.toolbox.catalog import load_file
from toolstep.toolbox.pasted import load_pasted, style_columns
from toolstep.toolbox.pasted.worker import Worker

SCRIPTS = Path(__file__).parents[1] / "cases" / "scripts"
LOOK = '@tool\ndef look() -> str:\n    """Look."""\n    return "seen"\n'
MODEL = "from langchain_openai import ChatOpenAI\nllm = ChatOpenAI()\n"


@pytest.fixture(params=["file", "paste"])
def script(request):
    """The catalog of a sample script, named as a file or pasted."""
    if request.param == "file":
        return lambda name: load_file(SCRIPTS / name)
    return lambda name: load_pasted((SCRIPTS / name).read_text("utf-8"), worker=Worker())


@pytest.fixture
def orders(tmp_path):
    """Counts the rows of a real database in the working directory."""

    def run(sql):
        with closing(sqlite3.connect(tmp_path / "orders.db", isolation_level=None)) as db:
            return db.execute(sql).fetchall()

    run("create table orders as select 1 as id, 'paid' as status")
    return lambda: len(run("select * from orders"))


def test_a_script_that_moves_to_a_scratch_folder_spares_the_real_database(script, orders):
    assert list(script("scratch_dir.py").tools) == ["order_status"]
    assert orders() == 1


def test_a_tools_source_spares_it_too(tmp_path, orders):
    source = load_file(SCRIPTS / "scratch_dir.py").tools["order_status"].spec.source
    subprocess.run([sys.executable, "-c", source], cwd=tmp_path, check=True)
    assert orders() == 1


def test_the_five_styles_repeat_no_effect(tmp_path):
    log = tmp_path / "log"
    code = f"size = open({str(log)!r}, 'a').write('x')\ndef f(n: int = size):\n    'Go.'"
    assert sum(bool(column.schema) for column in style_columns(code, "f")) >= 4
    assert log.read_text("utf-8") == "x"


def test_a_dry_run_deletes_nothing(script, call, tmp_path):
    (tmp_path / "report.txt").touch()
    [tool] = script("dry_run.py").tools.values()
    assert call(tool).content == "would delete report.txt"


def test_data_that_a_call_fills_in_is_there(script, call):
    [tool] = script("filled_by_a_call.py").tools.values()
    assert call(tool, {"item": "apple"}).content == "apple: 12 in stock"


def test_a_sqlite_connection_works_in_parallel_calls(script, call):
    tool = script("sqlite_connection.py").tools["db_stock"]
    with ThreadPoolExecutor(8) as pool:
        outcomes = pool.map(call, [tool] * 8, [{"item": "apple"}] * 8)
    assert {outcome.content for outcome in outcomes} == {"(12,)"}


def test_async_calls_share_one_event_loop(load, call):
    code = "import asyncio\nLOOPS = set()\nasync def f():\n"
    code += "    LOOPS.add(asyncio.get_running_loop())\n    return len(LOOPS)"
    tool = load(code).tools["f"]
    assert [call(tool).content, call(tool).content] == ["1", "1"]


@pytest.mark.parametrize(
    "stop",
    [
        "import absent_package",
        "import sys; sys.exit('no')",
        "if input() != 'y': exit()",
        "@tool\ndef undocumented(): ...",
    ],
)
def test_after_a_stop_nothing_has_an_effect_and_tools_only_show_schemas(load, tmp_path, stop):
    catalog = load(f"{stop}\nopen('ran', 'w').close()\n{LOOK}")
    assert (catalog.tools, (tmp_path / "ran").exists()) == ({}, False)
    problem = catalog.problems[-1]
    assert (problem.line, problem.schema["function"]["name"]) == (4 + stop.count("\n"), "look")


def test_a_tool_above_a_failure_works_unless_set_up_was_lost(load):
    assert list(load(f"{LOOK}import absent_package").tools) == ["look"]
    assert not load(f"{LOOK}import absent_package\nabsent_package.go_safely()").tools


@pytest.mark.parametrize(
    "demo",
    [
        MODEL + "print(llm.bind_tools([look]).invoke('hi').tool_calls)",
        "from absent_chat import Chat\nmodel = Chat()\nreply = model.invoke('hi')\nprint(reply)",
        "from langchain_absent import ChatAbsent\nx = ChatAbsent()\nx('hi').pretty_print()",
        "from openai import OpenAI\nc = OpenAI()\nr = c.chat.completions.create(model='m')",
        "from langchain.agents import AgentExecutor\nAgentExecutor(tools=[look]).run('hi')",
        "import requests\nURL = 'http://127.0.0.1:9/chat/completions'\nr = requests.post(URL)",
        "import os, getpass\nif 'A_KEY' not in os.environ: os.environ['A_KEY'] = getpass.getpass()",
        "while True:\n    text = input()\n    if text == 'q': break\n    print(text.upper())",
        MODEL + "def ask(text):\n    return llm.invoke(text)\nask('hi')",
        MODEL + "import asyncio\nasync def main(): await llm.ainvoke('hi')\nasyncio.run(main())",
        MODEL + "from concurrent.futures import ThreadPoolExecutor\n"
        "def ask(text): return llm.invoke(text)\n"
        "with ThreadPoolExecutor() as pool: replies = list(pool.map(ask, 'ab'))",
        MODEL + "replies = list(map(llm.invoke, 'ab'))",
        MODEL + "for reply in llm.batch_as_completed(['a', 'b']): print(reply)",
        MODEL + "reply = await llm.ainvoke('hi')",
        """from langchain.agents import create_agent
agent = create_agent("openai:gpt-5", tools=[look])
for chunk in agent.stream({"messages": [("user", "hi")]}):
    chunk["messages"][-1].pretty_print()""",
        MODEL
        + """from langchain_core.messages import HumanMessage
messages = [HumanMessage("hi")]
reply = llm.bind_tools([look]).invoke(messages)
messages.append(reply)
for asked in reply.tool_calls:
    messages.append({"look": look}[asked["name"]].invoke(asked))
print(llm.invoke(messages).content)""",
        MODEL
        + """from langgraph.graph import StateGraph, MessagesState
def chat(state): return {"messages": [llm.invoke(state["messages"])]}
builder = StateGraph(MessagesState)
builder.add_node("chat", chat)
builder.set_entry_point("chat")
graph = builder.compile()
graph.invoke({"messages": []})""",
    ],
)
def test_a_tutorials_demo_is_left_out_and_the_rest_runs(load, call, tmp_path, demo):
    catalog = load(f"{LOOK}{demo}\nopen('ran', 'w').close()\n{LOOK.replace('look', 'later')}")
    assert (list(catalog.tools), catalog.problems) == (["look", "later"], ())
    assert (call(catalog.tools["later"]).content, (tmp_path / "ran").exists()) == ("seen", True)
    assert catalog.left_out


def test_code_that_only_resembles_the_demo_runs(load, call):
    catalog = load(
        MODEL + "for q in 'ab': print(llm.invoke(q), [tool for tool in q])\n"
        "from langchain_core.runnables import RunnableLambda\n"
        "SEEN = []\n"
        "chain = RunnableLambda(str.upper)\n"
        "for q in 'cd': SEEN.append(chain.invoke(q))\n"
        "@tool\ndef seen():\n    'Seen.'\n    return ''.join(SEEN)"
    )
    assert call(catalog.tools["seen"]).content == "CD"


def test_only_the_model_code_is_listed_as_left_out(load):
    [left_out] = load(f"{MODEL}{LOOK}look.invoke({{}})\nllm.invoke('hi')").left_out
    assert left_out.lines == (4, 5, 11)


@pytest.mark.parametrize(
    "rest",
    [
        "!pip install langchain\n%load_ext dotenv",
        "```python\nif look:\n\xa0\xa0print(look)\n```",
        "def logged(body):\n    def wrapper(): ...\n    return wrapper",
        "def make(name):\n    return StructuredTool.from_function(print, name=name)",
        "double = lambda n: 2 * n",
        "def get_tools():\n    return [look]",
        "def build() -> list[BaseTool]: ...",
        "while True:\n    if input() == 'q': exit()\nprint('bye')",
        "import argparse\nargparse.ArgumentParser().parse_args()",
    ],
)
def test_the_rest_of_a_script_is_no_tool_and_no_problem(load, rest):
    catalog = load(LOOK + rest)
    assert (list(catalog.tools), catalog.problems) == (["look"], ())


def test_a_notebook_command_that_matters_is_not_dropped(load):
    assert "SyntaxError" in load(f"%cd scratch\n{LOOK}").problems[0].text.en


def test_a_model_that_a_tool_uses_is_built_but_not_called(load, call):
    catalog = load('''
        from langchain_core.language_models import FakeListChatModel
        llm = FakeListChatModel(responses=["first", "second"])

        @tool
        def summarize(text: str) -> str:
            """Summarize."""
            return llm.invoke(text).content

        print(summarize.invoke("a"), llm.invoke("b"))
    ''')
    assert call(catalog.tools["summarize"], {"text": "c"}).content == "first"


def test_a_tool_that_needs_a_left_out_value_is_not_offered(load):
    catalog = load("city = input()\ndef f():\n    return city")
    [problem] = catalog.problems
    assert (catalog.tools, problem.line, "needs city" in problem.text.en) == ({}, 4, True)


@pytest.mark.parametrize(
    "code",
    [
        "sorted([1], key=lambda _: open('ran', 'w'))",
        "functools.partial(open, 'ran', 'w')()",
        "_Child()",
        "files.copy(__file__, 'ran')",
    ],
)
def test_after_a_stop_no_effect_runs_through_a_callback_a_parent_or_an_alias(load, tmp_path, code):
    parent = "class _Parent:\n    def __init__(self): open('ran', 'w')\nclass _Child(_Parent): ..."
    catalog = load(f"import functools, shutil\nfiles = shutil\n{parent}\n1 / 0\nx = {code}\n{LOOK}")
    assert catalog.problems[-1].schema and not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("loop", "offered"),
    [
        ("for row in ROWS: row['summary'] = llm.invoke(row['text'])", False),
        ("for n, row in enumerate(ROWS): row.update(summary=llm.invoke(n))", False),
        ("for row in ROWS: print(llm.invoke(row['text'].title()))", True),
        ("seen = [ROWS]\nseen.append(llm.invoke('hi'))", True),
    ],
)
def test_a_tool_is_not_offered_if_a_model_would_have_filled_in_its_rows(load, loop, offered):
    catalog = load(f"{MODEL}ROWS = [{{'text': 'a'}}]\n{loop}\ndef rows():\n    return ROWS")
    assert ("rows" in catalog.tools) == offered


def test_a_model_call_or_a_prompt_hidden_in_a_neighbour_stops_the_load(load, tmp_path, provider):
    client = f"openai.OpenAI(api_key='x', base_url={provider.url!r})"
    for name, code in {"pays": f"import openai\n{client}.models.list()", "asks": "input()"}.items():
        (tmp_path / f"{name}.py").write_text(code, encoding="utf-8")
        catalog = load(f"import {name}\n{LOOK}")
        assert (catalog.tools, "while it loads" in catalog.problems[0].text.en) == ({}, True)


@pytest.mark.parametrize(
    "code",
    [
        "asyncio.run(chat.ainvoke('hi'))",
        "async def main(): [_ async for _ in chat.astream('hi')]\nasyncio.run(main())",
        "asyncio.run(chat.async_client.create(model='m', messages=[]))",
        "try: chat.invoke('hi')\nexcept BaseException: pass",
    ],
)
def test_a_hidden_model_call_stops_the_load_even_if_async_or_caught(load, tmp_path, provider, code):
    (tmp_path / "pays.py").write_text(
        "import asyncio\nfrom langchain_openai import ChatOpenAI\n"
        f"chat = ChatOpenAI(api_key='x', base_url={provider.url!r})\n{code}",
        encoding="utf-8",
    )
    [problem] = load("import pays").problems
    assert ("may not call a model" in problem.text.en, provider.seen) == (True, [])


def test_an_endless_loop_is_stopped(load, monkeypatch):
    monkeypatch.setattr("toolstep.toolbox.python.execution.LOOP_SECONDS", 0.05)
    catalog = load("while True:\n    try: n = 1\n    except Exception: pass")
    assert ["endless" in problem.text.en for problem in catalog.problems] == [True]


def test_a_function_that_asks_the_user_is_still_a_tool(load):
    code = "def ask(text: str): return input(text)\nagent = create_agent('m', [ask])"
    assert list(load(code).tools) == ["ask"]


def test_a_paste_cannot_load_the_keys_from_dotenv(call, tmp_path):
    (tmp_path / ".env").write_text("SOME_KEY=a-secret", encoding="utf-8")
    code = "import os, dotenv\ndotenv.load_dotenv('.env')\ndef f(): return os.getenv('SOME_KEY')"
    assert call(load_pasted(code, worker=Worker()).tools["f"]).content == "null"
