"""Read the store without Django, as workers do."""

import os
import threading
from collections.abc import Sequence
from typing import Any

import psycopg

from sessions_app.db.postgres.driver import Connection, configure, fetch


class _KeptConnection(threading.local):
    """Connecting takes longer than most jobs do, so each thread keeps its connection."""

    db: Connection | None = None
    owner: tuple[int, str] | None = None  # a forked process must not use its parent's connection

    def get(self, address: str) -> Connection:
        owner = os.getpid(), address
        if self.db is None or self.db.closed or self.owner != owner:
            self.db = configure(psycopg.connect(address))
            self.owner = owner
        return self.db


_kept = _KeptConnection()


class PostgresReader:
    def __init__(self, address: str) -> None:
        self.address = address

    def fetch(self, query: str, values: Sequence[object]) -> list[Any]:
        db = _kept.get(self.address)
        try:
            return fetch(db, query, values)
        except psycopg.OperationalError:
            if not db.closed:
                raise
        # The server has restarted since this connection was last used.
        return fetch(_kept.get(self.address), query, values)

    def close(self) -> None:
        """The connection stays open for the next job."""
