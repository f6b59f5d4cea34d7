import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.experiments.evaluation.picking import ended, plan
from tests.provider import error
from toolstep.core.settings import home
from toolstep.core.setup import Setup
from toolstep.core.text import ToolstepError
from toolstep.experiments.evaluation.batch import start_batch
from toolstep.experiments.evaluation.saved import Evaluations
from toolstep.experiments.evaluation.scores import scores_of


def test_format_1_still_loads_and_resumes():
    home().mkdir()
    with closing(sqlite3.connect(home() / "evaluations.db")) as db:
        db.executescript((Path(__file__).parent / "cases/format-1.sql").read_text("utf-8"))
    saved = Evaluations.at_home()
    evaluation = saved.load(saved.listed()[0].id)
    assert (scores_of(evaluation).correct, evaluation.remaining) == ((1, 1), [(1, 0)])
    assert evaluation.trials[0, 0].calls[0].parsed() == {"city": "杭州"}
    assert start_batch(saved, evaluation).wait(30)
    assert scores_of(saved.load(evaluation.id)).correct == (2, 2)


def test_one_owner_cannot_reach_anothers_evaluations():
    mine, other = ended(plan(Setup())).evaluation, Evaluations.at_home("visitor")
    other.delete(mine.id)
    assert other.listed() == []
    with pytest.raises(ToolstepError, match="no evaluation"):
        other.load(mine.id)
    assert Evaluations.at_home().load(mine.id) == mine


def test_a_key_that_the_provider_echoes_is_not_saved(provider, monkeypatch):
    key = "sk-evaluation-0123456789"
    monkeypatch.setenv("CUSTOM_BASE_URL", provider.url)
    monkeypatch.setenv("CUSTOM_API_KEY", key)
    provider.script = [error(401, f"bad key {key}")]
    (trial,) = ended(plan(Setup(provider="custom"))).evaluation.trials.values()
    assert trial.content == "HTTP 401 bad key ****"
    assert not any(key.encode() in path.read_bytes() for path in home().iterdir())
