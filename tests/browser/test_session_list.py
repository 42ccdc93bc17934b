"""The session list's menus, at each width and during an import."""

import pytest
from playwright.sync_api import expect

from sessions_app.demo.builder import DshLog, bash
from tests.support.peers import SERVE


@pytest.mark.parametrize("width", [390, 1280])
def test_the_list_can_be_sorted_by_tokens_both_ways(visit, demo, width):
    page = visit(demo, "/?status=completed", width=width)
    by_tokens = page.request.get("/api/sessions?status=completed&sort=-tokens").json()["items"]
    page.get_by_label("Order", exact=True).select_option(label="Sort: Tokens")
    expect(page.locator(".session-link").first).to_have_text(by_tokens[0]["title"])
    expect(page.locator("td.col-tokens").first).to_be_in_viewport(ratio=1)
    page.get_by_label("Reverse the order").click()
    expect(page.locator(".session-link").first).to_have_text(by_tokens[-1]["title"])


@pytest.mark.parametrize(("width", "share"), [(390, 0.9), (1280, 0.4), (1440, 0.33)])
def test_the_title_gets_the_width(visit, demo, width, share):
    page = visit(demo, "/", width=width)
    assert page.locator("td.title").first.bounding_box()["width"] >= width * share
    assert page.locator("main").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_a_filter_in_the_menu_shows_a_badge_until_it_is_cleared(visit, demo):
    page = visit(demo, "/")
    page.get_by_text("More filters").click()
    page.get_by_label("Any outcome").select_option("problems")
    expect(page.locator(".list-filters summary .count")).to_have_text("1")
    page.get_by_role("link", name="Clear the filters").click()
    expect(page.locator(".list-filters summary .count")).to_have_count(0)


def test_menus_and_counts_follow_an_import(app, visit):
    app.ingest(DshLog("first", cwd="/work/shop").exchange("First"))
    with app.server(*SERVE) as site:
        page = visit(site, "/")
        projects = page.get_by_label("All projects")
        projects.focus()
        projects.select_option(label="shop (1)")
        page.wait_for_url("**/?project=*")
        app.ingest(DshLog("second", cwd="/work/shop").exchange("Second"), DshLog("b", cwd="/work/blog").exchange("B"))
        expect(projects.locator("option")).to_have_text(["All projects", "blog (1)", "shop (2)"])
        expect(projects).to_have_value("/work/shop")
        expect(page.locator("#list-bar [role=status]")).to_have_text("2 sessions")


def test_the_counts_follow_the_other_filters(app, visit):
    app.ingest(DshLog("a").exchange("Check", bash("pytest", "1 failed", 1)), DshLog("b").exchange("Talk"))
    with app.server(*SERVE) as site:
        page = visit(site, "/")
        page.get_by_label("Any test evidence").select_option("failed")
        expect(page.get_by_label("All projects").locator("option")).to_have_text(["All projects", "shop (1)"])
        expect(page.locator("#list-bar [role=status]")).to_have_text("1 session")
