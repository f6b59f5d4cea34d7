import json
import os
import subprocess
import threading
import time
from dataclasses import replace
from pathlib import Path

import pytest

from tests.experiments.evaluation.picking import SUITE, picks
from tests.provider import error, reply
from tests.support import ROOT, TOOLSTEP
from toolstep.cli import main
from toolstep.experiments.evaluation.case import case_from
from toolstep.experiments.evaluation.suite import write_jsonl
from toolstep.store.runs import Store

RIGHT = [picks("get_weather"), picks("get_time"), reply("Hi.")]
COMMAND = ["eval", "suite.csv", "--provider", "custom", "--model", "m", "--concurrency", "1"]
DESK = ["eval", str(ROOT / "examples/desk_suite.csv")]


@pytest.fixture
def evaluate(provider, monkeypatch, capsys):
    monkeypatch.setenv("CUSTOM_BASE_URL", provider.url)
    Path("suite.csv").write_text(SUITE, encoding="utf-8")

    def run(script, *flags):
        provider.script = list(script)
        code = main([*COMMAND, "--trials", "1", "--json", *flags])
        out, err = capsys.readouterr()
        return code, out and json.loads(out), err

    return run


@pytest.mark.parametrize(
    ("script", "flags", "code", "figures"),
    [
        (RIGHT, ["--min-accuracy", "1"], 0, (1, 3, 0)),
        (RIGHT[:1], ["--min-accuracy", "66%"], 0, (2 / 3, 3, 0)),
        (RIGHT[:1], ["--min-accuracy", "0.67"], 1, (2 / 3, 3, 0)),
        ([*RIGHT[:2], error(400, "no")], [], 0, (1, 2, 1)),
        ([*RIGHT[:2], error(400, "no")], ["--min-accuracy", "0.5"], 1, (1, 2, 1)),
        ([error(400, "no")] * 3, ["--min-accuracy", "0"], 1, (None, 0, 3)),
        ([error(400, "no")] * 3, [], 1, (None, 0, 3)),
        ([RIGHT[0], error(402, "Insufficient Balance")], [], 1, (1, 1, 1)),
    ],
)
def test_the_gate_needs_accuracy_and_enough_scored_trials(evaluate, script, flags, code, figures):
    exited, result, _ = evaluate(script, *flags)
    assert (exited, result["passed"]) == (code, not code)
    assert (result["accuracy"], result["scored"], result["errors"]) == figures


@pytest.mark.parametrize("least", ["0", "0.9"])
def test_a_gate_with_no_key_is_refused_unless_the_simulator_is_named(capsys, least):
    command = [*DESK, "--tools-file", str(ROOT / "examples/desk_clear.py"), "--min-accuracy", least]
    assert main(command) == 2
    out, err = capsys.readouterr()
    assert not out and "DEEPSEEK_API_KEY" in err
    assert main([*command, "--provider", "simulator"]) == 0


def test_a_tool_that_fails_to_load_fails_the_gate_before_any_request(evaluate, provider):
    source = 'def get_weather(city: str) -> str:\n    """Weather."""\n'
    source += 'def get_time(city: str) -> str:\n    """Time."""\n'
    source += 'def rival(city: str = UNDEFINED) -> str:\n    """Rival."""\n'
    Path("mine.py").write_text(source, encoding="utf-8")
    code, _, err = evaluate(RIGHT, "--tools-file", "mine.py", "--min-accuracy", "0.9")
    assert (code, provider.seen) == (2, [])
    assert "mine.py:5" in err


@pytest.mark.parametrize("least", ["90", "nan", "high"])
def test_a_threshold_that_is_no_share_is_bad_usage(evaluate, least):
    with pytest.raises(SystemExit, match="2"):
        evaluate([], "--min-accuracy", least)


def test_a_dry_run_and_a_missing_baseline_send_nothing(evaluate, provider):
    code, _, err = evaluate([], "--dry-run")
    assert (code, err[:15]) == (0, "3 requests to m")
    assert evaluate([], "--baseline", "last")[0] == 2
    assert provider.seen == []


def test_a_suite_from_chinese_excel_is_told_how_to_be_saved(evaluate):
    Path("suite.csv").write_bytes("问题,期望工具\r\n杭州天气,get_weather\r\n".encode("gbk"))
    code, _, err = evaluate([])
    assert code == 2 and "CSV UTF-8" in err


def test_a_baseline_gives_the_paired_change(evaluate):
    _, before, _ = evaluate([])
    change = evaluate([*RIGHT[:2], picks("get_time")], "--baseline", before["id"])[1]["paired"]
    assert [row["question"] for row in change["better"]] == ["rain?", "clock?"]
    assert change["worse"] == [{"question": "hello", "before": 1, "after": 0}]
    assert (change["change"], change["verdict"]) == (pytest.approx(1 / 3), "noise")


def test_a_baseline_is_named_with_its_provider_and_model(evaluate, capsys):
    assert main(["eval", "suite.csv", "--provider", "simulator", "--json"]) == 0
    simulated = json.loads(capsys.readouterr().out)["id"]
    assert main([*COMMAND, "--trials", "1", "--baseline", "last"]) == 0
    out = capsys.readouterr().out
    assert f"Baseline: {simulated} · simulator · deepseek-flash. 5 things differ" in out
    for line in ("Provider: simulator → custom", "Model: deepseek-flash → m", "each: 3 → 1"):
        assert line in out
    change = evaluate(RIGHT, "--baseline", "last", "--system", "Be brief.")[1]["paired"]
    assert change["differences"] == [{"what": "System prompt", "before": "", "after": "Be brief."}]


def test_an_interrupted_baseline_is_not_resumed_and_paired_with_itself(evaluate):
    stopped = evaluate([RIGHT[0], error(402, "no")])[1]["id"]
    result = evaluate([], "--baseline", stopped)[1]
    assert result["id"] != stopped
    assert result["paired"]["worse"] == [{"question": "rain?", "before": 1, "after": 0}]


def test_a_question_that_was_never_scored_fails_the_gate(evaluate):
    rows = "".join(f"hello {number},\n" for number in range(30))
    Path("suite.csv").write_text(f"question,expected\n{rows}", encoding="utf-8")
    code, result, err = evaluate([error(400, "no")], "--min-accuracy", "0.9")
    assert (code, result["accuracy"], result["errors"]) == (1, 1, 1)
    assert "“hello 0” was an error" in err


def test_ignored_columns_are_named(evaluate):
    Path("suite.csv").write_text("id,question,expected\n1,hello,\n", encoding="utf-8")
    _, result, err = evaluate([])
    assert result["ignored_columns"] == ["id"]
    assert "Ignored columns of the suite: id." in err


def test_the_examples_show_a_clear_description_helping_the_simulator(capsys):
    command = [*DESK, "--provider", "simulator", "--tools-file"]
    assert main([*command, str(ROOT / "examples/desk_vague.py"), "--min-accuracy", "0.9"]) == 1
    assert main([*command, str(ROOT / "examples/desk_clear.py"), "--baseline", "last"]) == 0
    out = capsys.readouterr().out
    for said in ("nothing about a real model", "▲ 0/3 → 3/3", "0 worse", "-Process an order."):
        assert said in out


def test_a_killed_evaluation_resumes_but_a_running_one_is_left_alone(evaluate, provider):
    provider.script = [*RIGHT[:2], stuck := replace(reply("Hi."), hold=threading.Event())]
    command = [*TOOLSTEP, *COMMAND, "--trials", "1"]
    with subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(ROOT)}) as process:
        while len(provider.seen) < 3:
            assert process.poll() is None
            time.sleep(0.02)
        quote = evaluate([], "--dry-run")[2]
        process.kill()
    stuck.hold.set()
    assert quote.startswith("3 requests")
    assert evaluate([], "--dry-run", "--fresh")[2].startswith("3 requests")
    _, result, err = evaluate([])
    assert (result["correct"], len(provider.seen)) == (3, 4)
    assert "2 already scored" in err


def test_a_baseline_file_needs_no_database(evaluate, monkeypatch, tmp_path):
    _, before, _ = evaluate([])
    Path("before.json").write_text(json.dumps(before), encoding="utf-8")
    flags = ["--system", "Be brief.", "--baseline"]
    from_database = evaluate(RIGHT, *flags, before["id"])[1]["paired"]
    monkeypatch.setenv("TOOLSTEP_HOME", str(tmp_path / "fresh"))
    assert evaluate(RIGHT, *flags, "before.json")[1]["paired"] == from_database
    code, _, err = evaluate([], "--baseline", "suite.csv")
    assert code == 2 and "suite.csv is not the whole output" in err


def test_a_wrong_pick_becomes_a_case_a_new_description_and_a_passing_gate(capsys):
    def command(*words):
        code = main([*words, "--provider", "simulator", "--tools-file", "desk.py", "--json"])
        return code, capsys.readouterr().out

    code = (ROOT / "examples/desk_vague.py").read_text(encoding="utf-8")
    Path("desk.py").write_text(code, encoding="utf-8")
    _, out = command("run", "Track order A20931, then refund order A20931")
    run = Store.at_home().load(json.loads(out)["id"])
    step = [step for step in run.steps.values() if step.kind == "exchange"][1]
    assert [call.name for call in step.view.calls] != ["submit"]

    Path("suite.jsonl").write_bytes(write_jsonl([case_from(run, step.id, [["submit"]])]))
    gate = ["eval", "suite.jsonl", "--min-accuracy", "1"]
    failed, before = command(*gate)
    Path("before.json").write_text(before, encoding="utf-8")
    Path("desk.py").write_text(code.replace("Process an", "Refund an"), encoding="utf-8")
    passed, after = command(*gate, "--baseline", "before.json")
    assert (failed, passed, json.loads(after)["paired"]["change"]) == (1, 0, 1)
    assert "Refund an order." in json.loads(after)["paired"]["diff"]


def test_the_jsonl_example_passes_and_a_tool_that_it_never_mentions_is_named(capsys):
    command = ["eval", str(ROOT / "examples/desk_suite.jsonl"), "--provider", "simulator"]
    command += ["--tools-file", str(ROOT / "examples/desk_clear.py")]
    assert main([*command, "--min-accuracy", "1"]) == 0
    assert "mentions" not in capsys.readouterr().err
    main([*command, "--dry-run", "--tools-file", str(ROOT / "examples/my_tools.py")])
    assert "no case mentions them: get_order_status, count_words." in capsys.readouterr().err


def test_a_reply_that_is_no_answer_is_wrong_where_no_tool_was_expected(evaluate):
    _, result, err = evaluate([*RIGHT[:2], reply("")])
    assert (result["correct"], result["wrong_arguments"]) == (2, 0)
    assert [(each["rule"], each["trials"]) for each in result["findings"]] == [("reply-empty", 1)]
    assert "1 × The reply is empty" in err


def test_a_suite_that_holds_a_secret_is_sent_resumed_and_paired_alike(evaluate, provider):
    suite = "question,expected\nStore sk-4f9aK2mQ7xLp0Zr8Vb3N,\n"
    Path("suite.csv").write_text(suite, encoding="utf-8")
    evaluate([reply("Done."), error(402, "no")], "--trials", "2")
    assert "1 already scored" in evaluate([], "--trials", "2")[2]
    change = evaluate([], "--baseline", "last")[1]["paired"]
    assert (change["questions"], change["differences"]) == (1, [])
    assert {request["messages"][0]["content"] for request in provider.requests} == {"Store ****"}
