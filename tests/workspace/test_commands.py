import shutil
from urllib.request import urlopen

import pytest
from django.core.management import CommandError

from dshviz.workspace.models import Document
from sessions_app.management.running_server import running_server_url
from tests.support.app import eventually
from tests.support.stores import sqlite_only


def test_discuss_serves_the_document(app):
    file = app.write("notes/plan.md", "# Lockers")
    with app.server("discuss", str(file), "--no-browser", "--port={port}") as site:
        assert b"Lockers" in urlopen(f"{site}/workspace/documents/{Document.objects.get().id}/").read()


def test_discuss_uses_a_server_that_is_running(app):
    with app.server() as site:
        eventually(running_server_url)
        printed = app.run("discuss", app.write("notes/plan.md", "# Lockers"), "--no-browser").out
    assert f"{site}/workspace/documents/{Document.objects.get().id}/" in printed


def test_a_server_that_was_killed_is_not_used(app):
    with app.server():
        eventually(running_server_url)
        app.process.kill()
    assert eventually(lambda: running_server_url() is None)


def test_discuss_explains_a_wrong_path(app):
    with pytest.raises(CommandError, match="no file or folder"):
        app.run("discuss", app.home / "gone.md")


@sqlite_only
def test_a_restored_backup_has_the_workspace(app, write_document):
    write_document("kept text")
    app.run("backup", app.folder / "backup.sqlite3")
    app.new_store()
    shutil.copyfile(app.folder / "backup.sqlite3", app.data / "dshviz.sqlite3")
    assert Document.objects.get().text == "kept text"


def test_reindex_leaves_the_workspace_alone(app, write_document):
    write_document("kept text")
    app.run("reindex")
    assert Document.objects.get().text == "kept text"
