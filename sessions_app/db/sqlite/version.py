"""Tell, without reading any table, whether anything in the store has changed."""

import sqlite3
from collections.abc import Callable, Hashable
from functools import lru_cache
from threading import Lock
from typing import TypeVar

from django.db import connection

from sessions_app.db.sqlite.database import raw_connection, store_address

T = TypeVar("T")
_lock = Lock()
_idle_connections: dict[str, sqlite3.Connection] = {}


def store_version() -> Hashable:
    """Return a value that changes with every commit to the store, from any process."""
    # SQLite's data_version ignores commits of the connection that asks, so we ask one that never writes.
    address = store_address()
    with _lock:
        if address not in _idle_connections:
            _idle_connections[address] = sqlite3.connect(address, uri=True, timeout=30, check_same_thread=False)
        db = _idle_connections[address]
        # Versions from different connections cannot be compared, so the connection is part of the value.
        return db, db.execute("PRAGMA data_version").fetchall()[0]


def cache_until_store_changes(read: Callable[[], T]) -> Callable[[], T]:
    """Decorate a function without arguments, so that its result is reused until the next commit to the store."""
    read_for_version = lru_cache(maxsize=1)(lambda version: read())

    def cached_read() -> T:
        # A transaction may see older data, or data that is not committed yet, so it does not use the cache.
        if raw_connection().in_transaction:
            return read()
        return read_for_version(store_version())

    return cached_read


def disconnect() -> None:
    """Close this thread's connection to the store, and the connections that `store_version` keeps open."""
    connection.close()
    with _lock:
        while _idle_connections:
            _idle_connections.popitem()[1].close()
