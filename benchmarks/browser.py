"""Measure how long Chromium takes from navigation until an element is on the screen."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from benchmarks.programs import Server


@contextmanager
def page_timer() -> Iterator[Callable[[Server, str, str], float]]:
    """Yield a function that opens a page with an empty cache and returns the milliseconds until a selector shows."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )

        def time_page(server: Server, path: str, selector: str) -> float:
            with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
                page = context.new_page()
                started_at = time.perf_counter()
                page.goto(f"http://127.0.0.1:{server.port}{path}", wait_until="commit")
                is_visible_script = (
                    "s => performance.getEntriesByType('paint').length && document.querySelector(s)?.checkVisibility()"
                )
                while not page.evaluate(is_visible_script, selector):
                    if time.perf_counter() - started_at > 30:
                        raise RuntimeError(f"{path} never showed {selector}")
                    time.sleep(0.005)
                return (time.perf_counter() - started_at) * 1000

        yield time_page
