"""The API's docs page, a report on disk, and a browser without the clipboard."""

from playwright.sync_api import expect

from sessions_app.demo.builder import DshLog
from tests.support.exports import cart_log


def test_the_docs_page_runs_a_request_within_the_policy_and_this_server(app, visit):
    app.ingest(DshLog().exchange("Feed the heron"))
    assert "default-src 'self'" in app.client.get("/api/docs")["Content-Security-Policy"]
    with app.server() as url:
        page = visit(url, "/api/docs")
        page.get_by_text("List sessions").click()
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text("Feed the heron", timeout=30_000)
        page.get_by_role("button", name="Schemas").click()
        page.get_by_role("button", name="SessionOut").click()


def test_the_report_opens_from_disk_without_scripts_or_network(app, visit):
    app.ingest(cart_log())
    path = app.folder / "report.html"
    app.run("export", "s1", "-o", path)
    page = visit(path.as_uri(), path.as_uri(), java_script_enabled=False, offline=True)
    expect(page.locator(".badge.failed").first).to_have_css("background-color", "rgb(211, 47, 47)")
    expect(page.locator(".calls pre", has_text="1 failed")).to_be_visible()


def test_copying_works_without_the_clipboard_that_plain_http_lacks(app, visit):
    app.ingest(DshLog().exchange("go"))
    with app.server() as url:
        page = visit(url, "/s/s1/")
        page.evaluate("delete Navigator.prototype.clipboard")
        page.keyboard.press("y")
        expect(page.locator("#toast")).to_have_text("Copied")
        page.get_by_label("Search everything").press("ControlOrMeta+v")
        expect(page.get_by_label("Search everything")).to_have_value(page.url)
