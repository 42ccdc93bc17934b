"""Forgetting a session removes all of its text, and nothing else."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core.management import CommandError
from django.db import connection

from sessions_app.db.sqlite.database import raw_connection
from sessions_app.db.store import statements
from sessions_app.demo.builder import DshLog, bash, edit, plan
from sessions_app.models import Session
from tests.agents.rollouts import Rollout
from tests.support.samples import every_agent
from tests.support.stores import sqlite_only

SECRET = "zqxwvutsrqponm"


def stored_bytes(app):
    """Return the bytes of the store's files. Another process reads them, since closing a file drops our locks."""
    script = "import pathlib,sys; sys.stdout.buffer.writelines(f.read_bytes() for f in pathlib.Path().iterdir())"
    return subprocess.run([sys.executable, "-c", script], cwd=app.data, capture_output=True, check=True).stdout


@pytest.fixture
def secret_session(app):
    """Import another session, then s1 with the secret in every kind of text. Give s1's log and the earlier state."""
    app.ingest(DshLog("other").exchange("shared heron " + "long" * 9000 + "tail"))
    before = app.snapshot()
    app.ingest(DshLog().title(f"rewritten {SECRET}old"))
    calls = bash(SECRET, SECRET, approval="allowed-once", reason=SECRET), edit(SECRET, "a", SECRET), plan((SECRET, ""))
    log = DshLog(cwd="/shop").exchange(f"shared {SECRET}", *calls).title(SECRET)
    app.ingest(log)
    assert ("s1", "prompt") in app.indexed_search(SECRET)
    Session.objects.filter(key="s1").update(name=SECRET)
    return SimpleNamespace(log=log, before=before)


@pytest.fixture
def parent_and_fork(app):
    parent = DshLog().exchange("go")
    app.ingest(parent, parent.fork("s1-fork").exchange("on"))


def test_forgetting_a_session_forgets_its_branches(app):
    app.ingest(DshLog().exchange("shared").exchange("left"))
    app.ingest(DshLog().exchange("shared").exchange("right"))
    assert len(app.ids()) == 2
    app.run("forget", "s1", "--yes")
    assert app.ids() == []


def test_forgetting_names_the_log_that_stays_on_disk(app, secret_session):
    assert str(secret_session.log.path(app.home)) in app.run("forget", "s1", "--yes").out


@sqlite_only
def test_forgetting_leaves_no_text_in_the_stores_files(app, secret_session):
    assert SECRET.encode() in stored_bytes(app)
    app.run("forget", "s1", "--yes")
    assert SECRET[2:].encode() not in stored_bytes(app)
    assert raw_connection().execute("PRAGMA freelist_count").fetchone() == (0,)


def test_forgetting_changes_no_other_session(app, secret_session):
    app.run("forget", "s1", "--yes")
    assert app.snapshot() == secret_session.before


@pytest.mark.parametrize("fragment", ["hare", "gtail"], ids=["a word of both sessions", "a very long word"])
def test_forgetting_keeps_other_sessions_in_the_index(app, secret_session, fragment):
    app.run("forget", "s1", "--yes")
    assert app.indexed_search(fragment) == [("other", "prompt")]


@every_agent
def test_forgetting_empties_every_table(app, sample):
    sample(app)
    app.ingest()
    assert statements.execute("SELECT * FROM search_word")
    app.run("forget", Session.objects.get().key, "--yes")
    app.ingest()
    filled = {model.__name__ for model in apps.get_app_config("sessions_app").get_models() if model.objects.exists()}
    assert filled == {"Folder", "SourceFile", "Forgotten"}
    for table in ("search_word", "temp.word_occurrences" if connection.vendor == "sqlite" else "search_index"):
        assert statements.execute(f"SELECT * FROM {table}") == []


def test_forgetting_a_parent_keeps_its_children_and_names_them(app, parent_and_fork):
    assert "s1-fork" in app.run("forget", "s1", "--yes").out
    assert app.ids() == ["s1-fork"]
    app.page("/s/s1-fork/story/")


def test_forgetting_twice_does_not_remove_a_session_with_a_longer_id(app, parent_and_fork):
    app.run("forget", "s1", "--yes")
    assert "already forgotten" in app.run("forget", "s1", "--yes").out
    assert app.ids() == ["s1-fork"]


@pytest.mark.parametrize(
    ("arguments", "message"), [(["s1"], "Add --yes"), (["s", "--yes"], "More than one"), (["x", "--yes"], "No session")]
)
def test_forgetting_needs_one_session_and_consent(app, arguments, message):
    app.ingest(DshLog("s1"), DshLog("s2"))
    with pytest.raises(CommandError, match=message):
        app.run("forget", *arguments)
    assert Session.objects.count() == 2


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("answer", "left"), [(b"\n", ["s1", "s1-fork"]), (b"y\n\n", ["s1-fork"]), (b"y\ny\n", [])])
def test_forgetting_in_a_terminal_asks_about_the_session_and_then_its_children(
    app, parent_and_fork, monkeypatch, answer, left
):
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    with os.fdopen(terminal) as stdin, os.fdopen(keyboard), suppress(CommandError):
        monkeypatch.setattr(sys, "stdin", stdin)
        app.run("forget", "s1")
    assert sorted(app.ids()) == left


def test_a_forgotten_session_is_not_imported_again(app, secret_session):
    app.run("forget", "s1", "--yes")
    assert "1 skipped" in app.ingest(secret_session.log.exchange(SECRET)).out
    app.run("reindex")
    assert app.ids() == ["other"]
    assert SECRET.encode() not in stored_bytes(app)


def test_a_title_from_outside_the_log_is_forgotten_too(app):
    (log := Rollout().exchange("go")).save(app)
    app.write(".codex/session_index.jsonl", [{"id": log.key, "thread_name": SECRET}])
    app.ingest()
    app.run("forget", log.key, "--yes")
    app.ingest()
    assert SECRET.encode() not in stored_bytes(app)


def test_forgetting_with_children_leaves_no_copy_in_forks_at_any_depth(app):
    parent = DshLog().exchange(SECRET)
    fork = parent.fork("fork").exchange("on")
    app.ingest(parent, fork, fork.fork("deeper").exchange("further"), DshLog("other").exchange("go"))
    app.run("forget", "s1", "--yes", "--with-children")
    app.ingest()
    assert (app.ids(), SECRET.encode() in stored_bytes(app)) == (["other"], False)


def test_children_can_be_forgotten_after_their_parent(app, parent_and_fork):
    assert "dshviz forget s1 --with-children" in app.run("forget", "s1", "--yes").out
    app.run("forget", "s1", "--yes", "--with-children")
    assert app.ids() == []


def test_forgetting_a_fork_with_children_keeps_its_parent(app, parent_and_fork):
    app.run("forget", "s1-fork", "--yes", "--with-children")
    assert app.ids() == ["s1"]


@every_agent
def test_naming_the_log_brings_a_forgotten_session_back(app, sample):
    sample(app)
    app.ingest()
    session = Session.objects.get()
    app.run("forget", session.key, "--yes")
    app.ingest()
    assert "imported again" in app.run("ingest", session.path).out
    assert Session.objects.get().event_count == session.event_count


def test_naming_a_log_brings_back_no_other_session(app):
    app.ingest(named := DshLog("named").exchange("one"), DshLog("other").exchange("two"))
    for key in ("named", "other"):
        app.run("forget", key, "--yes")
    app.run("ingest", named.path(app.home))
    app.ingest()
    assert app.ids() == ["named"]


def test_naming_an_archive_brings_back_the_session_in_it(app, tmp_path):
    DshLog().exchange("go").save(tmp_path / "logs")
    archive = shutil.make_archive(tmp_path / "packed", "zip", tmp_path / "logs")
    app.run("ingest", archive)
    app.run("forget", "s1", "--yes")
    app.ingest()
    app.run("ingest", archive)
    assert app.ids() == ["s1"]


def test_naming_a_folder_brings_nothing_back(app):
    app.ingest(log := DshLog().exchange("go"))
    app.run("forget", "s1", "--yes")
    app.run("ingest", log.path(app.home).parent)
    assert app.ids() == []


def test_a_log_that_was_named_earlier_stays_forgotten(app):
    (log := DshLog().exchange("go")).save(app.home)
    app.run("ingest", log.path(app.home))
    app.run("forget", "s1", "--yes")
    app.ingest()
    assert app.ids() == []


def test_undo_lets_the_next_import_bring_a_session_back(app):
    app.ingest(DshLog().exchange("go"))
    app.run("forget", "s1", "--yes")
    app.ingest()
    app.run("forget", "s1", "--undo")
    app.ingest()
    assert app.prompts() == ["go"]


def test_undo_needs_a_forgotten_session(app):
    with pytest.raises(CommandError, match="No forgotten session"):
        app.run("forget", "s1", "--undo")


@sqlite_only
def test_forgetting_names_the_backup_that_an_upgrade_made(app):
    app.ingest(DshLog().exchange("go"))
    (backup := app.data / "before-upgrade-0003.sqlite3").touch()
    assert str(backup) in app.run("forget", "s1", "--yes").out
