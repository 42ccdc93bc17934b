import json
import re

from playwright.sync_api import expect

from dshviz.workspace.web.links import document_url, node_url
from tests.browser.discussions.steps import (
    answer,
    ask_about,
    button,
    follow_up,
    link,
    select_in_answer,
    tree_node,
    use_selection,
)
from tests.support.app import eventually
from tests.support.document_pane import select_text, switch_to, type_at_start


def test_a_branch_never_sees_its_sibling_also_after_a_restart(workspace, visit):
    def branch_from_the_root(page, name):
        tree_node(page, "ROOT").click()
        expect(button(page, "New branch")).to_be_visible()
        follow_up(page, f"mock:reply {name}")
        expect(answer(page)).to_have_text(name)
        return [word for word in ("ROOT", "FIRST", "SECOND", "THIRD") if word in workspace.sent]

    with workspace.app.server() as site:
        page = visit(site, document_url(workspace.document.pk))
        ask_about(page, "two days", "mock:reply ROOT")
        expect(answer(page)).to_have_text("ROOT")
        follow_up(page, "mock:reply FIRST")
        expect(answer(page)).to_have_text("FIRST")
        assert branch_from_the_root(page, "SECOND") == ["ROOT", "SECOND"]
        path = page.url.removeprefix(site)
        page.close()
    with workspace.app.server() as site:
        page = visit(site, path)
        assert branch_from_the_root(page, "THIRD") == ["ROOT", "THIRD"]
        expect(page.locator("#tree-counts")).to_have_text("4 answered · 0 open")
        expect(page.locator("#node .banner")).to_have_count(0)  # Codex forked its own history


def test_a_question_waits_while_the_draft_cannot_be_saved(workspace, site, visit):
    page = visit(site, document_url(workspace.document.pk))
    ask_about(page, "two days", "mock:reply ROOT")
    expect(answer(page)).to_have_text("ROOT")
    type_at_start(page, "mine ")
    workspace.change_file("include tax", "exclude tax")
    expect(page.locator("#document-conflict")).to_be_visible()
    page.fill("#next-question [name=question]", "mock:reply NEXT")
    page.press("#next-question [name=question]", "ControlOrMeta+Enter")
    expect(page.get_by_text("could not be saved, so nothing was sent")).to_be_visible()
    assert "NEXT" not in workspace.sent


def test_a_selection_in_the_editor_gets_a_card_that_follows_edits(workspace, site, visit):
    page = visit(site, document_url(workspace.document.pk))
    switch_to(page, "edit")
    page.locator(".cm-line", has_text="Prices include tax.").click(click_count=3)
    use_selection(page, "Ask")
    page.fill("#first-question [name=question]", "Which tax?")
    button(page, "Ask Codex").click()
    expect(answer(page)).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".discussion-card .quote")).to_have_text("Prices include tax.")

    workspace.change_file("## Taxes", "More.\n\n" * 5 + "## Taxes")
    expect(page.locator("#document-preview").get_by_text("More.")).to_have_count(5)
    passage, card = page.locator("#document-preview").get_by_text("Prices"), page.locator(".discussion-card")
    eventually(lambda: abs(card.bounding_box()["y"] - passage.bounding_box()["y"]) < 20, 15)


def test_a_discussion_whose_text_is_gone_can_be_placed_again(workspace, site, visit):
    workspace.ask("Why two?")
    page = visit(site, document_url(workspace.document.pk))
    workspace.change_file("Orders ship in two days.\n\n", "")
    button(page, "Place again").click()
    select_text(page, "Refunds take a week.")
    use_selection(page, "Place the discussion here")
    expect(page.locator(".discussion-card .quote")).to_have_text("Refunds take a week.")
    expect(page.get_by_text("Its text is gone")).to_have_count(0)


def test_the_tree_moves_by_keys_previews_the_next_question_and_pans(workspace, site, visit):
    root = workspace.ask("Root")
    workspace.ask("Left", root)
    workspace.ask("Right", root)
    page = visit(site, node_url(root))
    for key, question in (("Down", "Left"), ("Right", "Right"), ("Up", "Root")):
        page.keyboard.press(f"Arrow{key}")
        expect(page.locator("#node .question-text")).to_have_text(question)

    page.fill("#next-question [name=question]", "A third way")
    expect(page.locator("#preview-node")).to_have_text("A third way")
    before = tree_node(page, "Right").bounding_box()
    page.mouse.move(1300, 700)
    page.mouse.down()
    page.mouse.move(1300, 760, steps=3)
    page.mouse.up()
    assert tree_node(page, "Right").bounding_box()["y"] == before["y"] + 60
    button(page, "Zoom out").click()
    assert tree_node(page, "Right").bounding_box()["width"] < before["width"]


def test_the_panes_start_at_3_5_2_and_keep_a_new_size(workspace, site, visit):
    def shares():
        return [
            round(page.locator(pane).bounding_box()["width"] / 144) for pane in (".left-pane", "#work", ".side-pane")
        ]

    page = visit(site, node_url(workspace.ask("Root")))
    assert shares() == [3, 5, 2]
    page.mouse.move(432, 400)
    page.mouse.down()
    page.mouse.move(720, 400)
    page.mouse.up()
    page.reload()
    assert shares() == [5, 3, 2]


def test_a_node_can_be_quoted_labelled_edited_and_deleted(workspace, site, visit):
    page = visit(site, node_url(workspace.ask("mock:reply Use 😀 a <b>queue</b>, or a cron job.")))
    expect(answer(page)).to_contain_text("<b>queue</b>")
    select_in_answer(page, "a cron job")
    use_selection(page, "Ask")
    follow_up(page, "How often?")
    expect(page.locator("#node .question-block .quote")).to_have_text("a cron job")
    expect(answer(page)).to_be_visible()

    page.get_by_label("Label").select_option("risk")
    expect(tree_node(page, "How often?")).to_contain_text("Risk")
    link(page, "Edit the question").click()
    page.locator("#work .panel").get_by_role("textbox").fill("How rarely?")
    button(page.locator("#work"), "Ask Codex").click()
    expect(tree_node(page, "How rarely?")).to_be_visible()
    expect(page.locator("#tree-counts")).to_have_text("3 answered · 0 open")

    page.locator("#node summary[aria-label=Delete]").click()
    button(page.locator("#node"), "Delete").last.click()
    expect(page.locator("#tree-nodes .title")).to_have_text([re.compile("queue"), "How often?"])
    with page.expect_download() as download:
        link(page, "Export as Markdown").click()
    assert "How often?" in download.value.path().read_text(encoding="utf-8")


def test_settings_change_the_quick_actions_and_the_next_question(workspace, site, visit):
    root = workspace.ask("Root")
    page = visit(site, "/workspace/settings/")
    expect(page.get_by_label("Ask me")).to_be_checked()
    page.get_by_label("Reasoning effort").select_option("high")
    button(page, "Remove").first.click()
    button(page, "Add").click()
    page.get_by_label("Name").last.fill("Shorten")
    page.get_by_label("Prompt").last.fill("Say it in one line.")
    button(page, "Save").click()
    expect(page.get_by_text("It applies from the next question")).to_be_visible()

    page.goto(node_url(root))
    expect(page.locator("#next-question [data-fill]")).to_have_text(["Review", "Converge", "Make tasks", "Shorten"])
    button(page, "Shorten").click()
    button(page, "Follow up").click()
    expect(page.locator("#tree-counts")).to_have_text("2 answered · 0 open")
    assert "Say it in one line." in workspace.model.requests[-1].prompt
    assert workspace.model.requests[-1].body["reasoning"]["effort"] == "high"


def test_a_new_document_is_drafted_from_a_description(workspace, site, visit):
    page = visit(site, f"/workspace/folders/{workspace.document.folder_id}/draft/")
    text = "# Caching\n\n```mermaid\nflowchart LR\n  a --> b\n```"
    page.get_by_label("What should it say?").fill(
        "An RFC. mock:json " + json.dumps({"path": "rfc.md", "markdown": text})
    )
    button(page, "Write the draft").click()
    expect(page.locator("#draft .diagram img")).to_be_visible()
    button(page, "Save as a new document").click()
    expect(page.locator("#document-preview h1")).to_have_text("Caching")
    assert workspace.file.with_name("rfc.md").read_text(encoding="utf-8").strip() == text
