"""A view loads everything before its template renders."""

from itertools import product

import pytest
from django.template.backends.jinja2 import Template

from sessions_app.db.sqlite.database import raw_connection
from sessions_app.db.store import snapshots
from sessions_app.demo.builder import DshLog, bash, edit, plan, read
from sessions_app.demo.sessions import demo_logs
from sessions_app.models import now_ms
from tests.support.audits import EDIT, FAILING, PASSING
from tests.support.session_pages import VIEW_PATHS, every_page, fragment
from tests.support.stores import sqlite_only

pytestmark = sqlite_only


@pytest.fixture
def queries_in_templates(app, monkeypatch):
    """Import sessions that fill every view. Return a list that gets each SQL statement that a template runs."""
    app.ingest(*demo_logs(now_ms()), *troubled_logs())
    statements = []
    rendered_templates = []
    render = Template.render

    def render_and_record(template, *args, **kwargs):
        rendered_templates.append(template)
        # SQLite's own hook also sees SQL that does not go through the ORM.
        raw_connection().set_trace_callback(statements.append)
        try:
            return render(template, *args, **kwargs)
        finally:
            raw_connection().set_trace_callback(None)

    monkeypatch.setattr(Template, "render", render_and_record)
    yield statements
    assert rendered_templates


def troubled_logs():
    """Return a live session with most kinds of problem, and its subagent."""
    log = DshLog("s1", at=now_ms() - 60_000)
    log.exchange("Fix it", read("a"), read("b"), PASSING, EDIT, bash("rm -rf src"), answer="All tests pass.")
    log.exchange("Again", bash("pytest", "crashed", 3), FAILING, edit("b.py", "a", "b", "No match", error=True))
    log.turn("Once more").step(plan(("Retry", "pending")), think="Hmm").end("error", error={"message": "HTTP 500"})
    log.turn("Go on").step(bash("echo x > a.py"), bash("sleep 9", None), bash("deploy", approval="pending"))
    return log, log.subagent("kid", "Kid").exchange("Help", EDIT)


def test_no_view_runs_a_query_while_it_renders(app, queries_in_templates):
    # Inside a transaction the caches of the store are off, so they cannot hide a query.
    with snapshots.read_transaction():
        for key, view in product(app.ids(children=True), VIEW_PATHS):
            app.page(f"/s/{key}/{view}")
            app.page(f"/s/{key}/{view}", compact=1, path="cart.py", **{"from": 1})
            fragment(app, f"/s/{key}/{view}", rows=1)
    assert queries_in_templates == []


def test_no_event_runs_a_query_while_it_renders(app, queries_in_templates):
    with snapshots.read_transaction():
        assert "rm -rf src" in "".join(every_page(app, "s1"))
    assert queries_in_templates == []


@pytest.mark.parametrize("view", ["story/", "flow/", "audit/"])
def test_no_search_hit_runs_a_query_while_it_renders(app, queries_in_templates, view):
    for call in app.of("s1", "tools"):
        app.page(f"/s/s1/{view}", e=call["event"], q="a")
    assert queries_in_templates == []


def test_no_report_runs_a_query_while_it_renders(app, queries_in_templates):
    for key in app.ids(children=True):
        app.run("export", key)
    assert queries_in_templates == []
