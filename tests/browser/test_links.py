"""The address bar always gets the permanent name of the selected event."""

import re

from playwright.sync_api import expect

STORY = "/s/demo-double-receipts/story/"


def test_a_click_puts_the_permanent_name_in_the_address(visit, demo):
    page = visit(demo, STORY)
    page.locator("#view .call > summary:visible").first.click()
    expect(page).to_have_url(re.compile(r"\?e=\d+-call$"))


def test_an_address_with_a_number_is_replaced_by_the_permanent_one(visit, demo):
    page = visit(demo, f"{STORY}?e=n21")
    name = page.locator("#inspector [data-event-name]").get_attribute("data-event-name")
    expect(page).to_have_url(re.compile(rf"\?e={name}$"))


def test_a_link_copied_before_the_inspector_answers_has_the_permanent_name(visit, demo):
    page = visit(demo, STORY)
    held = []
    page.route("**/inspector?*", lambda route: held.append(route))
    with page.expect_request("**/inspector?*"):
        page.locator("#view .call > summary:visible").first.click()
    page.keyboard.press("y")
    held[0].continue_()
    expect(page.locator("#toast")).to_have_text("Copied")
    assert re.search(r"\?e=\d+-call$", page.evaluate("navigator.clipboard.readText()"))
