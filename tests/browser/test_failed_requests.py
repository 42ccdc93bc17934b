"""A request that fails gives a message and a retry."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from sessions_app.demo.builder import DshLog, bash
from tests.browser.long_logs import LONG
from tests.browser.reading import row

NO_ANSWER = "dshviz does not answer"


def fail_and_retry(page, act):
    """Act while no request gets through, then let them through and press the button."""
    page.route("**/*", lambda route: route.abort("connectionrefused"))
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 1"))  # so that no request is retried by itself
    act()
    expect(page.locator("#request-failed")).to_contain_text(NO_ANSWER)
    page.unroute("**/*")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#request-failed")).to_be_hidden()


def test_a_filter_is_applied_by_the_retry(visit, long_site):
    page = visit(long_site, f"{LONG}story/")
    fail_and_retry(page, page.get_by_label("Conversation only").check)
    expect(page.locator("#view .call")).to_have_count(0)


def test_a_star_is_saved_by_the_retry(visit, long_site):
    page = visit(long_site, "/s/short2/")
    star = page.get_by_role("button", name="Star")
    fail_and_retry(page, star.click)
    expect(star).to_have_attribute("aria-pressed", "true")


def test_a_fold_is_filled_by_the_retry(visit, long_site):
    page = visit(long_site, f"{LONG}story/")
    fail_and_retry(page, row(page, "item1x").locator(".chev").click)
    expect(page.locator(".fold[open] .body")).to_contain_text("line 1")


def test_an_htmx_request_is_sent_again_by_the_retry(visit, long_site):
    page = visit(long_site, f"{LONG}story/")
    row(page, "item2x").click()
    expect(page.locator("#inspector button.gap")).to_be_visible()
    fail_and_retry(page, page.locator("#inspector button.gap").click)
    expect(page.locator("#inspector")).to_contain_text("line 41")
    expect(page.locator("#inspector")).to_contain_text("line 299")


def test_a_fold_whose_request_was_given_up_can_be_opened_again(visit, long_site):
    page = visit(long_site, f"{LONG}story/")
    page.route("**/body?*", lambda route: route.abort("connectionrefused"))
    arrow = row(page, "item1x").locator(".chev")
    arrow.click()
    page.locator("#request-failed").get_by_role("button", name="Close").click()
    expect(page.locator(".fold[open]")).to_have_count(0)
    page.unroute("**/body?*")
    arrow.click()
    expect(page.locator(".fold[open] .body")).to_contain_text("line 1")


@pytest.mark.parametrize("path", ["/", "/s/s1/story/"])
def test_a_page_tells_of_a_stopped_server_until_it_is_back(app, visit, path):
    app.ingest(DshLog().exchange("Count the boats", bash("ls")))
    with app.server() as site:
        page = visit(site, path)
    expect(page.locator("#request-failed")).to_contain_text(NO_ANSWER)
    with app.server(port=urlsplit(site).port):
        expect(page.locator("#request-failed")).to_be_hidden()
