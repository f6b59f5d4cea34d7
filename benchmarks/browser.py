"""Starting a Streamlit app and timing it from inside Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Page, sync_playwright

from toolstep.core.settings import APP_FOLDER

APP = APP_FOLDER / "app.py"
CHAT_BOX = '[data-testid="stChatInputTextArea"]'

# From the click until the frame after the last element that matches `result` has changed.
_TIMED_CLICK = """([button, result]) => new Promise(done => {
    const last = () => { const e = [...document.querySelectorAll(result)].pop();
                         return e && e.textContent && e.className + e.textContent; };
    const before = last(), start = performance.now();
    const watcher = new MutationObserver(() => {
        if (!last() || last() === before) return;
        watcher.disconnect();
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
    });
    watcher.observe(document.body, {childList: true, subtree: true, characterData: true});
    document.querySelector(button).click();
})"""


@contextmanager
def chromium() -> Iterator[Browser]:
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


def new_page(browser: Browser) -> Page:
    return browser.new_page(locale="en-US", viewport={"width": 1366, "height": 768})


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def server(command: list[str], port: int, folder: Path, **env: str) -> Iterator[psutil.Process]:
    """Yields once the port is open."""
    quiet = subprocess.DEVNULL
    process = psutil.Popen(command, cwd=folder, env=os.environ | env, stdout=quiet, stderr=quiet)
    try:
        while process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.01)
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            for member in [*process.children(recursive=True), process]:
                member.kill()
        process.wait()


@contextmanager
def streamlit(script: Path, folder: Path, **env: str) -> Iterator[tuple[str, psutil.Process]]:
    port = free_port()
    command = [sys.executable, "-m", "streamlit", "run", str(script), f"--server.port={port}"]
    command += ["--server.headless=true", "--server.address=127.0.0.1"]
    command += ["--browser.gatherUsageStats=false"]
    with server(
        command, port, folder, TOOLSTEP_HOME=str(folder), DEEPSEEK_API_KEY="", **env
    ) as process:
        yield f"http://127.0.0.1:{port}", process


def settle(page: Page) -> None:
    page.wait_for_timeout(250)
    page.wait_for_selector('[data-test-script-state="notRunning"]')
    page.wait_for_timeout(250)


def timed_click(page: Page, button: str, result: str) -> float:
    milliseconds = float(page.evaluate(_TIMED_CLICK, [button, result]))
    settle(page)
    return milliseconds


def megabytes(process: psutil.Process) -> float:
    """Resident memory, with every child's."""
    family = [process, *process.children(recursive=True)]
    return sum(member.memory_info().rss for member in family) / 1e6
