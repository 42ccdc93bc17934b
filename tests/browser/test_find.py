"""Stepping through the matches of a search within a session."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.long_logs import LONG


def find(page, query):
    page.keyboard.press("F")
    page.keyboard.type(query)


def expect_match(page, count, text):
    expect(page.locator("#find output")).to_have_text(count)
    expect(page.locator("#view :is(.body pre, .prose)", has_text=text).locator("mark")).to_be_in_viewport()


@pytest.fixture
def at_first_match(visit, long_site):
    page = visit(long_site, f"{LONG}story/")
    find(page, "heron\n")
    expect_match(page, "1 of 4", "heron in turn 2")
    return page


@pytest.mark.parametrize(("query", "count"), [("heron", "4 matches"), ("stork", "0 matches")])
def test_typing_counts_the_matches(visit, long_site, query, count):
    page = visit(long_site, LONG)
    find(page, query)
    expect(page.locator("#find output")).to_have_text(count)


def test_enter_unfolds_and_marks_each_match_without_loading_the_page(at_first_match):
    page = at_first_match
    page.evaluate("window.isSamePage = true")
    page.keyboard.press("Enter")
    expect_match(page, "2 of 4", "heron in turn 45")
    page.keyboard.press("Enter")
    expect_match(page, "3 of 4", "No heron")
    assert page.evaluate("window.isSamePage")


def test_the_keys_step_both_ways_and_wrap_around(at_first_match):
    page = at_first_match
    page.keyboard.press("Escape")
    page.keyboard.press("N")
    expect_match(page, "4 of 4", "heron in turn 88")
    page.keyboard.press("n")
    expect_match(page, "1 of 4", "heron in turn 2")


def test_a_search_from_another_view_goes_on_in_the_story(visit, long_site):
    page = visit(long_site, f"{LONG}tokens/")
    find(page, "heron\n")
    expect_match(page, "1 of 4", "heron in turn 2")
    expect(page.locator("#find-field")).to_be_focused()


def test_a_filter_does_not_hide_a_match(visit, long_site):
    page = visit(long_site, f"{LONG}story/?talk=1")
    find(page, "heron\n")
    expect_match(page, "1 of 4", "heron in turn 2")


def test_a_hit_of_the_search_page_says_which_match_it_is(visit, long_site):
    page = visit(long_site, "/search/?q=heron")
    page.locator(".hit", has_text="turn 45").click()
    expect_match(page, "2 of 4", "heron in turn 45")


def test_closing_the_search_removes_the_marks_and_keeps_the_place(at_first_match):
    page = at_first_match
    page.keyboard.press("Enter")
    expect_match(page, "2 of 4", "heron in turn 45")
    page.get_by_role("button", name="Close the search").click()
    expect(page).to_have_url(re.compile("/story/$"))
    expect(page.locator("#view mark")).to_have_count(0)
    expect(page.locator(".fold[open]", has_text="item45x")).to_be_in_viewport()
