"""Worker processes give the same store as one process."""

import subprocess
import sys

from sessions_app.demo.builder import DshLog, bash
from sessions_app.ingest import pool
from tests.agents.dsh_logs import eventful


def test_spawned_workers_give_the_same_as_one_process(app, monkeypatch):
    app.ingest(eventful(), *(DshLog(f"other{n}").exchange(f"prompt {n}") for n in range(5)))
    expected = app.snapshot()
    app.new_store()
    monkeypatch.setattr(pool, "MIN_BYTES_FOR_PROCESSES", 0)
    monkeypatch.setattr(pool, "can_fork", lambda: False)
    app.ingest()
    assert app.snapshot() == expected


def test_a_large_import_with_workers_gives_the_same_as_one_process(app, monkeypatch):
    for number in range(4):
        output = "a line of output\n" * (pool.MIN_BYTES_FOR_PROCESSES // 50)
        DshLog(f"s{number}").turn("go").step(bash("ls", output)).end().save(app.home, compressed=False)
    assert app.spawn("ingest").communicate()[1] == ""
    found = app.snapshot(), sorted(app.indexed_search("output"))
    app.new_store()
    monkeypatch.setattr(pool, "MIN_BYTES_FOR_PROCESSES", 1 << 30)
    app.ingest()
    assert (app.snapshot(), sorted(app.indexed_search("output"))) == found


def test_starting_a_command_loads_none_of_the_slow_modules():
    code = "import sys, django; django.setup(); import sessions_app.management.commands.ingest; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "sessions_app.ingest.pool" in loaded
    assert set(pool.SLOW_MODULES).isdisjoint(loaded)
