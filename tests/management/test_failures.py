import json

from sessions_app.demo.builder import bash
from tests.support.failures import no_pnpm, sessions_with


def test_failures_prints_each_group_with_its_fix(app):
    app.ingest(*sessions_with([no_pnpm(), bash("npm install")], no_pnpm()))
    title, *details = app.run("failures").out.splitlines()
    assert title.startswith("Program not found: pnpm  2 times in 2 sessions, lost ")
    assert details == [
        "  pnpm: command not found",
        "  In shop",
        "  Last in s2: pnpm install",
        "  Worked as: npm install",
    ]


def test_failures_prints_the_json_of_the_api(app):
    app.ingest(*sessions_with(no_pnpm(), no_pnpm()))
    assert json.loads(app.run("failures", "--json", "--project", "shop").out) == app.json("/api/failures")


def test_failures_prints_notes_for_agents(app):
    app.ingest(*sessions_with(no_pnpm(), no_pnpm()))
    assert app.run("failures", "--notes").out == app.items("/api/failures")[0]["note"] + "\n"


def test_failures_says_that_the_store_is_empty(app):
    assert "No sessions yet" in app.run("failures").err


def test_failures_says_that_nothing_recurs(app):
    app.ingest(*sessions_with(no_pnpm()))
    assert "No failure has happened in more than one session" in app.run("failures").err
