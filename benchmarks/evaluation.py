"""1,000 trials at concurrency 32 against a 200 ms provider, and the page while they run."""

import asyncio
import re
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import Page
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from benchmarks.browser import chromium, new_page
from benchmarks.inputs import tool_file
from benchmarks.report import milliseconds, report
from benchmarks.servers import APP, PYTHON, server, streamlit
from toolstep.core.setup import Setup
from toolstep.core.wire import ToolCall
from toolstep.core.wire.chat import write_call
from toolstep.engine.job import Kit
from toolstep.experiments.evaluation.case import Case
from toolstep.experiments.evaluation.evaluator import start_evaluation
from toolstep.experiments.evaluation.plan import plan_for
from toolstep.experiments.evaluation.saved import MIGRATIONS, Evaluation, Evaluations
from toolstep.experiments.evaluation.scores import scores_of
from toolstep.experiments.evaluation.suite import write_suite
from toolstep.store.database import Database
from toolstep.toolbox.catalog import load_file

TRIALS, AT_ONCE, LATENCY = 1_000, 32, 0.2
IDEAL = TRIALS * LATENCY / AT_ONCE
CASES = [Case(f"How much of item {n} do we have?", ("lookup_0",)) for n in range(100)]


async def _answer(request: Request) -> JSONResponse:
    await request.body()
    await asyncio.sleep(LATENCY)
    calls = [write_call(ToolCall("c", "lookup_0", '{"item": "tea"}'))]
    message = {"role": "assistant", "content": "", "tool_calls": calls}
    return JSONResponse({"choices": [{"message": message, "finish_reason": "tool_calls"}]})


PROVIDER = Starlette(routes=[Route("/chat/completions", _answer, methods=["POST"])])


def throughput(folder: Path, provider: str) -> None:
    setup = Setup(provider="custom", base_url=provider)
    kit = Kit.offering(load_file(tool_file(folder, 30)).tools.values(), setup)
    evaluation = Evaluation(plan_for(kit.setup, CASES, TRIALS // len(CASES)))
    saved = Evaluations(Database(folder / "evaluations.db", MIGRATIONS))
    took = milliseconds(lambda: start_evaluation(saved, evaluation, AT_ONCE).batch.wait()) / 1000
    assert scores_of(evaluation).correct == (TRIALS, TRIALS)
    report("1,000 trials, 30 tools", took, IDEAL, "ideal", at_most=1.25, unit="s")


def _click_time(page: Page) -> float:
    """The median milliseconds for the description editor to open or close."""

    def toggle(appears: bool) -> None:
        page.get_by_text("Edit a description").dispatch_event("click")
        page.wait_for_function(
            "appears => appears === !!document.querySelector('[class*=st-key-description-]')",
            arg=appears,
        )

    return median(milliseconds(partial(toggle, appears)) for appears in [True, False] * 5)


def responsiveness(folder: Path, provider: str) -> None:
    env = {
        "TOOLSTEP_TOOLS_FILES": str(tool_file(folder, 30)),
        "DEEPSEEK_API_KEY": "none",
        "DEEPSEEK_BASE_URL": provider,
    }
    (suite := folder / "suite.csv").write_bytes(write_suite(CASES))
    with streamlit(APP, folder, **env) as (app, _), chromium() as browser:
        page = new_page(browser)
        page.goto(f"{app}/compare?view=evaluate")
        page.locator("input[type=file]").set_input_files(suite)
        page.get_by_text("300 requests").wait_for()
        for name, value in {"At once": AT_ONCE, "Trials each": TRIALS // len(CASES)}.items():
            page.get_by_label(name).fill(str(value))
            page.keyboard.press("Enter")
        page.get_by_text("1,000 requests").wait_for()
        idle = _click_time(page)
        page.get_by_role("button", name="Start").click()
        progress = page.get_by_text(re.compile(r"[1-9]\d* of 1,000"))
        progress.wait_for()
        busy = _click_time(page)
        assert progress.is_visible(), "the evaluation ended before the clicks did"
        page.get_by_text("Accuracy (1000/1000)").wait_for()
    report("a click during the 1,000 trials", busy, idle, "the idle page", at_most=2)


def main() -> None:
    command = [*PYTHON, "uvicorn", "benchmarks.evaluation:PROVIDER", "--log-level=error", "--port"]
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        server(command, Path(folder)) as (port, _),
    ):
        provider = f"http://127.0.0.1:{port}"
        throughput(Path(folder), provider)
        responsiveness(Path(folder), provider)


if __name__ == "__main__":
    main()
