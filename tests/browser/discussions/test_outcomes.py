import json
import re

import pytest
from playwright.sync_api import expect

from dshviz.workspace.models import DocumentChange
from dshviz.workspace.web.links import node_url, outcome_url
from tests.browser.discussions.steps import (
    button,
    link,
    use_selection,
)
from tests.support.app import eventually
from tests.support.document_pane import highlighted, select_text
from tests.workspace.driver import PLAN
from tests.workspace.test_outcomes import APPLIED, REFUNDS, kill_while_applying, node, proposal

__all__ = ["node", "proposal"]


def state(page):
    return page.locator("#outcome > .tally .badge").first


def test_a_proposal_is_reviewed_adjusted_applied_once_and_undone(workspace, node, site, visit):
    page = visit(site, node_url(node))
    link(page, "Propose a change").click()
    expect(page.locator("#target-menu")).to_be_visible()
    select_text(page, REFUNDS)
    use_selection(page, "Use as target")
    page.get_by_label("Instruction").fill(
        "mock:json " + json.dumps({"replacement": "Refunds are fast.", "summary": "Faster"})
    )
    button(page, "Write the proposal").click()
    expect(page.locator("#outcome > .diff")).to_contain_text("+Refunds are fast.")
    assert workspace.text == PLAN
    eventually(lambda: highlighted(page, "shown-range") == [REFUNDS])

    page.locator("summary", has_text="Adjust the text").click()
    page.get_by_label("Adjust the text").fill("Refunds take a day.")
    button(page, "Update the diff").click()
    expect(page.locator("#outcome > .diff")).to_contain_text("+Refunds take a day.")
    button(page, "Apply to the document").dblclick()
    expect(page.locator("#document-preview")).to_contain_text("Refunds take a day.")
    eventually(lambda: highlighted(page, "shown-range") == ["Refunds take a day."])
    assert (workspace.text, DocumentChange.objects.count()) == (APPLIED, 1)
    button(page, "Undo").click()
    expect(page.locator("#document-preview")).to_contain_text(REFUNDS)
    assert workspace.text == PLAN


def test_a_conflict_needs_a_new_target_and_a_late_undo_needs_a_review(workspace, proposal, site, visit):
    page = visit(site, outcome_url(proposal))
    workspace.change_file("include tax", "exclude tax")
    expect(state(page)).to_have_text("Conflict")
    expect(button(page, "Apply to the document")).to_have_count(0)
    select_text(page, REFUNDS)
    use_selection(page, "Use as target")
    button(page, "Use the same text there").click()
    button(page, "Apply to the document").click()
    expect(state(page)).to_have_text("Applied")

    workspace.change_file("# Checkout", "# Paying")
    button(page, "Undo").click()
    expect(page.locator("#outcome")).to_contain_text("this undo needs your review")
    button(page, "Apply to the document").click()
    expect(state(page)).to_have_text("Applied")
    assert workspace.text == PLAN.replace("include tax", "exclude tax").replace("# Checkout", "# Paying")


@pytest.mark.parametrize(("is_written", "shown", "text"), [(False, "To review", REFUNDS), (True, "Applied", "a day")])
def test_after_a_kill_while_applying_the_page_says_which_text_is_there(
    workspace, proposal, site, visit, is_written, shown, text
):
    kill_while_applying(workspace, is_written)
    page = visit(site, outcome_url(proposal))
    expect(state(page)).to_have_text(shown)
    expect(page.locator("#document-preview")).to_contain_text(text)


def test_an_execution_starts_on_purpose_and_stop_keeps_its_changes(workspace, node, site, visit):
    page = visit(site, node_url(node))
    link(page, "Execute").click()
    page.get_by_label("Goal").fill("Speed up refunds")
    page.get_by_label("Acceptance conditions").fill("mock:create refunds.py | DAYS = 1 mock:hang")
    assert len(workspace.model.requests) == 1
    button(page, "Start").click()
    expect(page.locator("#live-items")).to_contain_text("word3")
    button(page, "Stop").click()
    expect(state(page)).to_have_text("Stopped")
    assert workspace.file.with_name("refunds.py").exists()


def test_the_overview_outlives_a_discussion_filters_and_previews(workspace, node, proposal, site, visit):
    workspace.post("execute", node.pk, goal="mock:reply All tests pass.")
    workspace.wait()
    workspace.post("delete-discussion", node.discussion_id)
    page = visit(site, f"/workspace/folders/{workspace.document.folder_id}/overview/")
    expect(page.locator(".outcome-row")).to_have_count(2)
    page.select_option("[name=kind]", "execution")
    expect(page.locator(".outcome-row")).to_have_count(1)
    page.click(".outcome-row")
    expect(page.locator("#outcome")).to_contain_text("Finished, but not verified")
    expect(page.get_by_role("region", name="plan.md")).to_contain_text(re.compile(f"Read-only.*{REFUNDS}", re.S))
