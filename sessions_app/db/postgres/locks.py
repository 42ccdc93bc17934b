"""Advisory locks, which every process sees and which the server frees when their holder's connection ends."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

import psycopg
import xxhash
from django.db import connections

from sessions_app.db.postgres import driver
from sessions_app.db.postgres.statements import raw_connection

# All connections share one table of locks, which by default has room for about 6,400.
MAX_LOCKED_SESSIONS = 200
# A lock with two numbers never collides with a session's, which has one. The migration's trigger takes (1, 3).
WRITER_LOCK = "1, 1"
MIGRATION_LOCK = "1, 2"


def writer_lock() -> AbstractContextManager[object]:
    return _exclusive(WRITER_LOCK)


def import_lock() -> AbstractContextManager[object]:
    return _held(f"pg_advisory_lock_shared({WRITER_LOCK})", f"pg_advisory_unlock_shared({WRITER_LOCK})")


def migration_lock() -> AbstractContextManager[object]:
    return _exclusive(MIGRATION_LOCK)


@contextmanager
def lock_sessions(names: Collection[str], *, wait: bool = True) -> Iterator[Collection[str]]:
    keys = {name: xxhash.xxh3_64_intdigest(name.encode(errors="replace")) >> 1 for name in names}
    function = "pg_advisory_lock" if wait else "pg_try_advisory_lock"
    db = raw_connection()
    # Everyone locks in the same order, so that no two imports wait for each other.
    query = f"SELECT key, {function}(key) FROM unnest(?::bigint[]) AS key"
    taken = {key for key, result in driver.fetch(db, query, [sorted(set(keys.values()))]) if result is not False}
    with _released_after(db, "pg_advisory_unlock(key) FROM unnest(?::bigint[]) AS key", list(taken)):
        yield {name for name, key in keys.items() if key in taken}


def _exclusive(lock: str) -> AbstractContextManager[object]:
    return _held(f"pg_advisory_lock({lock})", f"pg_advisory_unlock({lock})")


@contextmanager
def _held(take: str, release: str) -> Iterator[None]:
    db = raw_connection()
    driver.fetch(db, f"SELECT {take}")
    with _released_after(db, release):
        yield


@contextmanager
def _released_after(db: driver.Connection, release: str, *parameters: object) -> Iterator[None]:
    wrapper: Any = connections["default"]
    wrapper.held_locks += 1
    try:
        yield
    finally:
        wrapper.held_locks -= 1
        with suppress(psycopg.OperationalError):  # a connection that is lost has no locks
            driver.fetch(db, f"SELECT {release}", parameters)
