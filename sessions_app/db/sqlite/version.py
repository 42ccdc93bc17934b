"""Tell, without reading any table, whether anything in the store has changed."""

import sqlite3
from collections.abc import Hashable
from threading import Lock

_lock = Lock()
_idle_connections: dict[str, sqlite3.Connection] = {}


def data_version(address: str) -> Hashable:
    """Return a value that changes with every commit to this file name or URI, from any process."""
    # SQLite's data_version ignores commits of the connection that asks, so we ask one that never writes.
    with _lock:
        if address not in _idle_connections:
            _idle_connections[address] = sqlite3.connect(address, uri=True, timeout=30, check_same_thread=False)
        db = _idle_connections[address]
        # Versions from different connections cannot be compared, so the connection is part of the value.
        return db, db.execute("PRAGMA data_version").fetchall()[0]


def close_connections() -> None:
    with _lock:
        while _idle_connections:
            _idle_connections.popitem()[1].close()
