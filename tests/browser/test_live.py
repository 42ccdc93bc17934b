import re

from playwright.sync_api import expect

from sessions_app.demo.builder import DshLog, bash
from sessions_app.models import now_ms


def recent():
    return DshLog(at=now_ms() - 600_000).turn("Work through the list")


def test_a_running_session_grows_in_place(app, visit):
    log = recent()
    for number in range(60):
        log.step(bash(f"echo {number}", f"output {number}"))
    app.ingest(log)
    with app.server() as site:
        page = visit(site, "/s/s1/story/")
        view = page.locator("#view")
        log.step(bash("echo followed")).save(app.home)
        expect(view.get_by_text("echo followed")).to_be_in_viewport()

        view.locator(".row", has_text="echo 20").locator(".chev").click()
        expect(view.get_by_text("output 20")).to_be_visible()
        top = view.evaluate("view => view.scrollTop = 300")
        for number in range(50):  # enough to need another window
            log.step(bash(f"later {number}"))
        log.step(bash("git push", approval="pending")).save(app.home)
        expect(page.locator("#news")).to_have_text(re.compile(r"\d+ new"))
        expect(page).to_have_title(re.compile("Waiting for approval"))
        expect(view.get_by_text("output 20")).to_be_visible()
        assert view.evaluate("view => view.scrollTop") == top
        page.locator("#news").click()
        expect(view.get_by_text("git push")).to_be_in_viewport()


def test_the_first_session_appears_and_the_list_tells_of_an_approval(app, visit):
    with app.server() as site:
        page = visit(site, "/")
        expect(page.get_by_text("No sessions yet")).to_be_visible()
        (log := recent()).step(bash("ls")).save(app.home)
        expect(page.locator("tr[data-row]")).to_contain_text("Running")
        log.step(bash("git push", approval="pending")).save(app.home)
        expect(page.locator("tr[data-row]")).to_contain_text("Waiting")
        expect(page).to_have_title(re.compile("Waiting for approval"))
