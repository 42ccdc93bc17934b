"""Measure how long Chromium takes from navigation until an element is on the screen."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, ViewportSize, sync_playwright

from benchmarks.programs import Server

VIEWPORT: ViewportSize = {"width": 1440, "height": 900}
IS_VISIBLE = "s => performance.getEntriesByType('paint').length && document.querySelector(s)?.checkVisibility()"
COUNT_STATIC_REQUESTS = (
    "performance.getEntriesByType('resource').filter(r => r.name.includes('/static/') && r.transferSize).length"
)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )


def time_until_visible(page: Page, server: Server, path: str, selector: str) -> float:
    """Go to a path, and return the milliseconds until a selector shows."""
    started_at = time.perf_counter()
    page.goto(f"http://127.0.0.1:{server.port}{path}", wait_until="commit")
    while not page.evaluate(IS_VISIBLE, selector):
        if time.perf_counter() - started_at > 30:
            raise RuntimeError(f"{path} never showed {selector}")
        time.sleep(0.005)
    return (time.perf_counter() - started_at) * 1000


def count_static_requests(server: Server, *paths: str) -> list[int]:
    """Open pages in one new tab, and return for each how many static files did not come from the browser's cache."""
    counts = []
    with chromium() as browser, browser.new_context(viewport=VIEWPORT) as context:
        page = context.new_page()
        for path in paths:
            page.goto(f"http://127.0.0.1:{server.port}{path}")
            counts.append(page.evaluate(COUNT_STATIC_REQUESTS))
    return counts


@contextmanager
def page_timer() -> Iterator[Callable[[Server, str, str], float]]:
    """Yield a function that opens a page with an empty cache and returns the milliseconds until a selector shows."""
    with chromium() as browser:

        def time_page(server: Server, path: str, selector: str) -> float:
            with browser.new_context(viewport=VIEWPORT) as context:
                return time_until_visible(context.new_page(), server, path, selector)

        yield time_page
