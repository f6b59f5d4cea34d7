from pathlib import Path

import pytest
from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode

from toolstep.core.profiles import DEEPSEEK
from toolstep.core.wire import ToolCall
from toolstep.toolbox.catalog import load_file
from toolstep.toolbox.execute import execute
from toolstep.toolbox.lint import lint
from toolstep.toolbox.pasted import load_pasted

SCRIPTS = Path(__file__).parents[1] / "cases" / "scripts"
FILE = SCRIPTS / "graph_tools.py"


@pytest.fixture(params=["file", "paste"])
def tools(request):
    return (
        load_file(FILE) if request.param == "file" else load_pasted(FILE.read_text("utf-8"))
    ).tools


def test_a_command_gives_the_message_and_update_that_langgraph_gives(tools):
    class State(MessagesState):
        cart: list

    scope = {}
    exec(tools["add_to_cart"].spec.source, scope)
    graph = StateGraph(State).add_node("t", ToolNode([scope["add_to_cart"]])).add_edge(START, "t")
    asked = AIMessage("", tool_calls=[{"name": "add_to_cart", "args": {"item": "茶"}, "id": "1"}])
    state = {"messages": [asked], "cart": ["pen"]}
    theirs = graph.compile().invoke(state)
    ours = execute(tools["add_to_cart"], ToolCall("1", "add_to_cart", '{"item": "茶"}'), 30, state)
    assert (ours.content, ours.update) == (theirs["messages"][-1].content, {"cart": theirs["cart"]})


def test_only_tools_that_need_more_of_a_graph_say_so(tools, call):
    needy = {name for name, tool in tools.items() if tool.needs}
    assert needy == {"my_profile", "remember", "tenant"}
    assert all(call(tools[name]).ok for name in ["show_cart", "clear_cart", "progress_report"])
    assert "needs-a-graph" in [f.rule for f in lint([tools["remember"]], DEEPSEEK)["remember"]]


def test_a_command_without_a_tool_message_is_an_error(load, call):
    code = "from langgraph.types import Command\ndef f(): return Command(update={'n': 1})"
    outcome = call(load(code).tools["f"])
    assert (outcome.ok, "no ToolMessage" in outcome.content) == (False, True)


def test_a_parameter_that_only_a_graph_can_fill_is_not_blamed_on_the_model(load, call):
    code = "from langchain.tools import InjectedStore\n"
    tool = load(code + "def f(shelf: Annotated[Any, InjectedStore()]): ...").tools["f"]
    outcome = call(tool)
    assert (outcome.ok, outcome.bad_call, "shelf" in tool.needs.en) == (False, False, True)


def test_a_tool_that_promises_an_artifact_and_returns_text_is_found_out():
    [tool] = load_file(SCRIPTS / "artifact_returns_text.py").tools.values()
    assert [(f.rule, f.severity) for f in tool.traps()] == [("artifact-missing", "error")]
