"""Timing a page from inside Chromium."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, sync_playwright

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


def settle(page: Page) -> None:
    page.wait_for_timeout(250)
    page.wait_for_selector('[data-test-script-state="notRunning"]')
    page.wait_for_timeout(250)


def timed_click(page: Page, button: str, result: str) -> float:
    milliseconds = float(page.evaluate(_TIMED_CLICK, [button, result]))
    settle(page)
    return milliseconds
