"""Using a data folder that cannot be written."""

import os
import shutil

import pytest
from django.core.management import CommandError
from django.db import connection

from sessions_app.db.sqlite.database import disconnect, store_path
from sessions_app.demo.builder import DshLog
from tests.db import released_store
from tests.support.stores import sqlite_only

pytestmark = sqlite_only


def current(app):
    app.ingest(DshLog("ponds").exchange("Count the herons"))
    disconnect()


def released(app):
    disconnect()
    released_store.unpack(store_path())


def snapshot_during_a_write(app):
    """The session is only in the write-ahead log, and that log's index was not copied."""
    app.ingest(DshLog("ponds").exchange("Count the herons"))
    shutil.copytree(app.data, app.folder / "snapshot", ignore=shutil.ignore_patterns("*-shm", "*.lock"))
    disconnect()
    app.data = app.folder / "snapshot"
    connection.settings_dict["NAME"] = app.data / store_path().name


@pytest.fixture(params=[current, released, snapshot_during_a_write], autouse=True)
def read_only_folder(app, request, monkeypatch):
    """Permissions do not stop root, so dshviz is told that it cannot write, and the folder is compared afterwards."""
    request.param(app)
    folder = app.data
    has_access = os.access
    monkeypatch.setattr(os, "access", lambda path, mode, **options: path != folder and has_access(path, mode))
    monkeypatch.setitem(connection.settings_dict, "OPTIONS", dict(connection.settings_dict["OPTIONS"]))
    before = store_files(folder)
    yield
    assert store_files(folder) == before


def store_files(folder):
    return {file.name: file.read_bytes() for file in folder.glob("*.sqlite3*")}


def test_it_can_be_listed(app):
    assert "ponds" in app.run("list").out


def test_it_can_be_exported(app):
    app.run("export", "ponds", "--output", app.home / "ponds.md")
    assert "Count the herons" in (app.home / "ponds.md").read_text(encoding="utf-8")


def test_it_can_be_backed_up(app):
    app.run("backup", app.home / "copy")
    del connection.settings_dict["OPTIONS"]["database"]
    app.new_store()
    shutil.copyfile(app.home / "copy", app.data / "dshviz.sqlite3")
    assert app.prompts("ponds") == ["Count the herons"]


def test_a_change_is_refused(app):
    with pytest.raises(CommandError, match="needs a data folder that can be written"):
        app.run("forget", "ponds", "--yes")
