"""What the store does when a log is moved, rewritten, shortened or copied."""

import os

import pytest

from sessions_app.demo.builder import DshLog
from sessions_app.models import Session


@pytest.fixture
def removed_log(app):
    """Import a log, move it out of the home folder, and import again. Give its old path and its new path."""
    path = DshLog().exchange("remember the heron").save(app.home)
    app.ingest()
    away = path.rename(app.folder / "away")
    app.ingest()
    return path, away


def test_a_session_stays_searchable_when_its_file_is_gone(app, removed_log):
    assert (app.notices(), app.indexed_search("heron")) == (["source_missing"], [("s1", "prompt")])


def test_a_session_finds_its_file_again_under_another_name(app, removed_log):
    path, away = removed_log
    moved = away.rename(path.with_name("moved.jsonl.zstd"))
    app.ingest()
    assert (app.notices(), app.session()["path"]) == ([], str(moved))


@pytest.fixture
def rewritten_log(app):
    """Import a log, and then the same messages under another title in the same file. Give both."""
    old = DshLog().exchange("go").title("kestrel")
    new = DshLog().exchange("go").title("plover")
    app.ingest(old)
    app.ingest(new)
    return old, new


def test_a_rewrite_that_keeps_all_messages_replaces_the_session(app, rewritten_log):
    _, new = rewritten_log
    assert (app.ids(), app.session()["title"], app.kept_text()) == (["s1"], "plover", b"".join(new.lines()))


def test_a_rewrite_keeps_the_dropped_lines(app, rewritten_log):
    old, new = rewritten_log
    assert app.kept_text(dropped=True) == b"".join(line for line in old.lines() if line not in new.lines())


def test_a_log_migrated_after_import_replaces_the_old_one(app):
    app.ingest(DshLog(version=0).exchange("old"))
    app.ingest(DshLog(version=4).exchange("old").exchange("new"))
    os.utime(DshLog(version=0).path(app.home), (1, 1))
    app.ingest()
    assert (app.ids(), app.prompts()) == (["s1"], ["old", "new"])


@pytest.mark.parametrize("keep", [0, 1, 5])
def test_an_emptied_or_shrunken_file_replaces_nothing(app, keep):
    app.ingest(log := DshLog().exchange("one").exchange("two"))
    log.path(app.home).write_bytes(b"".join(log.frames()[:keep]))
    app.ingest()
    assert app.prompts() == ["one", "two"]


def test_stars_and_names_survive_an_append_a_rewrite_and_the_loss_of_the_log(app):
    app.ingest(log := DshLog().exchange("one"))
    Session.objects.update(starred=True, name="mine")
    app.ingest(log.exchange("two").title("Fish"))
    app.ingest(DshLog().exchange("one").exchange("two").title("Birds").exchange("heron"))
    usage = app.session()["usage"]
    log.path(app.home).unlink()
    app.ingest()
    app.run("reindex")
    assert (app.session()["usage"], app.indexed_search("heron")) == (usage, [("s1", "prompt")])
    assert Session.objects.filter(starred=True, name="mine", missing=True).exists()
