import sys
from pathlib import Path

import pytest

from tests.support import free_port, serving
from toolstep.core.text import ToolstepError
from toolstep.toolbox import saved
from toolstep.toolbox.catalog import load_catalog

SERVER = Path(__file__).parent / "cases" / "mcp_counter.py"


@pytest.fixture
def stdio():
    entry = saved.add_mcp(f'"{sys.executable}" "{SERVER}"')
    yield load_catalog().tools
    saved.remove(entry)


def test_a_stdio_server_keeps_its_state_through_failures(stdio, call):
    assert stdio["count"].origin == "mcp"
    assert call(stdio["count"], {"by": 2}).content == "合计 2"
    assert call(stdio["count"], {"by": "two"}).bad_call
    assert call(stdio["misbehave"], {"how": "raise"}).content.startswith("Error:")
    assert call(stdio["misbehave"], {"how": "refuse"}).content == "Error: No such thing"
    assert "timed out" in call(stdio["misbehave"], {"how": "hang"}, timeout=0.2).content
    assert call(stdio["count"], {"by": 3}).content == "合计 5"


def test_a_server_that_died_is_started_again(stdio, call):
    assert "did not answer" in call(stdio["misbehave"], {"how": "exit"}).content
    assert call(stdio["count"], {"by": 1}).content == "合计 1"


def test_an_http_server_is_called(call):
    port = free_port()
    with serving([sys.executable, SERVER, port], port):
        entry = saved.add_mcp(f"http://127.0.0.1:{port}/mcp")
        assert call(load_catalog().tools["count"], {"by": 4}).content == "合计 4"
        saved.remove(entry)


@pytest.mark.parametrize(
    ("target", "said"),
    [
        (f'"{sys.executable}" missing.py', "can't open file"),
        ("no-such-program", "FileNotFoundError"),
        ('python "unclosed', "quotation"),
    ],
)
def test_a_server_that_does_not_start_says_why_and_is_not_saved(target, said):
    with pytest.raises(ToolstepError, match=said):
        saved.add_mcp(target)
    assert not saved.saved_tools()
