"""Time in Chromium, from navigation until something is on the screen."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from benchmarks.programs import Server


@contextmanager
def stopwatch() -> Iterator[Callable[[Server, str, str], float]]:
    """Gives a function of a server, a path and a selector. Each visit starts with an empty cache."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )

        def milliseconds(server: Server, path: str, selector: str) -> float:
            with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
                page = context.new_page()
                began = time.perf_counter()
                page.goto(f"http://127.0.0.1:{server.port}{path}", wait_until="commit")
                painted = (
                    "s => performance.getEntriesByType('paint').length && document.querySelector(s)?.checkVisibility()"
                )
                while not page.evaluate(painted, selector):
                    if time.perf_counter() - began > 30:
                        raise RuntimeError(f"{path} never showed {selector}")
                    time.sleep(0.005)
                return (time.perf_counter() - began) * 1000

        yield milliseconds
