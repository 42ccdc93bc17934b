"""Stored sessions of an agent that this release has no reader for."""

import pytest

from sessions_app.models import KeptLog, Session
from tests.agents.dsh_logs import eventful
from tests.support.samples import session_urls


@pytest.fixture(autouse=True)
def unknown_session(app):
    path = eventful().save(app.home)
    app.ingest()
    path.unlink()
    Session.objects.update(source="newcomer")
    KeptLog.objects.update(version="of other code")


@pytest.mark.parametrize("url", [*session_urls("s1"), "/s/s1/inspector?e=5&panel=raw", "/api/sessions/s1/events/1"])
def test_the_sessions_views_and_api_routes_open(app, url):
    app.page(url)


@pytest.mark.parametrize(
    "url", ["/", "/prompts/", "/search/?q=cart", "/s/s1/", "/api/sessions", "/api/usage?by=source"]
)
def test_the_agent_is_shown_by_its_stored_name(app, url):
    assert "newcomer" in app.client.get(url).text


@pytest.mark.parametrize(
    "url", ["/sources/", "/usage/", "/api/sources", "/sessions", "/sessions/s1", "/sessions/s1/final"]
)
def test_the_other_pages_open(app, url):
    app.page(url)


def test_it_can_be_shown_in_the_terminal(app):
    assert "newcomer" in app.run("show", "s1").out


def test_a_reindex_keeps_the_rows_that_it_cannot_derive(app):
    app.run("reindex")
    assert app.prompts() == ["修复 the cart", "again"]
