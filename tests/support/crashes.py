"""Kill imports and run them under load. The tests do this with small logs, and scripts/endurance.py with large."""

import json
import random
import sqlite3
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

from sessions_app.db.sqlite.database import store_path
from sessions_app.models import Session
from tests.support.app import eventually
from tests.support.samples import assert_consistent, session_urls

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def import_normally(app):
    """Return the data and search hits that a normal import gives, and then switch to an empty store."""
    app.ingest()
    expected = app.snapshot(), app.indexed_search("task 3")
    app.new_store()
    return expected


def assert_next_run_finishes(app, expected):
    """Check that the store is consistent, and that one more import gives the expected data and search hits."""
    assert_consistent()
    app.ingest()
    snapshot, hits = expected
    assert app.snapshot() == snapshot
    assert sorted(app.indexed_search("task 3")) == sorted(hits)


def kill_repeatedly(app, command, delays):
    """Run a command once for each delay, and kill it that long after its first write. Return the number of kills."""
    wal = store_path().with_name(f"{store_path().name}-wal")
    kills = 0
    # An open reader stops SQLite from reusing the write-ahead log, so every write makes that file larger.
    with closing(sqlite3.connect(store_path())) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM sessions_app_session")
        for delay in delays:
            size = wal.stat().st_size
            with app.spawn(command, **QUIET) as process:
                eventually(lambda size=size: wal.stat().st_size > size or process.poll() is not None)
                time.sleep(delay)
                kills += process.poll() is None
                process.kill()
            assert_consistent()
    return kills


def get(url):
    """Return the status and the body, or for an HTTP error the status and the URL."""
    try:
        with build_opener(ProxyHandler({})).open(url, timeout=120) as response:
            return response.status, response.read()
    except HTTPError as error:
        return error.code, url


def read_during(url, processes, clients=20):
    """Request random pages until the processes end. Count the good answers, and the failures by their address."""

    def browse(seed):
        choose = random.Random(seed).choice
        answers = Counter()
        while not answers or any(process.poll() is None for process in processes):
            listed = json.loads(get(f"{url}/api/sessions")[1])["items"]
            pages = ["/", "/search/?q=task", "/sources/", *(session_urls(choose(listed)["id"]) if listed else ())]
            status, detail = get(url + choose(pages))
            answers[status if status == 200 else (status, detail)] += 1
        return answers

    with ThreadPoolExecutor(clients) as pool:
        return sum(pool.map(browse, range(clients)), Counter())


def race_beside_a_server(app, *commands):
    """Run the commands at the same time while clients read pages. Check that all succeed, and count the pages."""
    with app.server() as url:
        processes = [app.spawn(command) for command in commands]
        answers = read_during(url, processes)
        assert [(process.communicate()[1], process.returncode) for process in processes] == [("", 0)] * len(commands)
    assert set(answers) == {200}, answers
    assert Session.objects.exists()
    return answers[200]
