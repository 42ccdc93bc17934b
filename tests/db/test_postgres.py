"""What only a store in PostgreSQL does: several writers at once, and a server that can go away."""

import random
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from django.core.management import CommandError
from django.db import connection, transaction
from django.test import Client
from mcp.server.mcpserver.exceptions import ToolError

from sessions_app.db.changes import change_sessions
from sessions_app.db.errors import STORE_ERRORS, retry_on_deadlock
from sessions_app.db.store import database, index, locks, statements
from sessions_app.demo.builder import DshLog, bash, edit
from sessions_app.ingest import watch
from sessions_app.ingest.folders import followed_folders
from sessions_app.ingest.session_locks import lock_name
from sessions_app.mcp.fresh_store import FreshStore
from sessions_app.models import Event, Session
from tests.support.app import eventually
from tests.support.samples import assert_consistent
from tests.support.stores import postgres_only

pytestmark = postgres_only
LONG_TEXT = random.Random(1).randbytes(4000).hex()  # it does not compress enough to fit an index


def in_thread(function):
    """Start a function on a connection of its own, and return its future."""

    def run():
        try:
            return function()
        finally:
            connection.close()

    pool = ThreadPoolExecutor(1)
    future = pool.submit(run)
    pool.shutdown(wait=False)
    return future


def is_someone_waiting():
    query = "SELECT 1 FROM pg_stat_activity WHERE datname = ? AND wait_event_type = 'Lock'"
    statements.execute("SELECT pg_stat_clear_snapshot()")
    return statements.execute(query, [connection.settings_dict["NAME"]])


def cut_connections(app):
    app.stores.cut_connections(app.data, wait=True)


@contextmanager
def database_down(app):
    allow = f"ALTER DATABASE {app.stores.name_of(app.data)} ALLOW_CONNECTIONS"
    app.stores.server.execute(f"{allow} false")
    cut_connections(app)
    try:
        yield
    finally:
        app.stores.server.execute(f"{allow} true")


def start_import(app, log):
    """Import one log in a process that has a data folder of its own."""
    log.save(app.home)
    return app.spawn("ingest", log.path(app.home), env={"DSHVIZ_DATA_DIR": str(app.folder / "elsewhere")})


def test_processes_that_start_together_create_the_store_once(app):
    app.stores.drop([app.data])
    app.stores.create(app.data, migrated=False)
    processes = [app.spawn("ingest") for _ in range(2)]
    assert [(process.communicate()[1], process.returncode) for process in processes] == [("", 0)] * 2


def test_a_newer_releases_store_is_refused(app):
    statements.execute("UPDATE store SET format = format + 1")
    with pytest.raises(CommandError, match="newer dshviz"):
        app.run("list")


def test_an_import_does_not_wait_for_that_of_another_session(app):
    app.ingest(DshLog("busy").exchange("go"))
    with locks.import_lock(), locks.lock_sessions([lock_name("", "dsh", "busy")]), transaction.atomic():
        change_sessions(Session.objects.all(), audit_due=True)
        output, errors = start_import(app, DshLog("other").exchange("go")).communicate(timeout=120)
    assert ("1 new" in output, errors) == (True, "")


def test_a_second_import_of_a_session_waits_for_the_first(app):
    log = DshLog().exchange("go")
    with locks.import_lock(), locks.lock_sessions([lock_name("", "dsh", "s1")]):
        second = start_import(app, log)
        eventually(is_someone_waiting)
        app.ingest()
    assert second.communicate()[1] == ""
    assert app.prompts() == ["go"]


def test_imports_at_the_same_time_give_what_one_import_gives(app):
    for number in range(4):
        parent = DshLog(f"s{number}").exchange(f"task {number}", bash("pytest", "1 failed", 1), edit("a.py", "a", "b"))
        family = parent, parent.fork(f"fork{number}").exchange("on"), parent.subagent(f"kid{number}", "Kid")
        for place, log in enumerate(family):
            log.save(app.home / f"member{(number + place) % 3}")
    app.run("ingest", app.home)
    expected = app.snapshot()
    app.new_store()
    processes = [app.spawn("ingest", folder) for folder in (*app.home.glob("member*"), app.home)]
    assert [process.communicate()[1] for process in processes] == [""] * 4
    assert app.snapshot() == expected


def test_a_poll_finds_a_write_that_began_earlier_and_committed_later(app):
    app.ingest(DshLog("slow"), DshLog("quick"))
    with transaction.atomic():
        change_sessions(Session.objects.filter(key="slow"), starred=True)
        in_thread(lambda: change_sessions(Session.objects.filter(key="quick"), starred=True)).result(60)
    assert list(Session.objects.order_by("changed_at").values_list("key", flat=True)) == ["quick", "slow"]


def test_both_writers_of_a_deadlock_finish(app):
    app.ingest(DshLog("a"), DshLog("b"))
    has_first = {"a": threading.Event(), "b": threading.Event()}

    @retry_on_deadlock
    @transaction.atomic
    def rename(first, second):
        change_sessions(Session.objects.filter(key=first), name=first)
        has_first[first].set()
        has_first[second].wait(60)
        change_sessions(Session.objects.filter(key=second), name=first)

    other = in_thread(lambda: rename("b", "a"))
    rename("a", "b")
    other.result(60)
    assert set(Session.objects.values_list("name", flat=True)) in ({"a"}, {"b"})


def test_a_change_by_another_process_empties_the_caches(app):
    app.ingest(DshLog(cwd="/shop").exchange("go"))
    assert app.ids(project="shop") == ["s1"]
    in_thread(lambda: Session.objects.update(project="/till")).result(60)
    assert app.ids(project="till") == ["s1"]


def test_all_processes_sign_with_the_stores_key(app):
    script = "from django.core.signing import Signer; print(Signer().sign('x'))"
    folders = ({"DSHVIZ_DATA_DIR": str(app.folder / name)} for name in ("one", "two"))
    processes = [app.spawn("shell", "-v0", "-c", script, env=folder) for folder in folders]
    first, second = (process.communicate()[0] for process in processes)
    assert first == second and first.startswith("x:")


@pytest.mark.parametrize("path", ["/", "/api/sessions"])
def test_pages_say_that_the_database_is_down_and_then_recover(app, path):
    app.ingest(DshLog().exchange("go"))
    app.page(path)
    with database_down(app):
        response = Client(raise_request_exception=False, headers={"host": "localhost"}).get(path)
    assert (response.status_code, "The database cannot be reached" in response.text) == (503, True)
    assert "s1" in app.page(path)


def test_an_import_that_loses_its_connection_writes_nothing_and_the_next_one_finishes(app, monkeypatch):
    DshLog().exchange("go").save(app.home)
    with monkeypatch.context() as patch, pytest.raises(CommandError, match="Check that PostgreSQL is running"):
        patch.setattr(index, "add_batches", lambda batches: cut_connections(app))
        app.run("ingest")
    assert (Session.objects.count(), Event.objects.count()) == (0, 0)
    app.ingest()
    assert_consistent()
    assert app.indexed_search("go") == [("s1", "prompt")]


def test_work_under_a_lost_lock_does_not_go_on_with_a_new_connection(app):
    with locks.import_lock():
        cut_connections(app)
        for _ in range(2):
            with pytest.raises(STORE_ERRORS):
                Session.objects.count()
    assert Session.objects.count() == 0


def test_a_watch_goes_on_after_the_database_was_down(app, monkeypatch, caplog):
    monkeypatch.setattr(watch, "RETRY_SECONDS", 0.1)
    DshLog().exchange("go").save(app.home)
    stop = threading.Event()
    with database_down(app):
        watching = in_thread(lambda: watch.watch_folders(followed_folders, lambda report: stop.set(), stop=stop))
        eventually(lambda: "tried again" in caplog.text)
    watching.result(60)
    connection.close()
    assert app.ids() == ["s1"]


def test_a_nul_in_a_request_is_only_text(app):
    app.ingest(DshLog().exchange("go"))
    assert (app.ids(model="a\0b"), app.ids(q="a\0b")) == ([], [])
    app.page("/s/a%00b/", 404)


def test_a_search_in_one_session_finds_its_words_and_no_others(app):
    app.ingest(DshLog("a").exchange("heron"), DshLog("b").exchange("heron egret"))
    ids = Session.objects.get(key="a").all_ids
    assert [len(index.events_with_any([word], *ids)) > 0 for word in ("heron", "egret")] == [True, False]


def test_an_mcp_server_opens_the_store_when_the_database_is_back(app):
    store = FreshStore(database.prepare_store, watch=False)
    with database_down(app), pytest.raises(ToolError, match="cannot open its store"):
        store.start()
        store.catch_up()
    assert store.catch_up()


def test_a_path_that_is_too_long_for_an_index_is_cut(app):
    app.ingest(DshLog().exchange("go", edit(LONG_TEXT, "a", "b")))
    assert Session.objects.get().changed_files == 1


def test_a_session_that_the_database_refuses_stops_no_other(app):
    DshLog("good").exchange("go").save(app.home)
    header = {"type": "session", "version": 3, "id": "odd", "timestamp": "2026-01-01T00:00:00Z", "cwd": f"/{LONG_TEXT}"}
    app.write(".pi/agent/sessions/x/odd.jsonl", [header])
    ran = app.run("ingest")
    assert (ran.code, "the database cannot store it" in ran.err, app.ids()) == (1, True, ["good"])


@pytest.mark.skipif(not shutil.which("pg_restore"), reason="it needs PostgreSQL's client programs")
def test_a_backup_can_be_restored(app):
    app.ingest(DshLog().exchange("the heron"))
    expected = app.snapshot()
    app.run("backup", app.folder / "backup")
    app.stores.drop([app.data])
    app.stores.create(app.data, migrated=False)
    subprocess.run(["pg_restore", "--no-owner", "-d", app.stores.url_of(app.data), app.folder / "backup"], check=True)
    assert (app.snapshot(), app.indexed_search("heron")) == (expected, [("s1", "prompt")])
