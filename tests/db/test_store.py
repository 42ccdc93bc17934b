"""Forgetting, backups, other releases' stores, and the store's size."""

import base64
import os
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import connection

from sessions_app.db.sqlite.database import raw_connection, store_path
from sessions_app.db.sqlite.version import disconnect
from sessions_app.demo.builder import DshLog, bash, edit, plan
from sessions_app.models import KeptLog, Session
from tests.agents.claude_logs import ClaudeLog, text
from tests.agents.rollouts import Rollout
from tests.support.samples import SAMPLES, assert_consistent, every_agent

SECRET = "zqxwvutsrqponm"


def stored_bytes(app):
    """Read by another process: closing a file would drop this one's locks on it."""
    script = "import pathlib,sys; sys.stdout.buffer.writelines(f.read_bytes() for f in pathlib.Path().iterdir())"
    return subprocess.run([sys.executable, "-c", script], cwd=app.data, capture_output=True, check=True).stdout


def test_forgetting_leaves_no_trace_and_spares_the_rest(app):
    app.ingest(DshLog("other").exchange("shared heron " + "long" * 9000 + "tail"))
    expected = app.snapshot()
    app.ingest(DshLog().exchange(f"rewritten {SECRET}old"))
    calls = bash(SECRET, SECRET, approval="allowed-once", reason=SECRET), edit(SECRET, "a", SECRET), plan((SECRET, ""))
    app.ingest(log := DshLog(cwd="/shop").exchange(f"shared {SECRET}", *calls).title(SECRET))
    Session.objects.filter(key="s1").update(name=SECRET)
    assert SECRET.encode() in stored_bytes(app)

    assert str(log.path(app.home)) in app.run("forget", "s1", "--yes").out
    assert SECRET[2:].encode() not in stored_bytes(app)
    assert raw_connection().execute("PRAGMA freelist_count").fetchone() == (0,)
    assert (app.snapshot(), app.search("hare"), app.search("gtail")) == (expected, *[[("other", "prompt")]] * 2)

    assert "1 skipped" in app.ingest(log.exchange(SECRET)).out
    app.run("reindex")
    assert app.ids() == ["other"]
    assert SECRET.encode() not in stored_bytes(app)


@every_agent
def test_forgetting_empties_every_table(app, sample):
    sample(app)
    app.ingest()
    app.run("forget", Session.objects.get().key, "--yes")
    app.ingest()
    filled = {model.__name__ for model in apps.get_app_config("sessions_app").get_models() if model.objects.exists()}
    assert filled == {"Folder", "SourceFile", "Forgotten"}
    for table in ("search_word", "temp.indexed_words"):
        assert raw_connection().execute(f"SELECT * FROM {table}").fetchall() == []


def test_a_title_from_outside_the_log_is_forgotten_too(app):
    (log := Rollout().exchange("go")).save(app)
    app.write(".codex/session_index.jsonl", [{"id": log.key, "thread_name": SECRET}])
    app.ingest()
    app.run("forget", log.key, "--yes")
    app.ingest()
    assert SECRET.encode() not in stored_bytes(app)


def test_children_stay_and_are_named_and_repeating_removes_no_other(app):
    parent = DshLog().exchange("go")
    app.ingest(parent, parent.fork("s1-fork").exchange("on"))
    assert "s1-fork" in app.run("forget", "s1", "--yes").out
    assert "already forgotten" in app.run("forget", "s1", "--yes").out
    assert app.ids() == ["s1-fork"]
    app.page("/s/s1-fork/story/")


@pytest.mark.parametrize(
    ("arguments", "message"), [(["s1"], "Add --yes"), (["s", "--yes"], "More than one"), (["x", "--yes"], "No session")]
)
def test_forgetting_needs_one_session_and_consent(app, arguments, message):
    app.ingest(DshLog("s1"), DshLog("s2"))
    with pytest.raises(CommandError, match=message):
        app.run("forget", *arguments)
    assert Session.objects.count() == 2


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("answer", "left"), [(b"\n", ["s1"]), (b"y\n", [])])
def test_a_terminal_is_asked(app, monkeypatch, answer, left):
    app.ingest(DshLog().exchange("go"))
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    with os.fdopen(terminal) as stdin, os.fdopen(keyboard), suppress(CommandError):
        monkeypatch.setattr(sys, "stdin", stdin)
        app.run("forget", "s1")
    assert app.ids() == left


def test_a_backup_taken_during_a_write_restores(app):
    SAMPLES["claude"](app)
    app.ingest(log := DshLog("d").exchange("heron"))
    Session.objects.update(starred=True)
    expected, backup = app.snapshot(), app.folder / "备份 1.sqlite3"
    with closing(sqlite3.connect(store_path())) as writer:
        writer.execute("DELETE FROM sessions_app_event")
        app.run("backup", backup)
    app.new_store()
    shutil.copyfile(backup, store_path())
    assert (app.snapshot(), app.search("heron")) == (expected, [("d", "prompt")])
    assert raw_connection().execute("PRAGMA journal_mode").fetchone() == ("wal",)
    assert "0 new, 1 updated" in app.ingest(log.exchange("more")).out
    assert_consistent()


def test_a_backup_is_private_and_overwrites_nothing(app):
    app.run("backup", backup := app.home / "backup")
    assert list(app.home.iterdir()) == [backup]
    assert sys.platform == "win32" or backup.stat().st_mode & 0o077 == 0
    for target, message in ((store_path(), "exists already"), (app.home / "absent/backup", "no folder")):
        with pytest.raises(CommandError, match=message):
            app.run("backup", target)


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


def test_an_older_store_is_migrated_with_all_that_it_holds(app):
    app.ingest(log := DshLog().exchange("go"))
    Session.objects.update(starred=True, name="mine")
    log.path(app.home).unlink()
    call_command("migrate", "sessions_app", "0001", verbosity=0, skip_checks=True)
    raw_connection().execute("PRAGMA user_version = 1")
    app.ingest()
    assert (app.prompts(), app.kept_text(), app.search("absent")) == (["go"], b"".join(log.lines()), [])
    assert Session.objects.filter(starred=True, name="mine").exists()


def test_a_damaged_store_is_named_and_left_alone(app):
    store_path().write_bytes(b"junk" * 999)
    with pytest.raises(CommandError, match="It is damaged"):
        app.run("ingest")
    assert store_path().read_bytes() == b"junk" * 999


def test_a_damaged_checkpoint_only_costs_time(app):
    app.ingest(log := DshLog().exchange("one"))
    KeptLog.objects.update(state=b"junk")
    app.ingest(log.exchange("two"))
    assert app.prompts() == ["one", "two"]


def test_stars_and_names_survive_an_append_a_rewrite_and_the_loss_of_the_log(app):
    app.ingest(log := DshLog().exchange("one"))
    Session.objects.update(starred=True, name="mine")
    app.ingest(log.exchange("two"))
    app.ingest(DshLog().exchange("heron"))
    usage = app.session()["usage"]
    log.path(app.home).unlink()
    app.ingest()
    app.run("reindex")
    assert (app.session()["usage"], app.search("heron")) == (usage, [("s1", "prompt")])
    assert Session.objects.filter(starred=True, name="mine", missing=True).exists()


def test_the_store_is_smaller_than_a_log_of_like_calls_and_repeated_pictures(app):
    encoded = base64.b64encode(random.Random(1).randbytes(1 << 20)).decode()
    log = ClaudeLog()
    for _ in range(6):
        log.exchange([text("look"), {"type": "image", "source": {"type": "base64", "data": encoded}}])
    for number in range(1000):
        log.call("Bash", {"command": f"make part{number}"}, f"t{number}").result("ok " * 50, f"t{number}")
    size = log.save(app.home).stat().st_size
    app.ingest()
    connection.close()
    assert store_path().stat().st_size < size
    assert raw_connection().execute("SELECT count(*) FROM search_word").fetchone()[0] < 1100
    assert (app.search("command"), Session.objects.get().side_files.count()) == ([], 1)
