from tests.doctor.test_diagnosis import TRACES
from tests.engine.test_review import TAGS
from tests.provider import begin, reply
from tests.ui.driver import Page
from toolstep.store.runs import Store

HEALTHY = (TRACES / "langsmith-healthy-patched.jsonl").read_bytes()


def test_a_call_written_as_text_is_named_and_can_be_made_the_call(provider):
    provider.script = [reply(TAGS)]
    runner, kit = begin(provider.setup())
    runner.finish(kit)
    page = Page(f"/?run={runner.run.id}")
    assert "wrote a tool call as text" in page.text_of("error")
    page.click("Treat the text as the call")
    assert "run get_weather" in page.text
    assert "edited" in page.text
    assert not any(
        step.kind == "result" for step in Store.at_home().load(runner.run.id).steps.values()
    )


def test_the_doctor_judges_the_model_call_that_is_picked():
    page = Page("/doctor")
    page.upload(HEALTHY)
    assert "Model call 2 of 2" in page.text_of("success")
    page.choose("Model call", "1. deepseek-flash")
    assert "Model call 1 of 2" in page.text_of("success")


def test_the_runs_page_imports_the_model_call_that_is_picked():
    page = Page("/runs")
    page.upload(HEALTHY)
    page.choose("Model call", "1. deepseek-flash")
    page.click("Add to my runs")
    assert "Model call 1 of 2" in page.text
    assert "reconstructed" in page.text
