import json

import pytest
from langchain_core.utils.function_calling import convert_to_openai_tool

from toolstep.toolbox.catalog import load_catalog, load_file

ECHO = 'def echo(text: str) -> str:\n    """回声。"""\n    return text\n'


def test_every_kind_of_definition_is_found(load):
    catalog = load('''
        from os.path import join

        class Query(BaseModel):
            city: str

        class Booking(BaseModel):
            """Book."""
            day: str

        class Note(TypedDict):
            """Note."""
            text: str

        class Shout(BaseTool):
            name: str = "shout"
            description: str = "Shout."
            def _run(self, text: str): return text.upper()

        class Whisper(Shout):
            name: str = "whisper"

        class Unused(BaseTool):
            name: str = "unused"
            description: str = "Never instantiated."
            def _run(self): return ""

        def _private(): ...
        def plain(n: int): ...
        def wrapped(city: str): ...
        def _make(name): return StructuredTool.from_function(_private, name=name, description="x")

        whisper = Whisper()
        built = StructuredTool.from_function(wrapped, name="b", description="B", args_schema=Query)
        made = _make("made")
        tools = [built, Shout(), Tool(name="legacy", func=str.upper, description="Old.")]
    ''')
    assert not catalog.problems
    names = {"Booking", "Note", "shout", "whisper", "unused", "plain", "b", "made", "legacy"}
    assert set(catalog.tools) == names
    assert {name for name, tool in catalog.tools.items() if tool.spec.manual} == {"Booking", "Note"}
    for tool in catalog.tools.values():
        scope = {"__name__": "exported"}
        exec(tool.spec.source, scope)
        assert convert_to_openai_tool(scope[tool.variable]) == tool.spec.schema


def test_only_the_definitions_of_a_tutorial_run(load, call, tmp_path):
    catalog = load('''
        import json, absent_package
        from dotenv import load_dotenv
        from absent_chat import Chat
        load_dotenv()
        model = Chat()
        open("ran", "w")

        @tool
        def lookup(city: str) -> str:
            """Look up."""
            result = json.dumps(city)
            return result

        bound = model.bind_tools([lookup])
        result = bound.invoke("hi")
        for tool in [lookup]:
            print(tool.invoke({"city": open("ran", "w").name}))

        def ask(question):
            return bound.invoke(question)

        @tool
        def later() -> str:
            """Later."""
            return "later"

        if __name__ == "__main__":
            ask(input())
    ''')
    assert (list(catalog.tools), catalog.problems) == (["lookup", "later"], ())
    assert call(catalog.tools["lookup"], {"city": "x"}).content == '"x"'
    assert not (tmp_path / "ran").exists()


def test_the_statements_that_fill_a_tools_data_run_too(load, call):
    catalog = load("""
        import sqlite3
        db = sqlite3.connect(":memory:", check_same_thread=False)
        db.execute("create table t (n)")
        PRICES = {}; total = 1
        for n in range(3):
            PRICES[n] = n
        total += 1

        def _fill():
            db.execute("insert into t values (7)")
        _fill()

        def add_price(n):
            PRICES[n] = n

        def report():
            return [len(PRICES), total, *db.execute("select n from t").fetchone()]

        add_price(99)
        db.close()
    """)
    assert call(catalog.tools["report"]).content == "[3, 2, 7]"


def test_a_value_that_only_a_model_call_gives_is_reported(load):
    catalog = load("reply = model.invoke('hi')\ndef f():\n    return reply")
    [problem] = catalog.problems
    assert (problem.line, "needs reply" in problem.text.en) == (4, True)


def test_a_broken_definition_names_its_line_and_leaves_the_others(load):
    catalog = load("@tool\ndef bare(n: int): ...\n" + ECHO)
    [problem] = catalog.problems
    assert (problem.name, problem.line, list(catalog.tools)) == ("bare", 4, ["echo"])
    assert "docstring" in problem.text.zh


@pytest.mark.parametrize(
    ("name", "data", "said"),
    [
        ("a.py", b"x = 1\ndef f(:\n", "SyntaxError"),
        ("a.py", b"def f(): ...\0", "null bytes"),
        ("a.py", ECHO.encode("gbk"), "UTF-8"),
        ("a.py", ECHO.encode("utf-16"), "UTF-8"),
        ("a.json", b"[{", "Not valid JSON"),
        ("a.json", b'[{"description": "x"}]', "no name"),
        ("a.txt", b"", ".py or .json"),
    ],
)
def test_a_broken_file_is_a_problem(tmp_path, name, data, said):
    (tmp_path / name).write_bytes(data)
    catalog = load_catalog([tmp_path / name])
    [problem] = catalog.problems
    assert said in problem.text.en
    assert "get_weather" in catalog.tools


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_bom_and_line_endings_change_nothing(tmp_path, newline):
    (tmp_path / "clean.py").write_text(ECHO, encoding="utf-8")
    (tmp_path / "saved.PY").write_text(ECHO, encoding="utf-8-sig", newline=newline)
    clean, saved = (load_file(tmp_path / name).tools["echo"] for name in ("clean.py", "saved.PY"))
    assert saved.spec == clean.spec


def test_postponed_and_quoted_annotations_resolve(tmp_path):
    (tmp_path / "a.py").write_text(
        "from __future__ import annotations\nfrom datetime import date\n"
        "from pydantic import BaseModel\nclass Trip(BaseModel):\n    date: date\n"
        "def go(trip: Trip, others: list['Trip']): ...",
        encoding="utf-8",
    )
    trip = load_file(tmp_path / "a.py").tools["go"].parameters["properties"]["trip"]
    assert trip["properties"]["date"]["format"] == "date"


@pytest.mark.parametrize("module", ["rates", ".rates"])
def test_an_edit_to_a_file_or_its_neighbour_is_picked_up(tmp_path, call, module):
    def rate(folder):
        return call(load_file(tmp_path / folder / "a.py").tools["rate"]).content

    for folder, value in [("x", 1), ("y", 2)]:
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "rates.py").write_text(f"RATE = {value}", encoding="utf-8")
        code = f"from {module} import RATE\ndef rate():\n    return RATE"
        (tmp_path / folder / "a.py").write_text(code, encoding="utf-8")
    assert (rate("x"), rate("y")) == ("1", "2")
    (tmp_path / "x" / "rates.py").write_text("RATE = 30", encoding="utf-8")
    assert rate("x") == "30"
    (tmp_path / "x" / "a.py").write_text(code + " + 1", encoding="utf-8")
    assert rate("x") == "31"


def test_an_unchanged_catalog_holds_the_same_tools_and_a_named_file_wins(tmp_path):
    (tmp_path / "a.py").write_text("def add(): ...", encoding="utf-8")
    first, second = (load_catalog([tmp_path / "a.py"]).tools for _ in range(2))
    assert all(first[name] is second[name] for name in first)
    assert first["add"].origin == "file"


@pytest.mark.parametrize(
    "wrap",
    [
        lambda f: {"messages": [], "tools": [{"type": "function", "function": f}]},
        lambda f: [{"type": "function", "function": f}],
        lambda f: f,
        lambda f: [{"name": f["name"], "input_schema": f["parameters"]}],
    ],
)
def test_tool_json_gives_tools_whose_results_are_typed(tmp_path, wrap):
    function = {"name": "ping", "parameters": {"type": "object", "properties": {}}}
    (tmp_path / "a.json").write_text(json.dumps(wrap(function)), encoding="utf-8-sig")
    spec = load_file(tmp_path / "a.json").tools["ping"].spec
    assert (spec.schema, spec.manual) == ({"type": "function", "function": function}, True)


SEEN = "seen = {}\ndef look() -> str:\n    return str(seen)\n"


@pytest.mark.parametrize(
    "rest",
    [
        "while True:\n    seen[input()] = 1",
        "import getpass\nseen['key'] = getpass.getpass()",
        "!pip install langchain\n%load_ext dotenv",
        "```python\nif seen:\n\xa0\xa0print(seen)\n```",
        "def route(state: object): ...\ngraph.add_conditional_edges('chat', route)",
        "def logged(body):\n    def wrapper(): ...\n    return wrapper",
    ],
)
def test_the_rest_of_a_tutorial_is_neither_run_nor_offered(load, rest):
    catalog = load(SEEN + rest)
    assert (list(catalog.tools), catalog.problems) == (["look"], ())


def test_an_endless_loop_in_a_file_is_stopped_and_leaves_its_tools_usable(load, monkeypatch):
    monkeypatch.setattr("toolstep.toolbox.loader.LOOP_SECONDS", 0.05)
    catalog = load(SEEN + "while True:\n    try: seen[1] = 1\n    except Exception: pass")
    assert list(catalog.tools) == ["look"]
    assert ["endless" in problem.text.en for problem in catalog.problems] == [True]


def test_a_function_that_asks_the_user_is_still_a_tool(load):
    code = "def ask(text: str): return input(text)\nagent = create_agent(model, [ask])"
    assert list(load(code).tools) == ["ask"]
