"""A change shows on the next request, although some results are cached."""

import pytest

from sessions_app.demo.builder import DshLog, bash

STORY = "/s/s1/story/"


@pytest.fixture
def log(app):
    log = DshLog().turn("first").step(bash("git status"), say="Done.").end()
    app.ingest(log)
    app.page(STORY)  # gets the CSRF cookie
    return log


def test_an_import_shows_at_once(app, log):
    assert "second" not in app.page(STORY) + app.page("/api/sessions")
    app.ingest(log.exchange("second"))
    assert "second" in app.page(STORY)
    assert app.json("/api/sessions")["items"][0]["counts"]["turns"] == 2


def test_a_change_by_another_process_shows_at_once(app, log):
    assert app.ids() == ["s1"]
    app.page(STORY)
    assert app.spawn("forget", "s1", "--yes").communicate()[1] == ""
    assert app.ids() == []
    app.page(STORY, 404)


def test_a_new_price_shows_at_once(app, log):
    cost = app.json("/api/sessions")["items"][0]["cost_usd"]
    app.client.post("/settings/prices/", {"model": log.model, "input": 1000, "output": 1000})
    assert app.json("/api/sessions")["items"][0]["cost_usd"] > 100 * cost


def test_a_new_rule_shows_at_once(app, log):
    assert "Peeked" not in app.page(STORY)
    app.client.post("/settings/rules", {"sort": "summary", "text": "Peeked", "pattern": "git"})
    assert "Peeked" in app.page(STORY)


def test_each_viewer_gets_their_own_language(app, log):
    app.page(STORY)
    assert 'lang="zh-hans"' in app.client.get(STORY, headers={"accept-language": "zh-CN"}).content.decode()[:80]


def test_each_viewer_gets_their_own_theme(app, log):
    app.page(STORY)
    app.client.cookies["dshviz_theme"] = "dark"
    assert 'data-theme="dark"' in app.page(STORY)
