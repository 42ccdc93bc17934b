"""What a browser shows once its login has ended."""

import pytest
from playwright.sync_api import expect

from sessions_app.demo.builder import DshLog

TOKEN = "a-token-for-these-tests"


@pytest.fixture
def page(app, browser):
    """Logged in, on a session's page. It does not use `visit`, because the 401 answers are errors in the console."""
    app.ingest(DshLog().exchange("secret plans"))
    with app.server(env={"DSHVIZ_TOKEN": TOKEN}) as url, browser.new_context(base_url=url) as context:
        page = context.new_page()
        page.goto("/s/s1/")
        page.get_by_label("Token").fill(TOKEN)
        page.get_by_role("button", name="Log in").click()
        expect(page.locator("#view")).to_contain_text("secret plans")
        yield page


def log_out(page):
    page.goto("/sources/")
    page.get_by_role("button", name="Log out").click()
    expect(page.get_by_label("Token")).to_be_visible()


def test_back_shows_no_transcript_after_logging_out(page):
    log_out(page)
    page.go_back()
    page.go_back()
    assert "/s/s1/" in page.url and "secret plans" not in page.content()


def test_another_tab_goes_to_the_login_form(page):
    log_out(page.context.new_page())
    expect(page.get_by_label("Token")).to_be_visible(timeout=15_000)
    expect(page.get_by_role("alert")).to_have_text("Your login has ended.")
