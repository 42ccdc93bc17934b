"""The views of the pages across sessions load all their data, so that their templates run no query."""

import pytest
from django.db import connection
from django.template.backends.jinja2 import Template
from django.test import RequestFactory

from sessions_app.demo.builder import DshLog, bash
from sessions_app.web.common import server_error
from tests.support.peers import add_peer
from tests.support.stores import sqlite_only
from tests.support.usage import add_turn, save_price, usage_log

PAGES = {
    "/": 200,
    "/?group=project&q=cart": 200,
    "/search/?q=cart": 200,
    "/search/?q=cart&session=s1": 200,
    "/prompts/?q=cart": 200,
    "/usage/": 200,
    "/?compare=s1": 200,
    "/compare/?a=s1&b=fork": 200,
    "/compare/actions?a=s1&b=fork&end=9": 200,
    "/sources/": 200,
    "/sources/machines/1/": 200,
    "/settings/?rule=delete-tree": 200,
    "/settings/prices/?id=1": 200,
    "/s/s/": 409,
    "/nothing/": 404,
}


@pytest.fixture
def filled_app(app):
    """A store with a subagent, a fork, a damaged log, an unpriced model, a price and another machine."""
    parent = usage_log(prompt="Fix the cart").exchange("Go on", bash("pytest", "1 failed in cart", exit_code=1))
    damaged = DshLog("s2").exchange("Empty the cart").save(app.home, compressed=False)
    damaged.write_bytes(damaged.read_bytes() + b"not JSON\n")
    app.ingest(parent, add_turn(parent.fork("fork"), "mystery"), add_turn(parent.subagent("child", "Look"), "mystery"))
    save_price(app)
    add_peer(app, "https://desk.example")  # the address is only saved
    return app


@pytest.fixture
def queries_by_render(monkeypatch):
    """A list that gets one entry for each template that is rendered: the SQL statements that ran meanwhile."""
    renders = []
    render = Template.render

    def render_and_trace(*arguments, **options):
        renders.append([])
        # SQLite's own trace also sees the statements that do not go through the ORM.
        connection.ensure_connection()
        connection.connection.set_trace_callback(renders[-1].append)
        try:
            return render(*arguments, **options)
        finally:
            connection.connection.set_trace_callback(None)

    monkeypatch.setattr(Template, "render", render_and_trace)
    return renders


@pytest.mark.parametrize(("path", "status"), PAGES.items())
@sqlite_only
def test_no_query_runs_while_a_page_renders(filled_app, queries_by_render, path, status):
    assert filled_app.client.get(path).status_code == status
    assert queries_by_render == [[]]


@sqlite_only
def test_no_query_runs_while_a_rule_preview_renders(filled_app, queries_by_render):
    response = filled_app.client.post("/settings/rules", {"action": "preview", "sort": "command", "pattern": "pytest"})
    assert 'class="rule-match"' in response.text
    assert queries_by_render == [[]]


def test_the_server_error_page_needs_no_store(app):
    connection.close()
    connection.settings_dict["NAME"] = app.data / "absent" / "dshviz.sqlite3"
    response = server_error(RequestFactory().get("/"))
    assert response.status_code == 500 and "Something went wrong" in response.text
