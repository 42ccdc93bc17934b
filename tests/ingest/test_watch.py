"""A watch keeps importing, whether or not the system sends file events."""

import errno
import shutil
import sys
import threading
from contextlib import closing, contextmanager

import pytest
import watchfiles
from django.db import connection

from sessions_app.demo.builder import DshLog
from sessions_app.ingest import watch
from sessions_app.ingest.folders import followed_folders
from tests.agents.rollouts import Rollout
from tests.support.app import eventually


@pytest.fixture(autouse=True)
def without_regular_scans(monkeypatch):
    """The regular scan would find every change in the end, and so hide a watch that does not work."""
    monkeypatch.setattr(watch, "RESCAN_SECONDS", 3600)


@contextmanager
def watching(scans=2):
    """Watch in a thread during the block, which starts after this many scans."""
    stop, reports = threading.Event(), []

    def run():
        with closing(connection):
            watch.watch_folders(followed_folders, reports.append, stop=stop)

    thread = threading.Thread(target=run)
    thread.start()
    try:
        eventually(lambda: len(reports) >= scans)
        yield
    finally:
        stop.set()
        thread.join()


def test_changes_are_imported_at_the_systems_limit_on_watches(app, monkeypatch, caplog):
    def refuse(*paths, **options):
        raise OSError(errno.ENOSPC, "OS file watch limit reached")

    monkeypatch.setattr(watchfiles, "watch", refuse)
    (log := DshLog().exchange("one")).save(app.home)
    with watching():
        log.exchange("two").save(app.home)
        eventually(lambda: app.prompts() == ["one", "two"])
    assert caplog.text.count("cannot be watched") == 1


@pytest.mark.skipif(sys.platform == "win32", reason="making a link needs a privilege")
def test_changes_are_imported_from_a_folder_with_a_loop_of_links(app):
    (log := DshLog().exchange("one")).save(app.home)
    folder = log.path(app.home).parent
    (folder / "up").symlink_to(folder.parent)
    (folder / "itself").symlink_to(folder / "itself")
    with watching():
        log.exchange("two").save(app.home)
        eventually(lambda: app.prompts() == ["one", "two"])


def test_the_first_folder_is_found_when_it_appears(app):
    with watching(scans=1):
        DshLog().exchange("one").save(app.home)
        eventually(lambda: app.ids() == ["s1"])


def test_another_agents_folder_is_found_when_it_appears(app):
    DshLog().exchange("one").save(app.home)
    with watching():
        (rollout := Rollout().exchange("two")).save(app)
        eventually(lambda: rollout.key in app.ids())


def test_a_folder_that_is_deleted_and_made_again_is_still_followed(app):
    DshLog().exchange("one").save(app.home)
    with watching():
        shutil.rmtree(app.home / ".dsh")
        eventually(lambda: "log is gone" in app.page("/sources/"))
        DshLog("s2").exchange("two").save(app.home)
        eventually(lambda: "s2" in app.ids())
