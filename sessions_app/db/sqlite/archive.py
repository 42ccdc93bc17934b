"""A session's raw lines, in compressed blocks. Workers read them here, on a connection of their own."""

import sqlite3
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path

import orjson

from sessions_app.db.batches import Checkpoint, RawBlock
from sessions_app.lib.compression import decompress

_BLOCKS = "FROM sessions_app_block WHERE session_id = ? AND revision = ?"


class Archive:
    """Read-only, for one session."""

    def __init__(self, store: Path, session_id: int | None) -> None:
        self.session_id = session_id
        self.db = sqlite3.connect(store, timeout=30) if session_id else None

    def close(self) -> None:
        if self.db:
            self.db.close()

    def _rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        return self.db.execute(query, (self.session_id, *values)).fetchall() if self.db else []

    def checkpoint(self) -> Checkpoint:
        columns = ", ".join(field.name for field in fields(Checkpoint))
        for row in self._rows(f"SELECT {columns} FROM sessions_app_keptlog WHERE session_id = ?"):
            checkpoint = Checkpoint(*row)
            checkpoint.facts = orjson.loads(row[3])
            return checkpoint
        return Checkpoint()

    def text(self, revision: int, start: int, end: int) -> Iterator[bytes]:
        """Block by block, each in a query of its own so that no reader holds up the writer's checkpoints."""
        if start >= end:
            return
        places = []
        if self.db:
            query = f"SELECT id, start {_BLOCKS} ORDER BY first_line DESC"
            for block, block_start in self.db.execute(query, (self.session_id, revision)):
                places.append((block, block_start))
                if block_start <= start:
                    break
        for block, block_start in reversed(places):
            [(data,)] = self._rows("SELECT data FROM sessions_app_block WHERE session_id = ? AND id = ?", block)
            yield decompress(data)[max(start - block_start, 0) : end - block_start]

    def last_block(self, revision: int) -> RawBlock | None:
        query = f"SELECT first_line, lines, start, first_seq, data {_BLOCKS} ORDER BY first_line DESC LIMIT 1"
        return next((RawBlock(*row) for row in self._rows(query, revision)), None)

    def side_file(self, name: str) -> bytes | None:
        rows = self._rows("SELECT data FROM sessions_app_sidefile WHERE session_id = ? AND name = ?", name)
        return decompress(rows[0][0]) if rows else None
