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
from sessions_app.db.batches import Job
from sessions_app.demo.builder import DshLog, bash
from sessions_app.ingest.worker.importing import work
from sessions_app.lib.words import Indexer
from sessions_app.models import Session
from tests.conftest import app, empty_store  # noqa: F401
from tests.support import crashes
from tests.support.samples import (
    STRANGE,
    addresses,
    assert_consistent,
    every_agent,
    fields_of,
    long_log,
    records_of,
    with_field,
)

# ruff: noqa: F811 (pytest finds fixtures by name)
SEED, FUZZ_SECONDS = int(os.environ.get("SEED", "1")), float(os.environ.get("FUZZ_SECONDS", "10"))


def test_a_gigabyte_takes_no_more_memory_than_a_tenth(app):
    """It comes first, because a child's peak is never less than that of the process that started it."""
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
        began = time.monotonic()
        _, status, usage = os.wait4(app.spawn("ingest", **crashes.QUIET).pid, 0)
        print(f"{size >> 20} MB: {time.monotonic() - began:.0f} s, largest process {usage.ru_maxrss >> 10} MB")
        assert (status, Session.objects.get().turns) == (0, log.turns)
        peaks.append(usage.ru_maxrss)
    path.unlink()
    assert_consistent()
    assert peaks[1] < 1.5 * peaks[0]


def spoil(records, chance):
    """Strange fields, values from elsewhere in the log, and records lost, repeated or out of order."""
    spoiled = []
    for record in records[1:]:
        while chance.random() < 0.3 and (places := fields_of(record)):
            borrowed = list(chance.choice(records).values())
            record = with_field(record, chance.choice(places), chance.choice(STRANGE + borrowed))
        spoiled += [record] * chance.choices((0, 1, 2), (1, 20, 1))[0]
    spoiled.insert(chance.randrange(len(records)), chance.choice(records))
    return [records[0], *spoiled]


@every_agent
def test_fuzz(app, sample):
    path, deadline = sample(app), time.monotonic() + FUZZ_SECONDS
    records = records_of(path)
    for seed in count(SEED):
        chance = random.Random(seed)
        whole = app.write(path, spoil(records, chance)).read_bytes()
        try:
            app.new_store()
            for cut in (chance.randrange(len(whole)), len(whole)):
                path.write_bytes(whole[:cut])
                ran = app.run("ingest")
            assert ran.code == 0, ran.err
            expected = app.snapshot()
            assert app.run("reindex").code == 0
            assert app.snapshot() == expected
            for key in Session.objects.values_list("key", flat=True):
                for address in chance.sample(addresses(key), 3):
                    app.page(address)
        except Exception as error:
            error.add_note(f"SEED={seed}")
            raise
        if time.monotonic() > deadline:
            break
    print(f"{seed - SEED + 1} spoiled logs")


@every_agent
def test_every_field_in_turn(app, sample):
    """Without the store, which makes it quick enough to try them all. No reader may even raise."""
    path = sample(app)
    app.ingest()
    session, records, faults = Session.objects.get(), records_of(path), {}
    job = Job(path, session.source, session.key, Log(path, session.key, facts=session.log.facts))
    cases = [(number, place) for number, record in enumerate(records) for place in fields_of(record)]
    chance = random.Random(SEED)
    for number, place in cases:
        for value in chance.sample(STRANGE, 3):
            app.write(path, [*records[:number], with_field(records[number], place, value), *records[number + 1 :]])
            *batches, done = work(job, Indexer())
            assert done.result == "new", (number, place, value, done)
            for notice in batches[-1].head.notices:
                if notice["code"] == "bad_record":
                    faults[notice["detail"]] = (number, place, value)
            cells = (cell for rows in batches[-1].rows.values() for row in rows for cell in row)
            assert all(isinstance(cell, str | bytes | None) or abs(cell) < 2**63 for cell in cells), (number, place)
    print(f"{3 * len(cases)} spoiled fields")
    assert not faults, str(faults)


@pytest.fixture
def expected(app):
    for number in range(20):
        long_log(f"s{number}", 1000 if number == 0 else 100).save(app.home)
    return crashes.undisturbed(app)


def test_many_kills(app, expected):
    chance, kills = random.Random(SEED), 0
    for _ in range(3):
        app.new_store()
        for command in ("ingest", "reindex"):
            kills += crashes.kill_repeatedly(app, command, [chance.uniform(0, 0.8) for _ in range(4)])
            crashes.assert_next_run_finishes(app, expected)
    print(f"{kills} kills")


def test_twenty_clients(app, expected):
    answers = crashes.race_beside_a_server(app, "ingest", "ingest", "reindex")
    crashes.assert_next_run_finishes(app, expected)
    print(f"{answers} pages without an error")


@pytest.mark.skipif(os.geteuid() != 0, reason="mounting a small disk needs root")
def test_a_disk_that_fills_up(app, expected):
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
