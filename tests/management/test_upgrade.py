"""Opening a store that an earlier release wrote, or that other code derived. Its logs are gone."""

import re
import sqlite3
from contextlib import closing

import pytest
from django.core.management import CommandError

from sessions_app.db.sqlite import database, store_format
from sessions_app.db.sqlite.database import disconnect, raw_connection, store_path, upgrade_backups
from sessions_app.demo.builder import DshLog
from sessions_app.ingest import run
from sessions_app.models import KeptLog, NumberedEvent, Session
from tests.db import released_store
from tests.support.stores import sqlite_only

pytestmark = sqlite_only


@pytest.fixture
def released(app):
    disconnect()
    released_store.unpack(store_path())


@pytest.fixture
def upgraded(app, released):
    return app.run("list")


def test_an_upgrade_keeps_the_sessions(app, upgraded):
    assert (app.prompts("reeds"), app.prompts("ponds")) == (["Cut the reeds", "Stack them"], ["Count the herons"])


def test_an_upgrade_keeps_stars_and_names(app, upgraded):
    session = app.session("ponds")
    assert (session["starred"], session["title"]) == (True, "池塘 survey")


@pytest.mark.parametrize("text", ["pond-model", "Drains a pond"])
def test_an_upgrade_keeps_prices_and_rules(app, upgraded, text):
    assert text in app.page("/settings/")


def test_a_forgotten_session_stays_forgotten(app, upgraded):
    app.ingest(DshLog("dropped").exchange("Never mind"))
    assert "dropped" not in app.ids()


def test_upgraded_sessions_can_be_searched(app, upgraded):
    assert app.indexed_search("herons") == [("ponds", "prompt")]


@pytest.mark.parametrize("command", ["list", "show ponds", "export ponds", "search herons"])
def test_any_command_completes_the_audit(app, released, command, monkeypatch):
    monkeypatch.chdir(app.home)
    app.run(*command.split())
    assert app.session("ponds")["counts"]["unsupported_claims"] == 1


def test_runserver_completes_the_audit_before_it_serves(app, released):
    with app.server("runserver", "--noreload", "127.0.0.1:{port}"):
        assert Session.objects.get(key="ponds").unsupported_claims == 1


def test_an_upgrade_is_announced_once_and_apart_from_the_output(app, upgraded):
    assert ("derived again" in upgraded.err, "derived again" in upgraded.out, app.run("list").err) == (True, False, "")


def test_an_interrupted_upgrade_is_finished_by_the_next_command(app, released, monkeypatch):
    def interrupt(owner):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(run, "refresh_audits", interrupt)
        assert app.run("list").code == 130
    app.run("list")
    assert app.session("ponds")["counts"]["unsupported_claims"] == 1


def test_changed_code_derives_again_without_a_migration(app):
    app.ingest(DshLog().exchange("go"))
    Session.objects.update(title="from a faulty reader")
    KeptLog.objects.update(version="of other code")
    raw_connection().execute("UPDATE derivation SET version = 'of other code'")
    assert "faulty" not in app.run("list").out


def test_the_store_is_backed_up_as_it_was(app, upgraded):
    released_store.unpack(app.home / "released")
    [backup] = upgrade_backups()
    assert str(backup) in upgraded.err
    assert blocks_and_format(backup) == blocks_and_format(app.home / "released")


def blocks_and_format(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("SELECT * FROM sessions_app_block").fetchall(), store_format.read_format(db)


def test_a_store_that_cannot_be_backed_up_is_not_migrated(app, released, monkeypatch):
    def fail(target):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(database, "write_backup", fail)
    with pytest.raises(CommandError, match="No space left"):
        app.run("list")
    assert store_format.read_format(raw_connection()) == 2


def test_a_new_store_is_made_without_a_backup_or_a_message(app):
    disconnect()
    store_path().unlink()
    assert (app.run("ingest").err, upgrade_backups()) == ("", [])


def opened_name(page):
    return re.search(r'data-event-name="(.*?)"', page)[1]


@pytest.mark.parametrize(
    ("number", "name"), [(2, "1-prompt"), (6, "4-call"), (8, "5-result"), (14, "8-prompt"), (18, "10-turn_end")]
)
def test_a_released_link_opens_the_same_event(app, upgraded, number, name):
    assert opened_name(app.page("/s/reeds/story/", e=number)) == name


def test_a_released_link_to_an_event_that_is_no_longer_made_opens_the_next(app, upgraded):
    assert opened_name(app.page("/s/reeds/story/", e=3)) == "4-call"


def test_a_released_link_survives_a_reindex(app, upgraded):
    app.run("reindex")
    assert opened_name(app.page("/s/reeds/story/", e=14)) == "8-prompt"


def test_the_other_views_of_a_released_link_keep_its_event(app, upgraded):
    assert 'href="/s/reeds/audit/?e=8-prompt"' in app.page("/s/reeds/story/", e=14)


def test_the_api_and_the_links_between_pages_use_the_new_numbers(app, upgraded):
    [hit] = app.items("/api/search", q="Stack", kind="prompt")
    page = app.page("/s/reeds/story/", e=f"n{hit['event']}")
    part = app.page("/s/reeds/inspector", e=hit["event"])
    assert (hit["event"], opened_name(page), opened_name(part)) == (12, "8-prompt", "8-prompt")


def test_forgetting_removes_the_old_numbers(app, upgraded):
    app.run("forget", "reeds", "--yes")
    assert set(NumberedEvent.objects.values_list("session__key", flat=True)) == {"ponds"}
    assert NumberedEvent.objects.count() == 19


def test_forgetting_names_the_backup_that_still_holds_the_text(app, upgraded):
    assert str(upgrade_backups()[0]) in app.run("forget", "reeds", "--yes").out
