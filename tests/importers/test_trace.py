import json

import pytest

from tests.doctor.test_diagnosis import TRACES
from toolstep.core.text import ToolstepError
from toolstep.doctor.diagnosis import diagnose
from toolstep.engine.actions import status_of
from toolstep.engine.description import describe
from toolstep.importers import import_diagnosed, import_text
from toolstep.store.runs import Store


def imported(name, call=None):
    store = Store.at_home()
    run = import_text(store, (TRACES / name).read_text(encoding="utf-8"), call).run
    return store.load(run.id).branch()


@pytest.mark.parametrize(
    "name", ["langfuse-generation.json", "langsmith-llm-run.json", "openinference-otlp.json"]
)
def test_a_trace_keeps_its_model_tools_prompt_and_error(name):
    branch = imported(name)
    assert (branch.setup.model, branch.setup.system) == ("deepseek-flash", "You help.")
    assert [tool.name for tool in branch.setup.tools] == ["order_status"]
    assert (branch.steps[-1].cause, branch.steps[-1].capture) == ("refused", None)
    assert [each.marks for each in describe(branch)][1:] == [["reconstructed"]] * 4


def test_the_picked_call_is_imported_with_its_reply():
    assert status_of(imported("langsmith-healthy-patched.jsonl")) == "answered"
    assert imported("langsmith-healthy-patched.jsonl", 1).pending[0].name == "order_status"


def test_a_trace_that_recorded_no_content_says_how_to_record_it():
    span = {"attributes": {"gen_ai.request.model": "gpt-5"}}
    with pytest.raises(ToolstepError, match="CAPTURE_MESSAGE_CONTENT"):
        import_text(Store.at_home(), json.dumps(span))


def test_a_trace_opens_with_the_provider_that_it_was_judged_for():
    diagnosis = diagnose((TRACES / "langfuse-generation.json").read_text(encoding="utf-8"), "kimi")
    run = import_diagnosed(Store.in_memory(), diagnosis, repaired=False).run
    assert run.branch().setup.provider == "kimi"


def test_a_traced_reply_keeps_its_signature():
    content = [{"type": "thinking", "thinking": "Hm.", "signature": "abc"}]
    inputs = {"model": "claude-sonnet-5", "messages": [{"role": "user", "content": "Go."}]}
    outputs = {"role": "assistant", "content": content, "stop_reason": "end_turn"}
    text = json.dumps({"run_type": "llm", "inputs": inputs, "outputs": outputs})
    reply = import_text(Store.in_memory(), text).run.branch().steps[-1]
    assert reply.items == [{"role": "assistant", "content": content}]
