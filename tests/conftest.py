"""Every test gets an empty data folder and an environment with no keys."""

import os
import shutil
import zipfile
from contextlib import chdir
from textwrap import dedent

import pytest
from hatchling.builders.wheel import WheelBuilder
from hypothesis import settings

from tests.provider import scripted_provider
from tests.support import ROOT, is_setting
from toolstep.core import redact
from toolstep.toolbox.catalog import load_file

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_xdist_auto_num_workers(config):
    """Share the whole suite among the cores. Chosen files start sooner with no workers."""
    is_whole_suite = config.args_source == pytest.Config.ArgsSource.TESTPATHS
    return min(os.cpu_count() or 1, 4) if is_whole_suite else 0


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    for name in filter(is_setting, list(os.environ)):
        monkeypatch.delenv(name)
    monkeypatch.setenv("TOOLSTEP_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TOOLSTEP_LANG", "en")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(redact, "_known", set())  # No test gains from another's secrets.


@pytest.fixture(scope="session")
def cassettes():
    """Recorded provider traffic. It belongs to other projects, so it is not in this one."""
    folder = ROOT.parent / "shared" / "cassettes"
    if not folder.is_dir():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("the recorded provider traffic is not at ../shared/cassettes")
    return folder


@pytest.fixture(scope="session")
def format_cassettes(cassettes):
    """The same, in the Responses and Messages formats."""
    folder = cassettes.with_name("cassettes-formats")
    if not folder.is_dir():
        pytest.skip("the recorded provider traffic is not at ../shared/cassettes-formats")
    return folder


@pytest.fixture
def provider():
    with scripted_provider() as scripted:
        yield scripted


@pytest.fixture
def tools_from(tmp_path):
    """Load tools from Python source, as a user's file."""

    def load(source):
        path = tmp_path / "my_tools.py"
        path.write_text(dedent(source), encoding="utf-8")
        return list(load_file(path).tools.values())

    return load


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """Built from a copy of the checkout, with "planted-secret" in files that must not ship."""
    folder = tmp_path_factory.mktemp("wheel")
    skipped = shutil.ignore_patterns(".git", ".venv", ".*_cache", "__pycache__", "tests")
    checkout = shutil.copytree(ROOT, folder / "checkout", ignore=skipped)
    for stray in (".env", "tools/.env", "toolstep/.env", ".streamlit/secrets.toml", "pages/a.txt"):
        (checkout / stray).write_text("planted-secret", encoding="utf-8")
    with chdir(checkout):
        (path,) = WheelBuilder(str(checkout)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(path) as archive:
        yield archive
