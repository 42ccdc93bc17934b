"""The reliability checks that are too slow for CI. Linux only; about five minutes and 3 GB of temporary files.

python -m pytest -s scripts/endurance.py [-k NAME]

FUZZ_SECONDS sets how long each agent's reader is fuzzed, and SEED where it starts.
"""

import os
import random
import subprocess
import time
from itertools import count

import pytest
from django.db import connection

from sessions_app.agents.base import Log
from sessions_app.analysis.search_words import Indexer
from sessions_app.demo.builder import DshLog, bash
from sessions_app.ingest.jobs import Job
from sessions_app.ingest.worker.importing import run_job
from sessions_app.models import Session
from tests.conftest import app, stores  # noqa: F401
from tests.support import crashes
from tests.support.samples import (
    STRANGE_VALUES,
    assert_consistent,
    every_agent,
    field_paths,
    long_log,
    records_of,
    session_urls,
    with_field,
)

# ruff: noqa: F811 (pytest finds fixtures by name)
SEED = int(os.environ.get("SEED", "1"))
FUZZ_SECONDS = float(os.environ.get("FUZZ_SECONDS", "10"))


def test_a_gigabyte_takes_no_more_memory_than_a_tenth(app):
    """This test runs first, because a child process reports at least the peak memory of its parent."""
    peaks = []
    log = DshLog()
    path = log.save(app.home, compressed=False)
    output = "\n".join(f"tests/test_{number}.py passed in {log.random.random():.3f}s" for number in range(1000))
    for size in (100 << 20, 1 << 30):
        with path.open("ab") as file:
            while file.tell() < size:
                log.records.clear()
                file.writelines(log.exchange(f"task {log.turns}", bash("make", output)).lines())
        app.new_store()
        started_at = time.monotonic()
        _, status, usage = os.wait4(app.spawn("ingest", **crashes.QUIET).pid, 0)
        print(f"{size >> 20} MB: {time.monotonic() - started_at:.0f} s, largest process {usage.ru_maxrss >> 10} MB")
        assert (status, Session.objects.get().turns) == (0, log.turns)
        peaks.append(usage.ru_maxrss)
    path.unlink()
    assert_consistent()
    assert peaks[1] < 1.5 * peaks[0]


def corrupt(records, rng):
    """Return the records with some fields replaced, and some records dropped, repeated or moved."""
    corrupted = []
    for record in records[1:]:
        while rng.random() < 0.3 and field_paths(record):
            other_values = list(rng.choice(records).values())
            record = with_field(record, rng.choice(field_paths(record)), rng.choice(STRANGE_VALUES + other_values))
        corrupted += [record] * rng.choices((0, 1, 2), (1, 20, 1))[0]
    corrupted.insert(rng.randrange(len(records)), rng.choice(records))
    return [records[0], *corrupted]


@every_agent
def test_a_randomly_corrupted_log_imports_and_shows(app, sample):
    path = sample(app)
    deadline = time.monotonic() + FUZZ_SECONDS
    records = records_of(path)
    for seed in count(SEED):
        rng = random.Random(seed)
        whole = app.write(path, corrupt(records, rng)).read_bytes()
        try:
            app.new_store()
            for cut in (rng.randrange(len(whole)), len(whole)):
                path.write_bytes(whole[:cut])
                result = app.run("ingest")
            assert result.code == 0, result.err
            expected = app.snapshot()
            assert app.run("reindex").code == 0
            assert app.snapshot() == expected
            for key in Session.objects.values_list("key", flat=True):
                for address in rng.sample(session_urls(key), 3):
                    app.page(address)
        except Exception as error:
            error.add_note(f"SEED={seed}")
            raise
        if time.monotonic() > deadline:
            break
    print(f"{seed - SEED + 1} corrupted logs")


@every_agent
def test_no_reader_raises_for_a_strange_value_in_any_field(app, sample):
    """Nothing is written to the store, which makes this quick enough to try every field."""
    path = sample(app)
    app.ingest()
    session = Session.objects.get()
    records = records_of(path)
    faults = {}
    job = Job(path, session.source, session.key, Log(path, session.key, facts=session.log.facts))
    cases = [(number, field_path) for number, record in enumerate(records) for field_path in field_paths(record)]
    rng = random.Random(SEED)
    for number, field_path in cases:
        for value in rng.sample(STRANGE_VALUES, 3):
            app.write(path, [*records[:number], with_field(records[number], field_path, value), *records[number + 1 :]])
            *batches, done = run_job(job, Indexer())
            assert done.result == "new", (number, field_path, value, done)
            for notice in batches[-1].head.notices:
                if notice["code"] == "bad_record":
                    faults[notice["detail"]] = (number, field_path, value)
            cells = (cell for rows in batches[-1].rows.values() for row in rows for cell in row)
            assert all(isinstance(cell, str | bytes | None) or abs(cell) < 2**63 for cell in cells), (
                number,
                field_path,
            )
    print(f"{3 * len(cases)} corrupted fields")
    assert not faults, str(faults)


@pytest.fixture
def expected(app):
    for number in range(20):
        long_log(f"s{number}", 1000 if number == 0 else 100).save(app.home)
    return crashes.import_normally(app)


def test_an_import_finishes_after_many_kills(app, expected):
    rng = random.Random(SEED)
    kills = 0
    for _ in range(3):
        app.new_store()
        for command in ("ingest", "reindex"):
            kills += crashes.kill_repeatedly(app, command, [rng.uniform(0, 0.8) for _ in range(4)])
            crashes.assert_next_run_finishes(app, expected)
    print(f"{kills} kills")


def test_pages_are_served_during_concurrent_imports(app, expected):
    answers = crashes.race_beside_a_server(app, "ingest", "ingest", "reindex")
    crashes.assert_next_run_finishes(app, expected)
    print(f"{answers} pages without an error")


@pytest.mark.skipif(os.geteuid() != 0, reason="mounting a small disk needs root")
def test_an_import_resumes_after_a_full_disk(app, expected):
    empty = (app.data / "dshviz.sqlite3").read_bytes()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=12m", "tmpfs", app.data], check=True)
    try:
        (app.data / "dshviz.sqlite3").write_bytes(empty)
        with app.server("serve", "--no-browser", "--no-watch", "--port={port}") as url:
            assert "Make room on the disk" in app.spawn("ingest").communicate()[1]
            assert set(crashes.read_during(url, [])) == {200}
        subprocess.run(["mount", "-o", "remount,size=500m", app.data], check=True)
        crashes.assert_next_run_finishes(app, expected)
    finally:
        connection.close()
        subprocess.run(["umount", "--lazy", app.data], check=True)
