import json

import pytest

from tests.provider import reply
from toolstep.cli import main

WEATHER = ["run", "杭州的天气怎么样？", "--tool", "get_weather"]


def test_the_answer_goes_to_stdout_and_progress_to_stderr(capsys):
    assert main(["run", "What is 12 times 7?"]) == 0
    out, err = capsys.readouterr()
    assert "84" in out
    assert "→ calculator" in err
    assert "Simulated" in err


@pytest.mark.parametrize(
    ("flags", "status", "code", "roles"),
    [
        (["--thinking"], "answered", 0, 4),
        (["--thinking", "--client", "chatopenai"], "failed", 1, 3),
        (["--max-iterations", "1"], "limit", 1, 3),
    ],
)
def test_json_gives_the_status_and_the_wire_messages(capsys, flags, status, code, roles):
    assert main([*WEATHER, *flags, "--json"]) == code
    result = json.loads(capsys.readouterr().out)
    assert (list(result), result["status"]) == (["id", "status", "answer", "messages"], status)
    assert [m["role"] for m in result["messages"]] == ["user", "assistant", "tool", "assistant"][
        :roles
    ]


def test_a_file_offers_its_tools_and_their_prints_stay_out_of_the_result(tmp_path, capsys):
    source = (
        'print("loading")\ndef cancel_order(order_id: str) -> str:\n    """Cancel an order."""\n'
    )
    source += '    print("working")\n    return f"cancelled {order_id}"\n'
    (tmp_path / "shop.py").write_text(source, encoding="utf-8")
    assert main(["run", "Cancel order A20931", "--tools-file", "shop.py", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["messages"][2]["content"] == "cancelled A20931"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--tool", "get_wether"], "no tool named"),
        (["--tool-choice", "get_wether"], "none of"),
        (["--tools-file", "absent.py"], "absent.py"),
        (["--provider", "deepseek"], "DEEPSEEK_API_KEY"),
    ],
)
def test_bad_usage_exits_2_and_names_the_cause(capsys, flags, cause):
    assert main([*WEATHER, *flags]) == 2
    assert cause in capsys.readouterr().err


def test_a_models_text_cannot_drive_the_terminal(provider, monkeypatch, capsys):
    monkeypatch.setenv("CUSTOM_BASE_URL", provider.url)
    provider.script = [reply("\x1b[2Jgone")]
    assert main([*WEATHER, "--provider", "custom"]) == 0
    assert capsys.readouterr().out == "\\u001b[2Jgone\n"
