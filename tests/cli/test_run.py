import io
import json
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path

import pytest

from tests.provider import call, reply, stream
from tests.support import ROOT, TOOLSTEP, toolstep
from toolstep.cli import main
from toolstep.core.config import home, key_variable
from toolstep.store.runs import Store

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
    assert list(result) == ["id", "status", "simulated", "answer", "findings", "messages"]
    assert (result["status"], result["simulated"]) == (status, True)
    assert [m["role"] for m in result["messages"]] == ["user", "assistant", "tool", "assistant"][
        :roles
    ]


def test_a_file_offers_its_tools_and_their_prints_stay_out_of_the_result(tmp_path):
    source = (
        'print("loading")\ndef cancel_order(order_id: str) -> str:\n    """Cancel an order."""\n'
    )
    source += '    print("working")\n    return f"cancelled {order_id}"\n'
    (tmp_path / "shop.py").write_text(source, encoding="utf-8")
    result = toolstep("run", "Cancel order A20931", "--tools-file", "shop.py", "--json")
    assert json.loads(result.stdout)["messages"][2]["content"] == "cancelled A20931"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--tool", "get_wether"], "no tool named"),
        (["--tool-choice", "get_wether"], "none of"),
        (["--tools-file", "absent.py"], "absent.py"),
        (["--provider", "deepseek"], "DEEPSEEK_API_KEY"),
        (["--model", "deepseek-flash"], "DEEPSEEK_API_KEY"),
        (["--profile", "glm"], "only to --provider custom"),
    ],
)
def test_bad_usage_exits_2_and_names_the_cause(capsys, flags, cause):
    assert main([*WEATHER, *flags]) == 2
    assert cause in capsys.readouterr().err


def test_a_model_goes_to_the_simulator_when_that_is_named():
    assert main([*WEATHER, "--provider", "simulator", "--model", "deepseek-flash"]) == 0


def test_a_providers_answer_is_not_marked_simulated(provider, monkeypatch, capsys):
    monkeypatch.setenv("CUSTOM_BASE_URL", provider.url)
    provider.script = [reply("Sunny.")]
    assert main([*WEATHER, "--provider", "custom", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["simulated"] is False


def test_a_bundled_tool_does_not_stand_in_for_one_that_failed_to_load(capsys):
    source = 'def ping() -> str:\n    """Ping."""\n    return "pong"\n'
    source += 'def get_weather(city: str = UNDEFINED) -> str:\n    """Weather."""\n'
    Path("mine.py").write_text(source, encoding="utf-8")
    assert main([*WEATHER, "--tools-file", "mine.py"]) == 2
    assert "UNDEFINED" in capsys.readouterr().err


def test_a_models_text_cannot_drive_the_terminal(provider, monkeypatch, capsys):
    monkeypatch.setenv("CUSTOM_BASE_URL", provider.url)
    provider.script = [reply("\x1b[2Jgone")]
    assert main([*WEATHER, "--provider", "custom"]) == 0
    assert capsys.readouterr().out == "\\u001b[2Jgone\n"


@pytest.mark.parametrize("argv", [["run", "\udcff"], ["runs", "list", "--search", "\udcff"]])
def test_an_argument_in_another_encoding_is_refused_by_name(capsys, argv):
    assert main(argv) == 2
    assert "is not UTF-8" in capsys.readouterr().err
    assert Store.at_home().summaries() == []


@pytest.mark.parametrize(("encoding", "code"), [("utf-8", 0), ("gbk", 2)])
def test_a_typed_result_is_read_as_utf8(provider, monkeypatch, tmp_path, encoding, code):
    (tmp_path / "tools.json").write_text(
        '[{"name": "ask", "description": "Ask."}]', encoding="utf-8"
    )
    monkeypatch.setenv("CUSTOM_BASE_URL", provider.url)
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BytesIO("晴\r\n".encode(encoding)), "cp1252")
    )
    provider.script = [reply(None, call("ask", "{}"))]
    assert main(["run", "hi", "--provider", "custom", "--tools-file", "tools.json"]) == code
    assert provider.requests[-1]["messages"][-1]["content"] == ("hi" if code else "晴")


@pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX signals")
def test_ctrl_c_marks_the_step_as_stopped_and_names_the_run(provider, monkeypatch):
    monkeypatch.setenv("CUSTOM_BASE_URL", provider.url)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    provider.script = [
        replace(stream({"content": "so"}, finish=None), hold=(hold := threading.Event()))
    ]
    # A background job hands down an ignored SIGINT, and a handled one becomes the default.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen(
        [*TOOLSTEP, *WEATHER, "--provider", "custom"], stderr=subprocess.PIPE
    )
    signal.signal(signal.SIGINT, before)
    while not provider.seen and process.poll() is None:
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    said = process.communicate(timeout=60)[1].decode()
    hold.set()
    run = Store.at_home().load(Store.at_home().summaries()[0].id)
    assert (process.returncode, run.branch().steps[-1].cause) == (130, "stopped")
    assert said == f"Stopped. The run is saved as {run.id}.\n"


def test_a_reader_that_leaves_causes_no_traceback(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*TOOLSTEP, "runs", "list", "--json"], **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/full")
def test_a_full_disk_under_the_output_is_named(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run(
            [*TOOLSTEP, "runs", "list", "--json"], stdout=full, stderr=subprocess.PIPE
        )
    assert done.returncode == 2
    assert done.stderr == b"toolstep: Cannot write the result: No space left on device.\n"


def test_commands_speak_chinese_on_a_chinese_windows(monkeypatch, capsys):
    for name in ("TOOLSTEP_LANG", "LANG"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("locale.setlocale", lambda _: "Chinese (Simplified)_China.936")
    assert main(["runs", "list"]) == 0
    assert capsys.readouterr().err == "没有运行记录。\n"


def test_a_configured_key_of_no_known_shape_is_in_no_output_and_no_file(provider):
    key = "planted0.Zq81mmXa77"
    settings = f"{key_variable('glm')}={key}\nCUSTOM_BASE_URL={provider.url}\n"
    Path(".env").write_text(settings, encoding="utf-8")
    provider.script = [stream({"content": key[:5]}, {"content": key[5:]})]
    request = json.dumps(
        {"model": "deepseek-flash", "messages": [{"role": "user", "content": key}]}
    )
    ran = toolstep("run", f"Is it {key}?", "--provider", "custom", "--json")
    fixed = toolstep("doctor", "-", "--fix", stdin=request)
    exported = toolstep("runs", "export", json.loads(ran.stdout)["id"])
    for done in (ran, fixed, exported):
        assert "****" in done.stdout
        assert key[5:] not in done.stdout + done.stderr
    assert not [file for file in home().iterdir() if key[5:].encode() in file.read_bytes()]


def test_a_call_written_as_text_is_a_failed_run_with_a_finding(provider, monkeypatch, capsys):
    monkeypatch.setenv("CUSTOM_BASE_URL", provider.url)
    provider.script = [reply('{"name": "get_weather", "arguments": {"city": "Paris"}}')]
    assert main([*WEATHER, "--provider", "custom", "--model", "m", "--json"]) == 1
    out, err = capsys.readouterr()
    result = json.loads(out)
    assert (result["status"], result["answer"]) == ("failed", None)
    assert [finding["rule"] for finding in result["findings"]] == ["call-as-text"]
    assert "treat the text as the call" in err


def test_two_files_may_not_give_different_tools_one_name(tmp_path, capsys):
    for name in "ab":
        source = f'def search() -> str:\n    """Search."""\n    return "{name}"\n'
        (tmp_path / f"{name}.py").write_text(source, encoding="utf-8")
    assert main(["run", "Search", "--tools-file", "a.py", "--tools-file", "a.py"]) == 0
    assert main(["run", "Search", "--tools-file", "a.py", "--tools-file", "b.py"]) == 2
    assert "a.py and b.py each define a tool named search" in capsys.readouterr().err


def test_a_long_result_is_shown_as_cut(tmp_path, capsys):
    source = 'def search() -> str:\n    """Search."""\n    return "word " * 300\n'
    (tmp_path / "long.py").write_text(source, encoding="utf-8")
    main(["run", "Search", "--tools-file", "long.py", "--tool-choice", "search"])
    assert " wor…\n" in capsys.readouterr().err
