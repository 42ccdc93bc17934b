"""The reader keeps their place."""

import pytest
from playwright.sync_api import expect

from tests.browser.long_logs import LONG
from tests.browser.reading import row, scroll_to, top_of, wait_until_at

# Something far down in each view that loads its rows in windows.
FAR_DOWN = {
    "story": "[data-row]:has-text('item50x')",
    "flow": "[data-row]:has-text('item50x')",
    "reasoning": ".thought:has-text('Thought80x')",
    "approvals": ".request:has-text('item80x')",
    "files": "[data-row].path:has-text('shelf50.py') >> nth=-1",
    "audit": ":text('Sort shelf50x') >> nth=0",
    "raw": "#line350",
}


def reload(page):
    page.reload()


def leave_and_go_back(page):
    page.locator(".topbar").get_by_role("link", name="Settings").click()
    page.wait_for_url("**/settings/")
    page.go_back()


@pytest.mark.parametrize(("view", "come_back"), [*((view, reload) for view in FAR_DOWN), ("story", leave_and_go_back)])
def test_a_long_view_opens_again_at_the_same_place(visit, long_site, view, come_back):
    page = visit(long_site, f"{LONG}{view}/")
    target = page.locator(f"#view .window {FAR_DOWN[view]}")
    scroll_to(page, target)
    top = top_of(target)
    come_back(page)
    wait_until_at(target, top)


@pytest.mark.parametrize(
    ("path", "come_back"),
    [("/", leave_and_go_back), ("/search/?q=plant", leave_and_go_back), (LONG, reload), (f"{LONG}timeline/", reload)],
)
def test_a_page_opens_again_at_the_same_place(visit, long_site, path, come_back):
    page = visit(long_site, path)
    page.set_viewport_size({"width": 1440, "height": 400})
    pane = page.locator("#view, #content")
    assert pane.evaluate("pane => (pane.scrollTop = 120, pane.scrollTop)") == 120
    come_back(page)
    expect(pane).to_have_js_property("scrollTop", 120)


def test_the_place_wins_over_an_old_selection(visit, long_site):
    page = visit(long_site, f"{LONG}story/")
    row(page, "item1x").click()
    expect(page.locator("#inspector")).to_contain_text("line 1")
    scroll_to(page, row(page, "item50x"))
    top = top_of(row(page, "item50x"))
    page.reload()
    wait_until_at(row(page, "item50x"), top)


def test_a_tab_leads_back_to_the_place_with_its_open_folds(visit, long_site):
    page = visit(long_site, f"{LONG}story/")
    scroll_to(page, row(page, "item50x"))
    row(page, "item50x").locator(".chev").click()
    expect(page.locator(".fold[open] .body")).to_contain_text("line 1")
    top = top_of(row(page, "item50x"))
    page.locator("[data-tab=tokens]").click()
    page.wait_for_url("**/tokens/")
    page.locator("[data-tab=story]").click()
    expect(page.locator(".fold[open] .body")).to_contain_text("line 1")
    wait_until_at(row(page, "item50x"), top)


@pytest.mark.parametrize("view", ["story", "flow", "raw"])
def test_show_earlier_does_not_move_the_reader(visit, long_site, view):
    page = visit(long_site, f"{LONG}{view}/?e=n700")
    page.locator("#view").evaluate("view => view.scrollTop = 0")
    first_row = page.locator(".window [data-row]").first.element_handle()
    top = top_of(first_row)
    with page.expect_response("**/*until=*"):
        page.get_by_text("Show earlier").click()
    expect(page.locator(".window").nth(1)).to_be_attached()
    wait_until_at(first_row, top)


def test_k_goes_on_past_the_loaded_rows(visit, long_site):
    page = visit(long_site, f"{LONG}flow/?e=n700")
    first_row = page.locator(".window [data-row]").first
    number = int(first_row.get_attribute("data-e"))
    first_row.click()
    page.keyboard.press("k")
    selected = page.locator("#view [data-row].selected")
    expect(selected).not_to_have_attribute("data-e", str(number))
    assert int(selected.get_attribute("data-e")) < number
    expect(selected).to_be_in_viewport()


@pytest.mark.parametrize("path", ["/", f"{LONG}story/"])
def test_page_down_works_at_once(visit, long_site, path):
    page = visit(long_site, path)
    page.keyboard.press("PageDown")
    expect(page.locator("#view, #content")).not_to_have_js_property("scrollTop", 0)
