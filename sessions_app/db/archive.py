"""Read a session's stored raw lines and side files without Django, so that workers can use it too."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import fields
from typing import Any, Protocol

import orjson

from sessions_app.db.batches import Checkpoint, RawBlock, StoreAddress
from sessions_app.db.sqlite.reader import SqliteReader
from sessions_app.lib.compression import decompress

_BLOCKS = "FROM sessions_app_block WHERE session_id = ?1 AND revision = ?2"

RunQuery = Callable[[str, Sequence[object]], list[Any]]  # takes a query and its values, and returns the rows


class Reader(Protocol):
    def fetch(self, query: str, values: Sequence[object]) -> list[Any]: ...

    def close(self) -> None: ...


def _open_reader(store: StoreAddress) -> Reader:
    if store.is_postgres:
        from sessions_app.db.postgres.reader import PostgresReader  # its driver is optional

        return PostgresReader(store.database)
    return SqliteReader(store.database)


class Archive:
    """Reads one session, on the connection that `run_query` uses."""

    def __init__(self, run_query: RunQuery, session_id: int | None) -> None:
        self.run_query = run_query
        self.session_id = session_id

    def load_checkpoint(self) -> Checkpoint:
        """Return the session's checkpoint, or an empty one for a new session."""
        columns = ", ".join(field.name for field in fields(Checkpoint))
        row = self._fetch_one(f"SELECT {columns} FROM sessions_app_keptlog WHERE session_id = ?")
        if not row:
            return Checkpoint()
        version, generation, stamp, facts, *rest = row
        return Checkpoint(version, generation, stamp, orjson.loads(facts), *rest)

    def text(self, revision: int, start: int, end: int) -> Iterator[bytes]:
        """Yield the uncompressed text between two byte offsets, one block at a time."""
        if start >= end:
            return
        # Each block has its own query, because one long read would stop SQLite from emptying its write-ahead log.
        for block_id, block_start in self._find_blocks_from(revision, start):
            yield self._load_block_text(block_id)[max(start - block_start, 0) : end - block_start]

    def find_earlier_revisions(self, revision: int) -> list[int]:
        """Return the revisions before this one that still have lines, in order."""
        query = "SELECT DISTINCT revision FROM sessions_app_block WHERE session_id = ? AND revision < ? ORDER BY 1"
        return [row[0] for row in self._fetch(query, revision)]

    def dropped_text(self, revision: int) -> Iterator[bytes]:
        """Yield the lines that are left of an earlier revision, one block at a time."""
        for block_id, _ in self._find_blocks_from(revision, 0):
            yield self._load_block_text(block_id)

    def load_last_block(self, revision: int) -> RawBlock | None:
        query = f"SELECT first_line, lines, start, first_seq, data {_BLOCKS} ORDER BY first_line DESC LIMIT 1"
        row = self._fetch_one(query, revision)
        return RawBlock(*row) if row else None

    def load_side_file(self, name: str) -> bytes | None:
        row = self._fetch_one("SELECT data FROM sessions_app_sidefile WHERE session_id = ? AND name = ?", name)
        return decompress(row[0]) if row else None

    def _load_block_text(self, block_id: int) -> bytes:
        (data,) = self._fetch_one("SELECT data FROM sessions_app_block WHERE session_id = ? AND id = ?", block_id)
        return decompress(data)

    def _find_blocks_from(self, revision: int, offset: int) -> list[tuple[int, int]]:
        """Return the id and start of the block that holds this byte offset, and of all later blocks, in order."""
        first_line = f"SELECT first_line {_BLOCKS} AND start <= ?3 ORDER BY first_line DESC LIMIT 1"
        query = f"SELECT id, start {_BLOCKS} AND first_line >= coalesce(({first_line}), 0) ORDER BY first_line"
        return self._fetch(query, revision, offset)

    def _fetch(self, query: str, *values: object) -> list[Any]:
        """Return the rows of a query whose first parameter is the session's id."""
        return self.run_query(query, (self.session_id, *values))

    def _fetch_one(self, query: str, *values: object) -> Any:
        return next(iter(self._fetch(query, *values)), None)


@contextmanager
def open_archive(store: StoreAddress, session_id: int | None) -> Iterator[Archive]:
    """Read a session on a connection of its own, as a worker must. A new session has no id, so its archive is empty."""
    if not session_id:
        yield Archive(lambda query, values: [], None)
        return
    with closing(_open_reader(store)) as reader:
        yield Archive(reader.fetch, session_id)
