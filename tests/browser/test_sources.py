"""Removing asks first, and the result of an import or a pull arrives without a reload."""

import pytest
from playwright.sync_api import expect

from sessions_app.db.store import locks
from sessions_app.demo.builder import DshLog
from sessions_app.models import Peer, UserRule
from sessions_app.queries.costs import list_user_prices
from tests.support.peers import SERVE, add_peer, serving


def add_machine(app):
    return f"/sources/machines/{add_peer(app, 'http://localhost:1').pk}/", Peer.objects.count


def add_rule(app):
    app.client.post("/settings/rules", {"sort": "command", "text": "Deploys", "tool": "shell", "pattern": "deploy"})
    return "/settings/", UserRule.objects.count


def add_price(app):
    app.client.post("/settings/prices/", {"model": "heron-1", "input": "1", "output": "2"})
    return "/settings/", lambda: len(list_user_prices())


@pytest.mark.parametrize("add", [add_machine, add_rule, add_price])
def test_removing_asks_first(app, visit, add):
    path, count = add(app)
    with app.server(*SERVE) as site:
        page = visit(site, path)
        page.locator(".confirm > summary").dblclick()
        expect(page.locator(".question")).to_be_hidden()
        assert count() == 1
        page.locator(".confirm > summary").click()
        page.locator(".question > button").click()
        expect(page.locator(".confirm")).to_have_count(0)
    assert count() == 0


def test_the_result_of_a_pull_appears_by_itself(app, visit):
    app.ingest(DshLog().exchange("go"))
    with serving(app) as (far_site, _):
        app.new_store()
        add_peer(app, far_site)
        with app.server(*SERVE) as site:
            page = visit(site, "/sources/")
            page.get_by_role("button", name="Pull").click()
            expect(page.locator(".outcome")).to_contain_text("1 new")
            expect(page.get_by_role("button", name="Pull")).to_be_enabled()


@pytest.mark.parametrize("button", ["Rescan", "Add and import"])
def test_an_import_shows_its_progress_and_then_its_result(app, visit, button):
    DshLog().exchange("go").save(app.home)
    with app.server(*SERVE) as site:
        page = visit(site, "/sources/")
        page.get_by_label("Add a folder").fill(str(app.home))
        with locks.writer_lock():  # the import cannot end while this test holds the lock
            page.get_by_role("button", name=button).click()
            expect(page.get_by_role("progressbar")).to_be_visible()
            expect(page.get_by_role("button", name="Rescan")).to_be_disabled()
        expect(page.locator(".scan-result")).to_contain_text("1 new")
        expect(page.get_by_role("progressbar")).to_have_count(0)
        expect(page.get_by_role("button", name="Rescan")).to_be_enabled()


def test_cancel_leaves_a_price_as_it_was(app, visit):
    add_price(app)
    with app.server(*SERVE) as site:
        page = visit(site, "/settings/")
        page.locator(".price-actions").get_by_role("link", name="Edit").click()
        page.locator(".price-form [name=input]").fill("99")
        page.locator(".price-form").get_by_role("link", name="Cancel").click()
        expect(page.locator(".price-form [name=model]")).to_have_value("")
    assert [price.input for price in list_user_prices()] == [1]
