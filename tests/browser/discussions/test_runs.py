import re

import psutil
import pytest
from playwright.sync_api import expect

from dshviz.workspace.web.links import document_url
from tests.browser.discussions.steps import (
    answer,
    ask_about,
    button,
    link,
)
from tests.support.app import eventually
from tests.workspace.driver import PLAN


def test_work_shows_live_in_every_tab_and_folds_under_the_answer(workspace, site, visit):
    page = visit(site, document_url(workspace.document.pk))
    ask_about(page, "two days", "mock:plan mock:run echo hello mock:hang")
    expect(page.locator("#live-items")).to_contain_text("word3")
    page.reload()
    second_tab = visit(site, page.url)
    for tab in (page, second_tab):
        expect(tab.locator("#live-items")).to_contain_text(re.compile("Draft the change.*echo hello.*word3", re.S))

    workspace.model.release()
    for tab in (page, second_tab):
        expect(answer(tab)).to_contain_text("word30")
    page.get_by_text("How Codex got there").click()
    expect(page.locator(".run-steps")).to_contain_text("echo hello")
    link(page, "Story").click()
    expect(page.locator("main")).to_contain_text("echo hello")


def test_approvals_and_questions_are_answered_in_the_page(workspace, site, visit):
    outside = workspace.app.home / "outside.txt"
    page = visit(site, document_url(workspace.document.pk))
    ask_about(page, "two days", f"mock:approve echo x > {outside} mock:ask Ship it?")
    expect(page.locator(".request")).to_contain_text("May I leave the sandbox?")
    assert not outside.exists()
    button(page, "Allow").click()
    page.get_by_label("Your own answer").fill("Only on Mondays")
    button(page, "Send the answer").click()
    expect(answer(page)).to_contain_text("Only on Mondays")
    assert outside.exists()


def test_stop_keeps_codexs_edit_which_can_be_undone(workspace, site, visit):
    page = visit(site, document_url(workspace.document.pk))
    ask_about(page, "two days", "mock:edit plan.md | Refunds take a week. | Refunds take a day. mock:hang")
    expect(page.locator("#document-preview")).to_contain_text("Refunds take a day.")
    button(page, "Stop").click()
    expect(page.locator(".run-problem")).to_contain_text("Stopped")
    expect(page.locator(".document-change .diff")).to_contain_text("+Refunds take a day.")
    button(page, "Undo").click()
    expect(page.locator("#document-preview")).to_contain_text("Refunds take a week.")
    assert workspace.text == PLAN


def test_without_codex_the_page_says_what_to_do_and_keeps_the_question(workspace, visit):
    with workspace.app.server(env={"DSHVIZ_CODEX_CMD": "no-such-codex app-server"}) as site:
        page = visit(site, document_url(workspace.document.pk))
        expect(page.locator("#rail")).to_contain_text("npm install -g @openai/codex")
        ask_about(page, "two days", "Why two?")
        expect(page.locator(".run-problem")).to_contain_text("Codex was not found")
        path = page.url.removeprefix(site)
        page.close()
    with workspace.app.server() as site:
        page = visit(site, path)
        button(page, "Try again").click()
        expect(answer(page)).to_be_visible()


@pytest.mark.parametrize("end", ["terminate", "kill"])
def test_codex_ends_with_the_server_and_its_result_must_be_acknowledged(workspace, visit, end):
    with workspace.app.server() as site:
        page = visit(site, document_url(workspace.document.pk))
        ask_about(page, "two days", "mock:hang")
        expect(page.locator("#live-items")).to_contain_text("word3")
        path = page.url.removeprefix(site)
        page.close()
        children = psutil.Process(workspace.app.process.pid).children(recursive=True)
        assert any("app-server" in child.cmdline() for child in children)
        getattr(workspace.app.process, end)()
        eventually(lambda: all(not child.is_running() or child.status() == "zombie" for child in children))
    with workspace.app.server() as site:
        page = visit(site, path)
        expect(page.locator(".run-problem")).to_contain_text("dshviz stopped while Codex was working.")
        button(page, "I have checked").click()
        expect(button(page, "Try again")).to_be_visible()
