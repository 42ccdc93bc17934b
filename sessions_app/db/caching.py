"""Keep a value that was read from the store until anything in the store changes."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

from sessions_app.db.store import database

T = TypeVar("T")


def cache_until_store_changes(read: Callable[[], T]) -> Callable[[], T]:
    """Decorate a function without arguments, so that its result is reused until the next commit to the store."""
    read_for_version = lru_cache(maxsize=1)(lambda version: read())

    def cached_read() -> T:
        version = database.store_version()
        # A transaction may see older data, or data that is not committed yet, so it does not use the cache.
        return read() if version is None else read_for_version(version)

    return cached_read
