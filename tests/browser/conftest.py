import os
import re
import shutil
from contextlib import ExitStack
from unittest.mock import patch

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.browser.long_logs import long_site_logs
from tests.settings import REAL_ENVIRONMENT
from tests.support.app import App
from tests.support.mock_model import MockModel, write_config

expect.set_options(timeout=15_000)

# A test's server stops before its page does. The browser and htmx both write that to the console.
LOST_CONNECTION = re.compile(
    "ERR_(CONNECTION|CONTENT_LENGTH_MISMATCH|EMPTY_RESPONSE|SOCKET_NOT_CONNECTED)|^htmx:(sendError|afterRequest)"
)


def _launch(chromium):
    """Start the first browser that works: Chromium on the PATH or Playwright's own, then Chrome, then Edge."""
    on_path = shutil.which("chromium") or shutil.which("chromium-browser")
    for where in ({"executable_path": on_path}, {"channel": "chrome"}, {"channel": "msedge"}):
        try:
            return chromium.launch(args=["--disable-background-networking"], **where)
        except Error:
            continue
    assert not os.environ.get("CI"), "no browser could be started"
    return pytest.skip("no Chromium, Chrome or Edge is installed")


@pytest.fixture(scope="package")
def browser():
    # Playwright keeps an event loop running in this thread, so Django would refuse queries as async code.
    with patch.dict(os.environ, DJANGO_ALLOW_ASYNC_UNSAFE="1"), ExitStack() as stack:
        with patch.dict(os.environ, REAL_ENVIRONMENT):
            playwright = stack.enter_context(sync_playwright())
        yield _launch(playwright.chromium)


@pytest.fixture(scope="package")
def demo(stores, tmp_path_factory):
    """The address of `dshviz demo`."""
    app = App(tmp_path_factory.mktemp("demo"), stores)
    with MockModel() as model:
        write_config(app.home / ".codex", model.url)  # a document's page starts Codex to see that it works
        with app.server("demo", "--no-browser", "--port={port}", env={"CODEX_HOME": str(app.home / ".codex")}) as url:
            yield url


@pytest.fixture
def visit(browser):
    """Open a page. A console error or a request to anywhere else fails the test."""
    faults, contexts = [], []

    def open_page(site, path, width=1440, **options):
        permissions = ["clipboard-read", "clipboard-write"]
        context = browser.new_context(
            base_url=site, viewport={"width": width, "height": 900}, permissions=permissions, **options
        )
        contexts.append(context)
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on(
            "request", lambda request: request.url.removeprefix("blob:").startswith(site) or faults.append(request.url)
        )
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert [fault for fault in faults if not LOST_CONNECTION.search(fault)] == []


@pytest.fixture(scope="package")
def long_site(stores, tmp_path_factory):
    """The address of a server with one session that needs several windows in each view, and sixty short ones."""
    app = App(tmp_path_factory.mktemp("long"), stores)
    for log in long_site_logs():
        log.save(app.home)
    assert app.spawn("ingest", app.home, stdout=None, stderr=None).wait() == 0
    with app.server() as url:
        yield url
