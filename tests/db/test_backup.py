"""Writing a backup, and using it as the store."""

import shutil
import sqlite3
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest
from django.core.management import CommandError

from sessions_app.db.sqlite.database import raw_connection, store_path
from sessions_app.demo.builder import DshLog
from sessions_app.models import Session
from tests.support.samples import SAMPLES, assert_consistent
from tests.support.stores import sqlite_only

pytestmark = sqlite_only


@pytest.fixture
def restored(app):
    """Take a backup during another program's write, and use it as the store. Give one log and the state before."""
    SAMPLES["claude"](app)
    log = DshLog("d").exchange("heron")
    app.ingest(log)
    Session.objects.update(starred=True)
    before = app.snapshot()
    backup = app.folder / "备份 1.sqlite3"
    with closing(sqlite3.connect(store_path())) as writer:
        writer.execute("DELETE FROM sessions_app_event")
        app.run("backup", backup)
    app.new_store()
    shutil.copyfile(backup, store_path())
    return SimpleNamespace(log=log, before=before)


def test_a_backup_taken_during_a_write_has_all_committed_data(app, restored):
    assert app.snapshot() == restored.before


def test_a_backup_has_the_search_index(app, restored):
    assert app.indexed_search("heron") == [("d", "prompt")]


def test_a_backup_is_one_file_that_only_its_owner_can_read(app):
    backup = app.home / "backup"
    app.run("backup", backup)
    assert list(app.home.iterdir()) == [backup]
    assert sys.platform == "win32" or backup.stat().st_mode & 0o077 == 0


def test_a_backup_overwrites_nothing(app):
    with pytest.raises(CommandError, match="exists already"):
        app.run("backup", store_path())


def test_a_backup_needs_an_existing_folder(app):
    with pytest.raises(CommandError, match="no folder"):
        app.run("backup", app.home / "absent/backup")


def test_a_restored_backup_uses_a_write_ahead_log(app, restored):
    assert raw_connection().execute("PRAGMA journal_mode").fetchone() == ("wal",)


def test_imports_continue_in_a_restored_backup(app, restored):
    assert "0 new, 1 updated" in app.ingest(restored.log.exchange("more")).out
    assert_consistent()
