import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from sessions_app.demo.builder import DshLog
from tests.settings import REAL_ENVIRONMENT

CHROMIUM = shutil.which("chromium")


@pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")
def test_the_docs_page_runs_a_request_within_the_policy_and_this_server(app):
    app.ingest(DshLog().exchange("Feed the heron"))
    complaints, requests = [], []
    with app.server("serve", "--no-browser", "--no-watch", "--port={port}") as url, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM, env=REAL_ENVIRONMENT).new_page()
        page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.on("request", lambda request: requests.append(request.url))
        assert "default-src 'self'" in page.goto(f"{url}/api/docs").headers["content-security-policy"]
        page.get_by_text("List sessions").click()
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text("Feed the heron", timeout=30_000)
        page.get_by_role("button", name="Schemas").click()
        page.get_by_role("button", name="SessionOut").click()
    assert complaints == []
    assert [request for request in requests if not request.startswith(url)] == []
