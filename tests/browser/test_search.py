import pytest
from playwright.sync_api import expect


def test_unticking_only_in_searches_all_sessions_of_all_agents(visit, demo):
    page = visit(demo, "/search/?q=receipt")
    all_totals = page.locator(".search-totals [role=status]").inner_text()
    hit = page.request.get("/api/search?q=receipt").json()["items"][0]
    page.goto(f"/search/?q=receipt&session={hit['session_id']}&source={hit['source']}")
    page.get_by_label("Only in").uncheck()
    page.wait_for_url(lambda url: "source=" not in url and "session=" not in url)
    expect(page.locator(".search-totals [role=status]")).to_have_text(all_totals)
    expect(page.get_by_label("All agents")).to_be_visible()


def test_a_date_without_a_time_filters_the_hits(visit, demo):
    page = visit(demo, "/search/?q=receipt")
    page.locator("summary", has_text="Time").click()
    page.locator("[name=to]").fill("2001-01-01")
    expect(page.locator("#results")).to_contain_text("Nothing matches")


@pytest.mark.parametrize("end_time", ["", "23:59"])
def test_the_end_of_a_range_includes_its_whole_day_or_minute(visit, long_site, end_time):
    page = visit(long_site, "/search/?q=finch&to=2026-03-09T23:58", timezone_id="UTC")
    expect(page.locator("#results")).to_contain_text("Nothing matches")
    page.locator("summary", has_text="Time").click()
    page.get_by_label("End time").fill(end_time)
    expect(page.locator(".hit", has_text="A finch").first).to_be_visible()


def test_a_hit_on_a_sessions_third_day_shows_that_day(visit, long_site):
    page = visit(long_site, "/search/?q=wren", timezone_id="UTC")
    expect(page.locator(".hit time")).to_contain_text("03-11 23:59")


def test_the_types_menu_stays_on_a_narrow_screen(visit, demo):
    page = visit(demo, "/search/?q=receipt", width=390)
    page.get_by_text("Types").click()
    expect(page.locator(".dropdown.groups")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("width", [390, 1440])
def test_the_time_menu_shows_its_fields_whole(visit, demo, width):
    page = visit(demo, "/search/?q=receipt", width=width)
    page.locator("summary", has_text="Time").click()
    expect(page.get_by_label("End time")).to_be_in_viewport(ratio=1)
