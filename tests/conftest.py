"""Every test gets an empty data folder and an environment with no keys."""

import os
from textwrap import dedent

import pytest
from hypothesis import settings

from tests.provider import scripted_provider
from tests.support import ROOT, is_setting
from toolstep.toolbox.catalog import load_file

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    for name in filter(is_setting, list(os.environ)):
        monkeypatch.delenv(name)
    monkeypatch.setenv("TOOLSTEP_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TOOLSTEP_LANG", "en")
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def cassettes():
    """Recorded provider traffic. It belongs to other projects, so it is not in this one."""
    folder = ROOT.parent / "shared" / "cassettes"
    if not folder.is_dir():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("the recorded provider traffic is not at ../shared/cassettes")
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
