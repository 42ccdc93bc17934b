import re

from playwright.sync_api import expect

from dshviz.workspace.web.links import document_url, node_url
from sessions_app.demo.builder import DshLog
from tests.browser.discussions.steps import (
    answer,
    button,
    follow_up,
    link,
    select_in_answer,
    tree_node,
    use_selection,
)
from tests.support.document_pane import select_text


def unsent(page):
    return page.locator("#work .unsent-references .reference")


def test_sections_and_events_are_picked_previewed_and_shown_before_sending(workspace, write_document, site, visit):
    write_document("# Legal\n\n## Privacy\n\nKeep orders for a year.\n\n## Other\n\nUnrelated.\n", "legal.md")
    workspace.app.ingest(DshLog("s1").exchange("Why did the deploy time out?"))
    page = visit(site, node_url(workspace.ask("Root")))
    button(page.locator("#work"), "Reference").click()
    picker = page.locator("#reference-picker")
    expect(button(picker, "legal.md")).to_be_visible()
    picker.get_by_role("searchbox").fill("legal")
    expect(picker.locator(".reference")).to_have_count(0)
    button(picker, "legal.md").click()
    privacy = picker.locator(".reference.level-2", has_text="Privacy")
    privacy.locator("summary").click()
    expect(privacy).to_contain_text("Keep orders for a year.")
    button(privacy, "Add").click()
    button(picker, "Sessions").click()
    picker.get_by_placeholder("Search sessions").fill("deploy time out")
    button(picker.locator(".reference", has_text="deploy"), "Add").first.click()
    expect(unsent(page)).to_have_count(2)
    button(picker, "Close").click()

    page.locator("#work").get_by_text("What will be sent").click()
    expect(page.locator("#work .sent-context")).to_contain_text(re.compile("1. Root.*Keep orders for a year", re.S))
    follow_up(page, "Is that lawful?")
    expect(answer(page)).to_be_visible()
    assert [text in workspace.sent for text in ("for a year", "deploy time out", "Unrelated")] == [True, True, False]
    expect(unsent(page)).to_have_count(0)


def test_a_dragged_passage_is_compared_and_updated_when_its_source_changes(workspace, site, visit):
    page = visit(site, node_url(workspace.ask("Root")))
    select_text(page, "Refunds take a week.")
    passage = page.locator("#document-preview").get_by_text("Refunds take a week.")
    passage.hover()
    page.mouse.down()
    page.wait_for_timeout(300)  # a quicker move would start a new selection
    for _ in range(2):
        page.hover("#next-question [name=question]")
    page.mouse.up()
    expect(unsent(page)).to_have_count(1)

    workspace.change_file("take a week", "take one week")
    unsent(page).get_by_text("Source changed").click()
    expect(unsent(page).locator(".diff")).to_contain_text("+Refunds take one week.")
    button(page.locator("#work"), "Use today's text").click()
    expect(unsent(page)).not_to_contain_text("Source changed")


def test_an_independent_discussion_has_only_its_material_and_links_back(workspace, site, visit):
    root = workspace.ask("Which way?\nmock:reply Use a queue. Or use cron.")
    page = visit(site, node_url(root))
    select_in_answer(page, "use cron")
    use_selection(page, "Refer to")
    expect(unsent(page)).to_have_count(1)
    link(page, "Independent discussion").click()
    page.fill("#independent [name=question]", "Is it enough?")
    button(page, "Start the discussion").click()
    expect(answer(page)).to_have_text("This is the mock's answer.")
    assert [text in workspace.sent for text in ("use cron", "a queue", "Prices")] == [True, False, False]
    page.get_by_role("link", name="From “").click()
    expect(page.locator(".related")).to_contain_text("Is it enough?")


def test_compared_nodes_are_pinned_and_synthesised(workspace, site, visit):
    root = workspace.ask("Root")
    first, *_ = [workspace.ask(f"mock:reply Option {name}", root) for name in "ABC"]
    page = visit(site, node_url(first))
    link(page, "Compare").click()
    expect(page.locator(".column")).to_have_count(1)
    tree_node(page, "Option B").click()
    expect(page.locator(".column .answer")).to_have_text(["Option A", "Option B"])
    link(page.locator(".column", has_text="Option B"), "Pin").click()
    expect(page.locator(".column.pinned .answer")).to_have_text("Option B")

    button(page, "Synthesise…").click()
    expect(unsent(page).first).to_be_visible()
    button(page, "Start the discussion").click()
    expect(page.locator("#tree-counts")).to_have_text("1 answered · 0 open")
    assert [f"Option {name}" in workspace.sent for name in "ABC"] == [True, True, False]
    assert "Root" in workspace.model.requests[-1].prompt


def test_views_keep_the_draft_and_the_place_and_esc_closes_one_layer(workspace, site, visit):
    page = visit(site, node_url(workspace.ask("mock:reply " + "A line.\\n\\n" * 60)))
    page.fill("#next-question [name=question]", "Half a thought")
    page.locator(".work-scroller").evaluate("element => element.scrollTop = 500")
    for view in ("Compare", "Outcomes", "Overview", "Focus"):
        link(page.locator("#work-views"), view).click()
        expect(page.locator("#work-views [aria-current]")).to_have_text(view)
    expect(page.locator("#next-question [name=question]")).to_have_value("Half a thought")
    expect(page.locator(".work-scroller")).to_have_js_property("scrollTop", 500)
    expect(page.locator("#document-pane")).to_be_hidden()

    button(page.locator("#work"), "Reference").click()
    page.keyboard.press("Escape")
    expect(page.locator("#reference-picker")).to_be_hidden()
    expect(page.locator("#work-views [aria-current]")).to_have_text("Focus")
    page.keyboard.press("Escape")
    expect(page.locator("#work-views [aria-current]")).to_have_text("Discuss")
    page.keyboard.press("Escape")
    expect(page.locator(".discussion-card")).to_be_visible()


def test_the_document_keeps_its_reading_place_between_pages(workspace, site, visit):
    workspace.change_file("## Taxes", "".join(f"Line {number}.\n\n" for number in range(200)) + "## Taxes")
    page = visit(site, document_url(workspace.document.pk))
    line = page.locator("#document-preview").get_by_text("Line 100.")
    line.evaluate("element => element.scrollIntoView()")
    link(page, "Outcomes").click()
    expect(page.get_by_text("No outcomes yet")).to_be_visible()
    expect(line).to_be_in_viewport()
    page.keyboard.press("Escape")
    expect(page.locator("#rail")).to_be_visible()
    expect(line).to_be_in_viewport()
