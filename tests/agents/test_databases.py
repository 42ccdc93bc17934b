"""Agents' SQLite databases, with Hermes's as the example."""

import sqlite3
import sys
import threading
from contextlib import closing

import pytest
from django.db import connection

from sessions_app.agents import databases
from sessions_app.agents.databases import read_database, table_names
from sessions_app.demo.builder import DshLog
from sessions_app.ingest.folders import followed_folders
from sessions_app.ingest.watch import watch_folders
from tests.agents.hermes_home import Home, answer, user
from tests.support.app import eventually

needs_question_mark = pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no ? in a file name")


@pytest.fixture
def hermes(app, monkeypatch):
    monkeypatch.delenv("HERMES_HOME", raising=False)
    monkeypatch.setattr(databases, "LOCK_SECONDS", 0.05)
    return Home(app.home / ".hermes").session("h1").say(user("First"), answer("OK"))


@pytest.fixture
def agent(hermes):
    """While a connection is open, commits stay in the WAL."""
    with closing(sqlite3.connect(hermes.path)) as db:
        db.execute("SELECT * FROM sessions").fetchall()
        yield db


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_rows_that_are_only_in_the_wal_are_read(app, hermes, agent):
    app.ingest()
    before = hermes.path.stat().st_mtime_ns
    hermes.say(user("Second"))
    app.ingest()
    assert app.prompts("h1") == ["First", "Second"]
    assert hermes.path.stat().st_mtime_ns == before
    assert "0 updated" in app.ingest().out


def test_a_watch_sees_commits_to_the_wal(app, hermes, agent):
    stop, reports = threading.Event(), []

    def watch():
        with closing(connection):
            watch_folders(followed_folders, reports.append, stop=stop)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        eventually(lambda: len(reports) > 1)  # the second scan comes when the watch has started
        hermes.say(user("Second"))
        eventually(lambda: len(reports) > 2, seconds=10)
    finally:
        stop.set()
        watcher.join()
    assert app.prompts("h1") == ["First", "Second"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs links, which Wine does not make")
def test_the_wal_of_a_linked_database_is_found(app, hermes, agent):
    hermes.say(user("Second"))
    link = app.home / "link.db"
    link.symlink_to(hermes.path)
    with read_database(link) as db:
        assert db.execute("SELECT count(*) AS rows FROM messages").fetchall() == [{"rows": 3}]


def test_a_database_that_is_closed_is_left_unchanged(app, hermes):
    before, listed_at = contents(hermes.folder), hermes.folder.stat().st_mtime_ns
    app.ingest()
    assert (app.ids(), list(before)) == (["h1"], ["state.db"])
    assert (contents(hermes.folder), hermes.folder.stat().st_mtime_ns) == (before, listed_at)


def test_a_database_that_changes_while_it_is_read_is_not_trusted(hermes):
    with pytest.raises(sqlite3.OperationalError, match="changed"), read_database(hermes.path) as db:
        table_names(db)
        hermes.say(user("Second"))


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_a_locked_database_is_reported_and_tried_again(app, hermes, journal):
    hermes.script(f"PRAGMA journal_mode = {journal}")
    app.ingest()
    hermes.say(user("Second"))
    DshLog().exchange("Go").save(app.home)
    with closing(sqlite3.connect(hermes.path)) as db:
        db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        for ran in (app.run("ingest"), app.run("ingest")):
            assert ran.code == 1 and "state.db" in ran.err and "locked" in ran.err
        assert (sorted(app.ids()), app.prompts("h1"), app.notices("h1")) == (["h1", "s1"], ["First"], [])
    app.ingest()
    assert app.prompts("h1") == ["First", "Second"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"garbage " * 512 + data[4096:],
        lambda data: data[:5000],
        lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
    ],
    ids=["header", "cut", "pages"],
)
def test_a_broken_database_is_reported_and_tried_again(app, hermes, damage):
    app.ingest()
    whole = hermes.say(user("Second")).path.read_bytes()
    hermes.path.write_bytes(damage(whole))
    DshLog().exchange("Go").save(app.home)
    for ran in (app.run("ingest"), app.run("ingest")):
        assert ran.code == 1 and "state.db" in ran.err
    assert (sorted(app.ids()), app.prompts("h1"), app.notices("h1")) == (["h1", "s1"], ["First"], [])
    hermes.path.write_bytes(whole)
    app.ingest()
    assert app.prompts("h1") == ["First", "Second"]


@pytest.mark.parametrize(
    "name", ["my agent", "我的 代理", "a#b", pytest.param("what?mode=rwc", marks=needs_question_mark), "100%25"]
)
@pytest.mark.parametrize("live", [True, False])
def test_any_path_opens(app, name, live):
    hermes = Home(app.home / name).session()
    with closing(sqlite3.connect(hermes.path)) as db:
        if live:
            db.execute("SELECT * FROM sessions").fetchall()
        hermes.say(user("First"))
        assert app.run("ingest", hermes.folder).code == 0
    assert app.prompts() == ["First"]
    assert [path.name for path in app.home.iterdir()] == [name]


def test_an_old_sqlite_is_named_when_it_cannot_parse_the_schema(app, hermes, monkeypatch):
    # This SQLite fails on the made-up words as one before 3.37 fails on STRICT.
    hermes.script(
        "CREATE TABLE modern (id); PRAGMA writable_schema = ON;"
        "UPDATE sqlite_master SET sql = sql || ' (NEWER)' WHERE name = 'modern'"
    )
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    assert "state.db: it needs SQLite 3.37 or newer, and this Python has 3.34.1" in app.run("ingest").err
