"""A conversation's storage grows with its length, whatever the app does to its history."""

import pytest

from benchmarks.captures import HABITS, converse
from toolstep.core.steps import capture_of
from toolstep.export.archive import to_json
from toolstep.importers import import_text
from toolstep.store.runs import Store


@pytest.mark.parametrize("random_ids", [True, False])
@pytest.mark.parametrize("habit", HABITS)
def test_a_late_turn_costs_no_more_than_an_early_one_and_the_export_imports(habit, random_ids):
    store, sizes, sent = Store.in_memory(), [], []
    for flows in converse(store, HABITS[habit], 30, random_ids):
        sent += [(flow.request.data.decode(), flow.forwarded.decode()) for flow in flows]
        with store.database.reading() as db:
            sizes.append(db.execute("SELECT sum(size) FROM runs").fetchone()[0])
    assert sizes[29] - sizes[24] < 1.15 * (sizes[14] - sizes[9])
    assert sizes[29] - sizes[28] < len(sent[0][0]), "The prompt and the tools are stored once."

    latest = store.load(store.summaries()[0].id)
    run = import_text(Store.in_memory(), to_json(latest)).run
    ids = [step.id for step in run.steps.values() if capture_of(step)]
    assert [(run.original_of(id), run.request_of(id)) for id in ids[-50:]] == sent[-50:]
    assert run.steps == latest.steps
