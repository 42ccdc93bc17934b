"""The panes, the header and the top bar around a session's views."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.long_logs import LONG
from tests.browser.reading import row, top_of, wait_until_at

SESSION = "/s/demo-double-receipts/"


def tops(locator):
    return {round(element.bounding_box()["y"]) for element in locator.all()}


@pytest.mark.parametrize("view", ["", "story/"])
def test_the_inspector_is_closed_until_something_is_selected(visit, demo, view):
    expect(visit(demo, SESSION + view).locator(".inspector")).to_be_hidden()


def test_closing_the_inspector_clears_the_selection(visit, demo):
    page = visit(demo, f"{SESSION}story/")
    row(page, "ruff check").click()
    page.locator("#inspector").get_by_role("button", name="Close").click()
    expect(page.locator(".inspector")).to_be_hidden()
    expect(page).to_have_url(re.compile("/story/$"))


def test_reading_and_unfolding_do_not_open_the_inspector(visit, demo):
    page = visit(demo, f"{SESSION}story/")
    page.locator(".message .prose").first.click()
    row(page, "ruff check").locator(".chev").click()
    expect(page.locator("#view").get_by_text("All checks passed!").last).to_be_visible()
    expect(page.locator(".inspector")).to_be_hidden()


def test_the_clicked_row_stays_in_place_when_the_inspector_opens(visit, demo):
    page = visit(demo, f"{SESSION}story/", width=1200)
    clicked = row(page, "ruff check")
    clicked.evaluate("row => row.scrollIntoView({block: 'center'})")
    top = top_of(clicked)
    clicked.click()
    expect(page.locator(".inspector")).to_be_visible()
    wait_until_at(clicked, top)


def test_the_sidebar_stays_collapsed(visit, demo):
    page = visit(demo, SESSION)
    page.get_by_role("button", name="Show or hide the sessions").click()
    page.goto("/s/demo-redis-instead/story/")
    expect(page.locator(".sidebar")).to_be_hidden()


def test_the_facts_of_the_header_take_one_line_beside_the_inspector(visit, demo):
    page = visit(demo, f"{SESSION}?e=n21")
    assert page.locator(".about").bounding_box()["height"] < 24
    expect(page.locator(".about .cost")).to_be_in_viewport(ratio=1)


def test_the_tabs_take_one_line_between_three_panes(visit, demo):
    page = visit(demo, f"{SESSION}story/?e=n21", width=1200)
    expect(page.locator(".inspector")).to_be_visible()
    assert len(tops(page.locator("[data-tab]"))) == 1
    expect(page.locator("[data-tab=raw]")).to_be_in_viewport(ratio=1)


def test_every_tab_is_in_view_on_a_phone(visit, demo):
    for tab in visit(demo, SESSION, width=390).locator("[data-tab]").all():
        expect(tab).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize("width", [390, 700, 901, 1101, 1440])
def test_every_link_of_the_top_bar_is_in_reach(visit, demo, width):
    page = visit(demo, "/", width)
    menu = page.get_by_role("button", name="Menu")
    if menu.is_visible():
        menu.click()
    for control in page.locator(".topbar nav a, .topbar [data-action=theme]").all():
        expect(control).to_be_in_viewport(ratio=0.99)


def test_escape_cancels_a_rename(visit, long_site):
    page = visit(long_site, "/s/short1/")
    page.get_by_label("More actions").click()
    page.get_by_role("button", name="Rename").click()
    page.keyboard.type("Another name")
    page.keyboard.press("Escape")
    expect(page.get_by_role("heading", name="Water plant 1", level=1)).to_be_visible()
    expect(page.get_by_label("Name", exact=True)).to_be_hidden()


def test_brackets_walk_through_sessions_that_started_together(visit, long_site):
    page = visit(long_site, "/s/packed/")
    visited = []
    for key in "]]]][[[":
        with page.expect_navigation():
            page.keyboard.press(key)
        visited.append(page.url)
    assert len(set(visited)) == 4
    assert visited == visited[::-1]


def test_the_turn_menu_reaches_every_turn(visit, long_site):
    page = visit(long_site, f"{LONG}story/")
    page.locator("#outline > summary").click()
    for turn in (40, 80):
        page.locator("#outline a", has_text=f"shelf{turn}x").evaluate("link => link.scrollIntoView()")
    page.locator("#outline a", has_text="shelf85x").click()
    expect(page.locator(".message", has_text="shelf85x")).to_be_in_viewport()
    expect(page.get_by_text("Show earlier")).to_be_visible()


def test_the_turn_menu_reaches_earlier_turns(visit, long_site):
    page = visit(long_site, f"{LONG}story/?tail=1")
    page.locator("#outline > summary").click()
    page.get_by_text("Earlier turns").click()
    expect(page.locator("#outline a", has_text="shelf40x")).to_have_count(1)


def test_in_the_story_keeps_the_time_range(visit, long_site):
    page = visit(long_site, f"{LONG}flow/?from=1790000000000&to=1790000060000")
    row(page, "item1x").click()
    page.locator("#inspector").get_by_role("button", name="Relations").click()
    expect(page.locator("#inspector .list")).to_be_visible()
    page.locator("#inspector").get_by_role("link", name="in the story").click()
    expect(page).to_have_url(re.compile(r"/story/\?.*from=1790000000000&to=1790000060000"))


def test_typing_a_date_makes_one_entry_in_the_history(visit, long_site):
    page = visit(long_site, "/usage/")
    length = page.evaluate("history.length")
    page.locator("[name=from]").press_sequentially("09012026", delay=200)
    expect(page).to_have_url(re.compile("from=2026-09-01"))
    page.locator("[name=from]").fill("2026-09-02")
    expect(page).to_have_url(re.compile("from=2026-09-02"))
    assert page.evaluate("history.length") == length + 1
