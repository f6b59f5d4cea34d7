"""The wheel, built from a checkout that has secrets lying about, and run from another folder."""

import shutil
import sys
import zipfile

import psutil
import pytest
from hatchling.builders.wheel import WheelBuilder
from playwright.sync_api import expect

from tests.support import ROOT, free_port, serving

STRAYS = (".env", "tools/.env", "toolstep/.env", ".streamlit/secrets.toml", "pages/notes.txt")


@pytest.fixture
def wheel(tmp_path, monkeypatch):
    skipped = shutil.ignore_patterns(".git", ".venv", ".*_cache", "__pycache__", "tests")
    checkout = shutil.copytree(ROOT, tmp_path / "checkout", ignore=skipped)
    for stray in STRAYS:
        (checkout / stray).write_text("planted-secret", encoding="utf-8")
    monkeypatch.chdir(checkout)
    (path,) = WheelBuilder(str(checkout)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(path) as archive:
        yield archive


def test_the_wheel_holds_the_whole_package_and_no_stray_file(wheel):
    names = wheel.namelist()
    assert not [name for name in names if b"planted-secret" in wheel.read(name)]
    files = (path for path in (ROOT / "toolstep").rglob("*.*") if path.suffix != ".pyc")
    assert {path.relative_to(ROOT).as_posix() for path in files} <= set(names)


def test_the_installed_command_opens_the_same_app_with_a_users_tools(wheel, tmp_path, visit):
    wheel.extractall(tmp_path / "site")
    source = 'def my_tool(x: int) -> str:\n    """Mine."""\n'
    (tmp_path / "mine.py").write_text(source, encoding="utf-8")
    port = free_port()
    command = [sys.executable, "-m", "toolstep", "--tools-file", "mine.py"]
    command += ["--server.port", port, "--server.headless", "true"]
    with serving(command, port, {"PYTHONPATH": str(tmp_path / "site")}, cwd=tmp_path) as process:
        page = visit(f"http://127.0.0.1:{port}/?tools=get_weather,my_tool")
        expect(page.get_by_text("def get_weather")).to_be_visible()
        expect(page.get_by_text("def my_tool")).to_be_attached()
        listening = [
            c.laddr.ip for c in psutil.Process(process.pid).net_connections() if not c.raddr
        ]
        assert listening == ["127.0.0.1"]
        page.close()
