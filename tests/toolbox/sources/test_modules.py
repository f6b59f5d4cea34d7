from pathlib import Path
from textwrap import dedent

import pytest

from toolstep.core.variables import pinned
from toolstep.toolbox.catalog import load_file
from toolstep.toolbox.pasted import load_pasted
from toolstep.toolbox.pasted.worker import Worker
from toolstep.toolbox.sources.cache import retry_failed_loads

TOOLS = '''
    from langchain_core.tools import BaseToolkit, tool
    from ..settings import CART

    @tool
    def buy() -> int:
        """Buy."""
        CART.append(1)
        return len(CART)

    def count() -> int:
        return len(CART)

    class Kit(BaseToolkit):
        def get_tools(self): return [buy]

    def make_tools(): return [buy]

    ALL_TOOLS, kit, SIZE = [buy, count], Kit(), 3
'''


def write(files):
    for name, code in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(dedent(code), encoding="utf-8")


@pytest.fixture
def shop():
    write(
        {
            "shop/__init__.py": "",
            "shop/settings.py": "CART = []",
            "shop/tools/__init__.py": "from .cart import ALL_TOOLS",
            "shop/tools/cart.py": TOOLS,
            "entry.py": "from shop.tools import ALL_TOOLS",
            "agent.py": """
                from langchain.agents import create_agent
                from shop.tools import ALL_TOOLS
                agent = create_agent("openai:gpt-5", ALL_TOOLS)
            """,
        }
    )


@pytest.mark.parametrize(
    ("target", "names"),
    [
        ("shop/tools/cart.py", ["buy", "count"]),
        ("shop/tools", ["buy", "count"]),
        ("entry.py", ["buy", "count"]),
        ("agent.py", ["buy", "count"]),
        ("shop.tools", ["buy", "count"]),
        ("shop.tools:ALL_TOOLS", ["buy", "count"]),
        ("shop.tools.cart:kit", ["buy"]),
        ("shop/tools/cart.py:count", ["count"]),
    ],
)
def test_tools_in_a_package_load_however_they_are_named(shop, call, target, names):
    catalog = load_file(Path(target))
    assert (list(catalog.tools), catalog.problems) == (names, ())
    assert call(catalog.tools[names[0]]).ok


@pytest.mark.parametrize(
    ("target", "said"),
    [
        ("agent:agent", "Name the list of tools"),
        ("shop.tools.cart:make_tools", "TOOLS = make_tools(...)"),
        ("shop.tools.cart:SIZE", "is not a tool"),
        ("shop.tools.cart:absent", "nothing named absent"),
        ("shop.absent", "no Python module"),
    ],
)
def test_naming_something_else_says_what_to_do(shop, target, said):
    catalog = load_file(Path(target))
    assert (catalog.tools, [said in problem.text.en for problem in catalog.problems]) == (
        {},
        [True],
    )


def test_files_of_one_project_share_their_modules(shop, call):
    buy = load_file(Path("entry.py")).tools["buy"]
    count = load_file(Path("shop.tools.cart:count")).tools["count"]
    assert [call(buy).content, call(count).content] == ["1", "1"]


def test_a_package_needs_no_init_file(call):
    write({"ns/rates.py": "N = 7", "ns/in_/a.py": "from ..rates import N\ndef f(): return N"})
    assert call(load_file(Path("ns/in_/a.py")).tools["f"]).content == "7"


def test_a_package_does_not_carry_on_past_its_modules_failure():
    write({"pkg/__init__.py": "from . import a\nopen('ran', 'w')", "pkg/a.py": "1 / 0"})
    [problem] = load_file(Path("pkg/a.py")).problems
    assert (Path(problem.file).name, problem.line, Path("ran").exists()) == ("a.py", 1, False)


def test_a_failure_in_the_package_names_its_own_file():
    write({"pkg/__init__.py": "\n1 / 0", "pkg/a.py": "def f(): ..."})
    [problem] = load_file(Path("pkg/a.py")).problems
    assert (Path(problem.file).name, problem.line) == ("__init__.py", 2)


@pytest.mark.parametrize("name", ["json.py", "pytest.py", "01 first.v2.py"])
def test_a_file_may_have_any_name(name):
    write({f"odd/{name}": "def f(): ..."})
    assert list(load_file(Path("odd", name)).tools) == ["f"]


def test_a_declared_encoding_is_honoured():
    Path("a.py").write_bytes('# coding: gbk\ndef f():\n    """回声。"""'.encode("gbk"))
    assert load_file(Path("a.py")).tools["f"].description == "回声。"


def test_a_path_is_read_from_where_toolstep_started():
    write({"a.py": "import os\nos.chdir('sub')", "b.py": "def f(): ...", "sub/b.py": ""})
    with pinned():
        load_file(Path("a.py"))
        assert list(load_file(Path("b.py")).tools) == ["f"]


@pytest.mark.parametrize("kind", ["file", "paste"])
def test_installing_a_missing_package_mends_a_failed_load(tmp_path, monkeypatch, kind):
    site, code = tmp_path / "site-packages", f"import late_{kind}\ndef f(): ..."
    site.mkdir()
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site))
    write({"code/a.py": code})
    worker = Worker()

    def load():
        return load_file(Path("code/a.py")) if kind == "file" else load_pasted(code, worker=worker)

    assert not load().tools
    (site / f"late_{kind}.py").touch()
    assert list(load().tools) == ["f"]


def test_a_failed_load_repeats_its_effects_only_when_asked():
    write({"code/a.py": "with open('log', 'a') as log: log.write('x')\n1 / 0"})
    for _ in range(2):
        load_file(Path("code/a.py"))
    assert Path("log").read_text("utf-8") == "x"
    retry_failed_loads()
    load_file(Path("code/a.py"))
    assert Path("log").read_text("utf-8") == "xx"


@pytest.mark.parametrize("rest", ["", "tools = kit.get_tools()"])
def test_a_toolkits_tools_are_offered_once(load, rest):
    catalog = load(f"""
        class Kit(BaseToolkit):
            def get_tools(self): return [Tool(name="shout", func=str.upper, description="Shout.")]
        kit = Kit()
        {rest}
    """)
    assert (list(catalog.tools), catalog.problems) == (["shout"], ())
