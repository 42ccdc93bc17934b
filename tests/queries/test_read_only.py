"""No GET request changes the store."""

import time
from contextlib import contextmanager
from itertools import product

import pytest
from django.apps import apps
from django.db import connection
from django.urls import URLResolver, get_resolver
from django.utils.regex_helper import normalize

from sessions_app.db.store import database, statements
from sessions_app.demo.builder import DshLog, bash
from sessions_app.models import Session, now_ms
from sessions_app.web.session.pages import VIEWS
from sessions_app.web.session.parts import PARTS
from tests.api.library import busy_log

TOKEN = "a-token-for-this-test-only"
QUERY = {"q": "heron", "e": 6, "line": 2, "changed_after": "2020-01-01T00:00:00Z"}


@contextmanager
def assert_no_commit():
    if connection.vendor == "sqlite":
        before = database.store_version()
        yield
        assert database.store_version() == before
    else:  # the version also changes with commits to the server's other databases
        before = table_rows()
        yield
        assert table_rows() == before


def table_rows():
    """Return a number for each table that changes when any of its rows is written."""
    tables = (model._meta.db_table for model in apps.get_app_config("sessions_app").get_models())
    return statements.execute(" UNION ALL ".join(f"SELECT sum(xmin::text::bigint) FROM {table}" for table in tables))


def route_patterns(resolver, prefix=""):
    """Yield the whole regular expression of every route."""
    for entry in resolver.url_patterns:
        pattern = prefix + entry.pattern.regex.pattern.removeprefix("^")
        if isinstance(entry, URLResolver):
            yield from route_patterns(entry, pattern)
        else:
            yield pattern


def every_url():
    """Yield an address for every route, and for every view and part of a session."""
    values = {
        "key": ["s1"],
        "id": ["s1"],
        "pattern": ["s1"],
        "session_id": [Session.objects.get(key="s1").pk],
        "view": [view for view in VIEWS if view],
        "part": [*PARTS, "messages", "final"],
    }
    for pattern in route_patterns(get_resolver()):
        for template, names in normalize(pattern):
            for chosen in product(*(values.get(name, [1]) for name in names)):
                yield "/" + template % dict(zip(names, chosen, strict=True))


@pytest.fixture
def store_with_silent_session(app, monkeypatch):
    running = DshLog("silent", at=now_ms() - 60_000).turn("Go").step(bash("sleep 9999", None))
    app.ingest(*busy_log(), running)
    an_hour_later = time.time_ns() + 3600 * 10**9
    monkeypatch.setattr(time, "time_ns", lambda: an_hour_later)
    return app


def test_no_get_route_changes_the_store(store_with_silent_session, settings):
    settings.TOKEN = TOKEN  # the routes for other machines answer only with a token
    answered = set()
    for url in every_url():
        with assert_no_commit():
            response = store_with_silent_session.client.get(url, QUERY, headers={"Authorization": f"Bearer {TOKEN}"})
            response.getvalue()
        if response.status_code == 200:
            answered.add(url)
    assert {"/", "/s/s1/story/", "/api/sessions", "/sessions/s1/final", "/peer/v1/sessions"} <= answered


@pytest.mark.parametrize("url", ["/api/sources", "/sources/"])
def test_listing_a_folder_before_its_first_import_does_not_change_the_store(app, url):
    DshLog().exchange("Hello").save(app.home)
    with assert_no_commit():
        assert ".dsh" in app.page(url)
