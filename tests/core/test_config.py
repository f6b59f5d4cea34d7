import os
from pathlib import Path

import pytest

from toolstep.core import limits
from toolstep.core.config import default_provider, endpoint_for, home, timeout
from toolstep.core.json import loads
from toolstep.core.text import ToolstepError


@pytest.mark.parametrize(
    "text",
    [
        "DEEPSEEK_API_KEY=sk-1\n",
        "\ufeffDEEPSEEK_API_KEY=sk-1\r\n",
        '# 密钥\n\nexport deepseek_api_key = "sk-1 "  # mine\n',
    ],
)
def test_dotenv_is_read_as_people_save_it_and_stays_out_of_the_environment(tmp_path, text):
    assert default_provider() == "simulator"
    (tmp_path / ".env").write_bytes(text.encode())
    assert (default_provider(), endpoint_for("deepseek").key) == ("deepseek", "sk-1")
    assert "DEEPSEEK_API_KEY" not in os.environ


def test_a_dotenv_in_another_encoding_names_the_cause(tmp_path):
    (tmp_path / ".env").write_text("DEEPSEEK_API_KEY=sk-1", encoding="utf-16")
    with pytest.raises(ToolstepError, match="not UTF-8"):
        default_provider()


def test_a_typed_address_never_gets_the_configured_key(monkeypatch):
    monkeypatch.setenv("DEEPSEEK_API_KEY", "sk-1")
    assert endpoint_for("deepseek", "https://relay.invalid/v1").key == ""
    assert endpoint_for("custom", "https://relay.invalid/v1", "own").key == "own"


def test_a_missing_key_names_its_variable():
    with pytest.raises(ToolstepError, match="DASHSCOPE_API_KEY"):
        endpoint_for("qwen")


@pytest.mark.parametrize(
    "url",
    [
        "",
        "relay",
        "ftp://relay",
        "https://me:pw@relay",
        "https://:pw@relay",
        "https://relay?key=1",
        "http://[",
        "http://a:b",
    ],
)
def test_an_address_must_be_plain(url):
    with pytest.raises(ToolstepError, match="base URL"):
        endpoint_for("custom", url)


def test_shared_mode_takes_no_address_and_lends_a_key_only_when_allowed(monkeypatch):
    monkeypatch.setenv("TOOLSTEP_SHARED_HOST", "class.invalid")
    monkeypatch.setenv("DEEPSEEK_API_KEY", "sk-1")
    with pytest.raises(ToolstepError, match="only the addresses"):
        endpoint_for("deepseek", "https://relay.invalid", "own")
    with pytest.raises(ToolstepError, match="needs a key"):
        endpoint_for("deepseek")
    with pytest.raises(ToolstepError, match="only the addresses"):
        endpoint_for("ollama")
    monkeypatch.setenv("TOOLSTEP_SHARE_KEYS", "1")
    assert endpoint_for("deepseek").key == "sk-1"


@pytest.mark.parametrize("limit", [limits.INPUT, limits.PYTHON, limits.TOOL_RESULT])
def test_a_limit_counts_bytes_and_names_itself(limit):
    limit.check("x" * limit.size)
    with pytest.raises(ToolstepError, match=limit.label):
        limit.check("x" * (limit.size - 2) + "字")


def test_json_may_nest_to_the_limit_and_no_deeper():
    assert loads("[" * 200 + "1" + "]" * 200)
    with pytest.raises(ToolstepError, match="200 levels"):
        loads("[" * 201 + "1" + "]" * 201)


@pytest.mark.parametrize("value", ["0", "-1", "nan", "inf", "1e30", "30s"])
def test_a_timeout_that_no_socket_takes_is_named(monkeypatch, value):
    monkeypatch.setenv("TOOLSTEP_TIMEOUT", value)
    with pytest.raises(ToolstepError, match="TOOLSTEP_TIMEOUT"):
        timeout()


@pytest.mark.parametrize(
    "url", ["http://relay .test/v1", "http://relay.test/v1\u200b", "http://a\tb"]
)
def test_an_address_with_a_space_or_an_invisible_character_is_refused(url):
    with pytest.raises(ToolstepError, match="base URL"):
        endpoint_for("custom", url)


def test_an_unreadable_dotenv_names_the_cause(tmp_path, monkeypatch):
    def refuse(_):
        raise PermissionError(13, "Permission denied")

    (tmp_path / ".env").touch()
    monkeypatch.setattr(Path, "read_bytes", refuse)  # File modes bind neither root nor Windows.
    with pytest.raises(ToolstepError, match=r"\.env: Permission denied"):
        default_provider()


@pytest.mark.skipif(os.name == "nt", reason="Windows makes up a home for any name")
def test_a_home_under_no_user_is_named(monkeypatch):
    monkeypatch.setenv("TOOLSTEP_HOME", "~toolstep-data")
    with pytest.raises(ToolstepError, match="TOOLSTEP_HOME"):
        home()


def test_dotenv_is_read_again_only_once_it_has_changed(tmp_path, monkeypatch):
    reads, read = [], Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: reads.append(path) or read(path))
    for seconds in (5, 60):
        (tmp_path / ".env").write_text(f"TOOLSTEP_TIMEOUT={seconds}", encoding="utf-8")
        assert timeout() == timeout() == seconds
    assert len(reads) == 2
    (tmp_path / ".env").unlink()
    assert timeout() == 180


def test_a_missing_address_names_its_variable():
    with pytest.raises(ToolstepError, match="Set CUSTOM_BASE_URL"):
        endpoint_for("custom")
