import json
import subprocess
import sys

from tests.support import ROOT, toolstep
from toolstep.doctor.example import REFUSED_REQUEST

EXAMPLE = ROOT / "examples" / "refused-request.json"


def test_the_example_file_is_the_pages_example():
    assert json.loads(EXAMPLE.read_text("utf-8")) == REFUSED_REQUEST


def test_a_fault_is_explained_with_its_place_wording_and_source():
    done = toolstep("doctor", EXAMPLE)
    assert done.returncode == 1
    for part in ("error /messages/1", "must be passed back", "ChatDeepSeek", "deepseek-recipe"):
        assert part in done.stdout


def test_fix_prints_only_a_request_that_then_passes_unchanged():
    first = toolstep("doctor", EXAMPLE, "--fix")
    assert "Invented" in first.stderr
    second = toolstep("doctor", "-", "--fix", stdin=first.stdout)
    assert (second.returncode, second.stdout) == (0, first.stdout)


def test_json_has_a_line_per_file_and_an_unreadable_one_spoils_no_other():
    done = toolstep("doctor", "absent.json", EXAMPLE, "--json")
    absent, example = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 2
    assert "Cannot read" in absent["error"]
    assert example["file"] == str(EXAMPLE)
    assert [(f["rule"], f["severity"], f["pointer"]) for f in example["findings"]] == [
        ("reasoning-missing", "error", "/messages/1")
    ]
    assert example["repaired"]["messages"][1]["reasoning_content"] == " "


def test_the_provider_can_be_chosen_or_follow_from_the_address():
    assert toolstep("doctor", EXAMPLE, "--provider", "OpenAI").returncode == 0
    done = toolstep("doctor", EXAMPLE, "--base-url", "https://api.moonshot.cn/v1")
    assert "Kimi would refuse" in done.stdout


def test_a_cut_off_request_does_not_exit_as_clean():
    done = toolstep("doctor", "-", stdin=EXAMPLE.read_text("utf-8")[:140])
    assert done.returncode == 2
    assert "partial-paste" in done.stdout


def test_it_loads_neither_langchain_nor_streamlit():
    script = (
        f"import sys; from toolstep.cli import main; main(['doctor', {str(EXAMPLE)!r}]);"
        "sys.exit(bool({'langchain_core', 'openai', 'streamlit'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
