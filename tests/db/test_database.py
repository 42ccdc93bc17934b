"""Opening a store that is older, newer or damaged."""

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from sessions_app.db.sql.row_version import mark_rows_current
from sessions_app.db.sqlite import store_format
from sessions_app.db.sqlite.database import disconnect, raw_connection, store_path
from sessions_app.demo.builder import DshLog
from sessions_app.models import KeptLog, Session
from tests.support.stores import sqlite_only

pytestmark = sqlite_only


@pytest.mark.parametrize("command", ["ingest", "reindex", "serve", "runserver"])
def test_a_newer_releases_store_is_refused_and_untouched(app, command):
    app.ingest(DshLog().exchange("go"))
    raw_connection().execute("PRAGMA user_version = 999")
    disconnect()
    before = {file: file.read_bytes() for file in app.data.iterdir()}
    with pytest.raises(CommandError, match="written by a newer dshviz"):
        app.run(command)
    connection.close()
    assert {file: file.read_bytes() for file in app.data.iterdir()} == before


@pytest.fixture(params=["0001", "0002"])
def migrated_log(app, request):
    """Turn the store into one of an older release, delete the log, and open the store again. Give the log."""
    log = DshLog().exchange("heron")
    app.ingest(log)
    Session.objects.update(starred=True, name="mine")
    KeptLog.objects.update(version="1.1", state=b"")
    log.path(app.home).unlink()
    call_command("migrate", "sessions_app", request.param, verbosity=0, skip_checks=True)
    raw_connection().execute(f"PRAGMA user_version = {int(request.param)}")
    app.ingest()
    return log


def test_a_migrated_store_keeps_its_sessions_raw_lines_stars_names_and_search_index(app, migrated_log):
    assert (app.prompts(), app.kept_text()) == (["heron"], b"".join(migrated_log.lines()))
    assert Session.objects.filter(starred=True, name="mine").exists()
    assert (app.indexed_search("heron"), app.search("absent")) == ([("s1", "prompt")], [])


def test_migrating_keeps_the_rows_that_need_no_rebuilding(app):
    log = DshLog().exchange("go")
    app.ingest(log)
    log.path(app.home).unlink()
    call_command("migrate", "sessions_app", "0001", verbosity=0, skip_checks=True)
    raw_connection().execute("PRAGMA user_version = 1")
    assert "0 updated" in app.ingest().out
    assert app.prompts() == ["go"]


def describe_store():
    """Return each table's definition and rows, and each index. The order of a table's columns does not matter."""
    db = raw_connection()
    described = {}
    for kind, name, sql in db.execute("SELECT type, name, sql FROM sqlite_master WHERE sql NOT NULL").fetchall():
        if kind != "table":
            described[name] = sql
        elif name not in ("django_migrations", "sqlite_sequence"):
            head, _, columns = sql.removesuffix(")").partition("(")
            rows = None if "VIRTUAL" in head else db.execute(f"SELECT * FROM {name}").fetchall()
            described[name] = head, sorted(columns.split(", ")), rows
    return described, store_format.applied_migrations(db)


def test_a_new_store_is_the_same_as_one_that_every_migration_has_run_on(app):
    created = describe_store()
    disconnect()
    store_path().unlink()
    call_command("migrate", "sessions_app", verbosity=0, skip_checks=True)
    mark_rows_current()
    assert describe_store() == created


def test_a_store_with_an_unknown_migration_is_refused(app):
    raw_connection().execute("INSERT INTO django_migrations VALUES (NULL, 'sessions_app', '9999_later', '2040-01-01')")
    with pytest.raises(CommandError, match="written by a newer dshviz"):
        app.run("list")


def test_a_new_migration_is_applied_although_the_format_number_is_the_same(app):
    call_command("migrate", "sessions_app", "0003", verbosity=0, skip_checks=True)
    assert store_format.read_format(raw_connection()) == store_format.STORE_FORMAT
    app.run("list")
    assert store_format.applied_migrations(raw_connection()) == store_format.known_migrations()


def test_a_damaged_store_is_named_and_left_alone(app):
    store_path().write_bytes(b"junk" * 999)
    with pytest.raises(CommandError, match="It is damaged"):
        app.run("ingest")
    assert store_path().read_bytes() == b"junk" * 999
