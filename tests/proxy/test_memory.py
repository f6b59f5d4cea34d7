import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.proxy.running import called, system, user
from toolstep.proxy.memory import Memory
from toolstep.proxy.places import Conversation

SAMPLES = sorted((Path(__file__).parent / "cases").glob("memory-*.sql"))


def place(memory, *messages):
    return Conversation(memory.salt, ["sample-key"], messages).next_place(called()[0])


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)
def test_a_file_of_every_released_format_still_gives_its_reasoning(sample, tmp_path):
    with closing(sqlite3.connect(tmp_path / "m.db")) as db:
        db.executescript(sample.read_text(encoding="utf-8"))
    memory = Memory(tmp_path / "m.db", pytest.fail)
    assert memory.recall(place(memory, system("Be brief."), user("巴黎？"))) == ["先查天气。"]
    assert memory.recall(place(memory, user("巴黎？"))) == ["先查天气。"]


def test_the_oldest_is_forgotten_at_the_limit(tmp_path):
    memory = Memory(tmp_path / "m.db", pytest.fail, most_bytes=100_000)
    for n in range(300):
        memory.remember(place(memory, user(str(n))), "x" * 2000)
    kept = [n for n in range(300) if memory.recall(place(memory, user(str(n))))]
    assert 10 < len(kept) < 50
    assert kept == list(range(300))[-len(kept) :]


def test_a_damaged_file_is_reported_once_and_left_alone(tmp_path):
    (path := tmp_path / "m.db").write_bytes(b"not a database" * 100)
    warnings = []
    memory = Memory(path, warnings.append)
    memory.remember(place(memory, user("Hi")), "real")
    assert memory.recall(place(memory, user("Hi"))) == ["real"]
    assert ["damaged" in warning.en for warning in warnings] == [True]
    assert path.read_bytes() == b"not a database" * 100
