"""Storage against a run's length, and the list of runs against their number."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.report import race, report
from toolstep.core.run import Run
from toolstep.core.setup import Setup
from toolstep.core.steps import capture_of, new_id
from toolstep.engine.job import Kit
from toolstep.engine.runner import Runner
from toolstep.store.database import Database
from toolstep.store.runs import MIGRATIONS, Store
from toolstep.toolbox.catalog import load_catalog

QUESTION = "What's the weather in Paris and Rome?"


def converse(store: Store, turns: int) -> Run:
    """A real run on the simulator, streamed and thinking, of five messages a turn."""
    kit = Kit.offering([load_catalog(saved=False).tools["get_weather"]], Setup(thinking=True))
    runner = Runner.new(store, QUESTION, kit.setup)
    runner.finish(kit)
    for _ in range(turns - 1):
        runner.ask(QUESTION, kit.setup)
        runner.finish(kit)
    return runner.run


def kilobytes(store: Store) -> float:
    with store.database.reading() as db:
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return float(db.execute(query).fetchone()[0]) / 1000


def growth() -> None:
    short, long = Store.in_memory(), Store.in_memory()
    converse(short, 40)
    run = converse(long, 400)
    size = kilobytes(long)
    what = "Stored per message, at 2,000 messages"
    report(what, size / 2000, kilobytes(short) / 200, "at 200", at_most=1.1, unit="kB")
    whole = sum(
        len(run.request_of(step.id).encode()) + len(capture.response.encode())
        for step in run.steps.values()
        if (capture := capture_of(step))
    )
    against = "each request and response saved whole"
    report("Stored in all, at 2,000 messages", size, whole / 1000, against, at_most=0.2, unit="kB")


def filled(path: Path, count: int) -> Store:
    store, run = Store(Database(path, MIGRATIONS)), converse(Store.in_memory(), 1)
    for number in range(count):
        store.create(replace(run, id=new_id(), title=f"Run {number}"))
    return store


def draw(store: Store, search: str = "") -> None:
    """What the Runs page reads for one redraw."""
    store.database.revision()
    for row in store.summaries(search, limit=11)[:1]:
        store.load(row.id)


def load_all(store: Store) -> None:
    for row in store.summaries():
        store.load(row.id)


def listing(folder: Path) -> None:
    few, many = filled(folder / "few.db", 100), filled(folder / "many.db", 10_000)
    ours, small = race(partial(draw, many), partial(draw, few), rounds=50)
    report("The list and a preview, at 10,000 runs", ours, small, "at 100 runs", at_most=2)
    ours, loading = race(partial(draw, many, "nowhere"), partial(load_all, many), rounds=3)
    report("A search that misses in 10,000 runs", ours, loading, "loading each", at_most=0.2)


def main() -> None:
    growth()
    # On Windows, a database that is still open cannot be deleted.
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        listing(Path(folder))


if __name__ == "__main__":
    main()
