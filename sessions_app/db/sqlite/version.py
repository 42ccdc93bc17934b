"""Tell, without reading any table, whether anything in the store has changed."""

import sqlite3
from collections.abc import Callable, Hashable
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import TypeVar

from django.db import connection

from sessions_app.db.sqlite.database import raw_connection, store_path

T = TypeVar("T")
_lock = Lock()
_observers: dict[Path, sqlite3.Connection] = {}


def store_version() -> Hashable:
    """SQLite counts the commits of all connections but the one that asks, so one is kept that never writes."""
    path = store_path()
    with _lock:
        if path not in _observers:
            _observers[path] = sqlite3.connect(path, timeout=30, check_same_thread=False)
        return _observers[path], _observers[path].execute("PRAGMA data_version").fetchall()[0]


def until_the_store_changes(read: Callable[[], T]) -> Callable[[], T]:
    cached = lru_cache(maxsize=1)(lambda version: read())
    # A transaction may see the store as it was earlier, or as it will be.
    return lambda: read() if raw_connection().in_transaction else cached(store_version())


def disconnect() -> None:
    connection.close()
    with _lock:
        while _observers:
            _observers.popitem()[1].close()
