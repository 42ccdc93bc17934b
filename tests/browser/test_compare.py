"""Picking two runs, and reading their comparison."""

import pytest
from playwright.sync_api import expect

PAIR = "/compare/?a=demo-export-cached&b=demo-export-joined"


@pytest.mark.parametrize("width", [390, 1440])
def test_two_runs_are_picked_in_the_list_with_a_filter_between(visit, demo, width):
    page = visit(demo, "/", width=width)
    row = page.locator("tr", has=page.get_by_role("link", name="Speed up the export with a cache", exact=True))
    row.get_by_role("link", name="Compare").click()
    expect(page.locator(".pick-bar")).to_be_in_viewport(ratio=1)
    page.get_by_label("Filter by title").fill("joins")
    expect(page.locator(".session-link")).to_have_count(1)
    page.locator(".session-link").click()
    page.wait_for_url(f"{demo}{PAIR}")


def test_picking_can_be_cancelled(visit, demo):
    page = visit(demo, "/?compare=demo-export-cached")
    page.get_by_role("link", name="Cancel").click()
    expect(page.locator(".pick-bar")).to_have_count(0)


def test_a_fork_leads_to_the_comparison_with_its_parent(visit, demo):
    page = visit(demo, "/s/demo-export-joined/")
    page.locator("#head .about").get_by_role("link", name="Compare").click()
    page.wait_for_url(f"{demo}{PAIR}")


def test_a_fold_opens_in_place(visit, demo):
    page = visit(demo, PAIR)
    rows = page.locator("#compared-actions .action-pair")
    count_before = rows.count()
    page.get_by_role("button", name="5 equal actions").click()
    expect(rows).to_have_count(count_before + 5)


def test_a_file_opens_with_its_lines(visit, demo):
    page = visit(demo, PAIR)
    file = page.locator(".file-pair", has_text="signals.py")
    file.locator("summary").click()
    expect(file).to_contain_text("+def forget_export")


def test_the_button_leads_to_the_first_difference_on_a_phone(visit, demo):
    page = visit(demo, PAIR, width=390)
    expect(page.locator("#first-difference")).not_to_be_in_viewport()
    page.get_by_role("link", name="First difference").click()
    expect(page.locator("#first-difference")).to_be_in_viewport()
    assert page.locator("main").evaluate("main => main.scrollWidth <= main.clientWidth")
