import json
from pathlib import Path

import pytest

from toolstep.core.profiles import DEEPSEEK
from toolstep.toolbox.catalog import load_file
from toolstep.toolbox.lint import lint
from toolstep.toolbox.sources.declared import load_json

CASES = Path(__file__).parent / "cases" / "definitions"
RULES = {
    "01": ("signature-mismatch", "args"),
    "02": ("argument-swallowed", "config"),
    "04": ("signature-mismatch", "self"),
    "05": ("description-lost", "variety"),
    "07": ("alias-mismatch", "origin"),
    "09": ("does-not-load", "NotRequired"),
    "11": ("recursion-collapsed", "garden"),
    "13": ("tool-name-pattern", "name"),
    "14": ("free-dict", "readings"),
    "18": ("injected-argument-refused", "runtime"),
}


def found_in(catalog, strict=False):
    """(rule, severity, message) for each finding and each problem."""
    findings = lint(
        list(catalog.tools.values()), DEEPSEEK, "https://api.deepseek.com/beta", strict=strict
    )
    found = [(f.rule, f.severity, f.message.en) for each in findings.values() for f in each]
    return found + [("does-not-load", "error", problem.text.en) for problem in catalog.problems]


@pytest.mark.parametrize(("file", "case"), json.loads((CASES / "index.json").read_bytes()).items())
def test_a_reported_trap_is_found_and_a_sound_definition_has_no_error(file, case):
    found = found_in(load_file(CASES / file), strict="strict" in file)
    if case["trap"]:
        rule, named = RULES[file[:2]]
        assert any(rule == name and named in message for name, _, message in found), found
    else:
        assert "error" not in [severity for _, severity, _ in found], found


def define(signature, decorator="@tool", before="", doc="Fire the kiln today."):
    body = f'    """{doc}"""\n    open("ran", "w")'
    return f"{before}\n{decorator}\ndef fire({signature}) -> str:\n{body}"


def with_model(fields, signature):
    return define(signature, "@tool(args_schema=M)", f"class M(BaseModel):\n    {fields}")


def with_dict(required, signature):
    schema = {"type": "object", "properties": {"heat": {"type": "integer"}}, "required": required}
    return define(signature, f"@tool(args_schema={schema})")


def with_doc(text, decorator="@tool(parse_docstring=True)"):
    return define("heat: int, hours: int", decorator, doc=text.replace("\n", "\n    "))


RETRY = "from tenacity import retry"
PATTERN = "code: str = Field(pattern='^A[0-9]+$')\n    config: str"
TRAPS = [
    (define("kwargs: str"), "signature-mismatch", "kwargs"),
    (define("args: str = ''"), "signature-mismatch", "args"),
    (define("args: str", ""), "signature-mismatch", "args"),
    (define("callbacks: list[str]"), "signature-mismatch", "callbacks"),
    (define("run_manager: str = ''"), "signature-mismatch", "run_manager"),
    (define("_private: int"), "signature-mismatch", "_private"),
    (define("*heats: int"), "signature-mismatch", "heats"),
    (define("**heats: int"), "signature-mismatch", "heats"),
    (define("heat: int, /"), "signature-mismatch", "heat"),
    (define("config: str = 'slow'"), "argument-swallowed", "config"),
    (define("config: dict").replace("def ", "async def "), "argument-swallowed", "config"),
    (with_model(PATTERN, "code, config"), "argument-swallowed", "config"),
    (define("runtime: int"), "overwritten-by-agent", "runtime"),
    (define("runtime: str = 'gas'"), "overwritten-by-agent", "runtime"),
    (with_model("heat: int = Field(9, alias='Heat')", "heat"), "argument-swallowed", "heat"),
    (with_model("heat: int = Field(validation_alias='h')", "heat=0"), "alias-mismatch", "heat"),
    (with_model("heat: int", "celsius"), "signature-mismatch", "celsius"),
    (with_dict(["heat"], "celsius=0"), "signature-mismatch", "heat"),
    (with_dict([], "heat"), "call-fails", "heat"),
    (with_dict(["heat"], "heat"), "schema-not-enforced", "heat"),
    (define("heat: Optional[int]"), "optional-but-required", "heat"),
    (define("glaze: str = None"), "null-default-refused", "glaze"),
    (define("span: tuple[int, int]"), "tuple-without-items", "span"),
    (define("heat"), "untyped-parameter", "heat"),
    (define("heat: int"), "undescribed-parameter", "heat"),
    (define("").replace("-> str", "-> list[str]"), "result-not-text", "list[str]"),
    (define("", "", doc=""), "missing-description", "no description"),
    (define("", "@tool\n@retry", RETRY), "retry-hides-error", "RetryError"),
    (define("", "@retry\n@tool", RETRY), "does-not-load", "outermost"),
    (define("") + "\nagent = create_agent(m, [fire], prompt='')", "create-agent-prompt", "line 9"),
    ("old = Tool(name='old', func=len, description='Count.')", "legacy-tool", "__arg1"),
    ("class B(TypedDict, total=False):\n    day: str", "optional-key-required", "day"),
    (
        "class A(TypedDict, total=False):\n    day: str\nclass B(TypedDict):\n    a: list[A]",
        "optional-key-required",
        "day",
    ),
    (
        define("a: A", before="class A(BaseModel): b: list['B']\nclass B(BaseModel): a: A"),
        "recursion-collapsed",
        "in a",
    ),
    (define("") + "\n    yield 1", "body-never-runs", "generator"),
    (
        "async def _f(): ...\nf = StructuredTool.from_function(_f, description='Fire the kiln.')",
        "body-never-runs",
        "coroutine",
    ),
    (define("heat: int, user: Annotated[str, InjectedToolArg]"), "needs-a-graph", "user"),
    (define("most: float = float('inf')"), "does-not-load", "a finite number"),
    (define("self: str"), "call-fails", "self"),
    ("class N(BaseModel):\n    next: Optional['N'] = None", "recursion-collapsed", "next"),
    ("class K:\n    @tool\n    def fire(self):\n        'Fire.'", "signature-mismatch", "self"),
    (with_doc("Fire."), "does-not-load", "Args:"),
    (with_doc("Fire.\n\n参数:\n    heat: 温度\n"), "does-not-load", "Args:"),
    (with_doc("Fire.\n\n参数:\n    heat: 温度\n", ""), "description-lost", "heat"),
    (with_doc("Fire.\n\nArgs：\n    heat: 温度\n", ""), "description-lost", "heat"),
    (with_doc("Fire.\nArgs:\n    heat: Hot.\n", ""), "description-lost", "heat"),
    (with_doc("Fire.\n\n:param heat: Hot.\n", ""), "description-lost", "heat"),
    (with_doc("Fire.\n\nArgs:\n    heat: 温度\n    hours：小时\n"), "description-lost", "hours"),
    (with_doc("Fire.\n\nArgs:\n    fuel: Gas.\n"), "does-not-load", "fuel"),
    (with_doc("Fire.\n\nArgs:\n    fuel: Gas.\n", "@tool"), "documented-only", "fuel"),
]


@pytest.mark.parametrize(("code", "rule", "named"), TRAPS, ids=[f"{r}-{n}" for _, r, n in TRAPS])
def test_a_trap_is_found_without_running_the_tool(load, tmp_path, code, rule, named):
    found = found_in(load(code))
    assert any(name == rule and named in message for name, _, message in found), found
    assert not (tmp_path / "ran").exists()


SOUND = [
    "class K:\n    @staticmethod\n    @tool\n    def fire():\n        'Fire the kiln.'",
    define("title: str, 城市: str, state: str, store: str, cls: str"),
    define("config: RunnableConfig", before="from langchain_core.runnables import RunnableConfig"),
    define("heat: int, runtime: ToolRuntime", before="from langchain.tools import ToolRuntime"),
    define("call: Annotated[str, InjectedToolCallId]"),
    define("heat: int | None = None, *, day: date", before="from datetime import date"),
    define("", "@tool(response_format='content_and_artifact')").replace("> str", "> tuple"),
    define("", "@tool\n@retry(reraise=True)", RETRY),
    with_model("code: str = Field(pattern='^A[0-9]+$')", "code, debug=False"),
    with_model("heat: int", "**kwargs"),
    with_model(
        "model_config = ConfigDict(populate_by_name=True)\n    heat: int = Field(alias='h')", "heat"
    ),
    "class K(BaseTool):\n    name: str = 'k'\n    description: str = 'Fire the kiln.'\n"
    "    def _run(self, heat: int, run_manager=None) -> str: open('ran', 'w')",
    "class K:\n    def fire(self, heat: int):\n        'Fire the kiln.'\nfire = tool(K().fire)",
]


@pytest.mark.parametrize("code", SOUND)
def test_a_sound_definition_gets_at_most_advice_on_descriptions(load, tmp_path, code):
    catalog = load(code)
    assert len(catalog.tools) == 1
    assert {rule for rule, _, _ in found_in(catalog)} <= {"undescribed-parameter"}
    assert not (tmp_path / "ran").exists()


def test_strict_makes_a_free_dict_an_error_and_a_default_a_warning(load):
    found = found_in(load(define("notes: dict, heat: int = 9")), strict=True)
    assert {("free-dict", "error"), ("strict-requires-all", "warning")} <= {f[:2] for f in found}


def test_strict_reports_a_malformed_schema():
    text = '{"name": "fire", "parameters": {"type": "object", "properties": ["heat"]}}'
    assert "error" in [severity for _, severity, _ in found_in(load_json(text, "a.json"), True)]


def test_a_providers_finding_points_into_its_own_tool(load):
    tools = list(load("def ok(): ...\ndef 查询(): ...").tools.values())
    findings = lint(tools, DEEPSEEK)
    assert [f.pointer for f in findings["查询"] if f.severity == "error"] == ["/function/name"]
    assert not [f for f in findings["ok"] if f.severity == "error"]


def test_a_property_that_langchain_made_up_gets_no_advice_on_its_shape(load):
    assert {rule for rule, _, _ in found_in(load(define("**heats")))} == {"signature-mismatch"}
