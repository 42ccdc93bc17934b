import sys

import pytest
from django.db import connection

from sessions_app.agents.lines import read_lines
from sessions_app.demo.builder import DshLog
from sessions_app.ingest import execute
from sessions_app.ingest.folders import followed_folders
from sessions_app.ingest.run import ingest
from sessions_app.ingest.worker import batching, importing
from tests.support.crashes import assert_next_run_finishes, import_normally, kill_repeatedly, race_beside_a_server
from tests.support.samples import long_log
from tests.support.stores import sqlite_only


@pytest.fixture
def expected(app):
    for number in range(4):
        long_log(f"s{number}", 50).save(app.home)
    return import_normally(app)


@sqlite_only
def test_killed_imports_leave_a_store_that_the_next_one_finishes(app, expected):
    kill_repeatedly(app, "ingest", [0, 0.05, 0.15])
    assert_next_run_finishes(app, expected)


def test_two_imports_succeed_while_twenty_clients_read_pages(app, expected):
    race_beside_a_server(app, "ingest", "ingest")
    assert_next_run_finishes(app, expected)


needs_size_limit = pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")


def fail_on_full_disk(app, *arguments):
    """Run a command that may write no file over 1 MB. Check that it fails with one line, and return that line."""
    import resource

    process = app.spawn(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20,) * 2))
    errors = process.communicate()[1]
    assert (process.returncode, errors.count("\n")) == (1, 1), errors
    return errors


@needs_size_limit
@sqlite_only
def test_an_import_on_a_full_disk_says_so_and_the_next_one_finishes(app, expected):
    assert "Make room on the disk" in fail_on_full_disk(app, "ingest")
    app.page("/")
    assert_next_run_finishes(app, expected)


@needs_size_limit
@sqlite_only
def test_a_backup_on_a_full_disk_says_so_and_leaves_no_file(app, expected):
    app.ingest()
    connection.close()
    assert "was not written" in fail_on_full_disk(app, "backup", app.folder / "backup")
    assert not list(app.folder.glob("backup*"))


@pytest.mark.parametrize("commits", [1, 2, 3])
def test_a_rewrite_that_is_interrupted_between_batches_loses_no_line(app, monkeypatch, commits):
    def interrupt(done, total):
        if next(remaining) == commits:
            raise KeyboardInterrupt

    app.ingest(old := DshLog().exchange("plover").title("kestrel"))
    (new := DshLog().exchange("plover").title("Birds").exchange("heron")).save(app.home)
    remaining = iter(range(1, 99))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(execute, "COMMIT_INTERVAL_SECONDS", 0)
        patch.setattr(batching, "BATCH_SIZE", 1)
        patch.setattr(importing, "read_lines", lambda file, offset: read_lines(file, offset, 400))
        ingest(followed_folders(), progress=interrupt)
    app.ingest()
    assert (app.prompts(), app.search("kestrel"), app.kept_text()) == (["plover", "heron"], [], b"".join(new.lines()))
    assert app.indexed_search("plover") == app.indexed_search("heron") == [("s1", "prompt")]
    assert set(old.lines()) - set(new.lines()) <= set(app.kept_text(dropped=True).splitlines(keepends=True))
