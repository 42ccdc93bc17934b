"""The Summary of a long session, and of a running one, in a browser."""

from playwright.sync_api import expect

from sessions_app.demo.builder import DshLog, bash
from sessions_app.models import now_ms

LONG_SESSION = "/s/demo-time-zones/"


def test_the_problems_and_the_first_prompt_are_on_the_first_screen(visit, demo):
    view = visit(demo, LONG_SESSION).locator("#view")
    expect(view.get_by_text("Unsupported claim.")).to_be_in_viewport()
    expect(view.locator(".prompt-row").first).to_be_in_viewport(ratio=1)


def test_the_start_of_an_answer_opens_all_of_it(visit, demo):
    page = visit(demo, LONG_SESSION)
    page.locator(".answer-start").first.click()
    expect(page.locator("#inspector")).to_contain_text("all of them use the server's")


def test_a_long_session_does_not_scroll_sideways_on_a_phone(visit, demo):
    view = visit(demo, LONG_SESSION, 390).locator("#view")
    assert view.evaluate("view => view.scrollWidth - view.clientWidth") == 0


def test_the_prompts_that_are_left_out_open_in_view_and_stay_while_the_session_grows(app, visit):
    log = DshLog(at=now_ms() - 600_000)
    for number in range(1, 41):
        log.exchange(f"Task {number}.")
    app.ingest(log)
    with app.server() as site:
        page = visit(site, "/s/s1/")
        view = page.locator("#view")
        view.get_by_text("10 more prompts").click()
        expect(view.get_by_text("Task 6.")).to_be_in_viewport()
        log.turn("One more").step(bash("make release", None)).save(app.home)
        expect(view.locator(".prompt-row").last).to_contain_text("make release")
        expect(view.get_by_text("Task 6.")).to_be_in_viewport()


def test_a_link_into_the_summary_scrolls_only_the_view(app, visit):
    log = DshLog()
    for number in range(25):
        log.exchange(f"Task {number}.", bash("ruff check .", "All checks passed!"))
    app.ingest(log)
    with app.server() as site:
        page = visit(site, "/s/s1/#prompt20")
        expect(page.locator("#prompt20")).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollHeight - innerHeight") == 0
