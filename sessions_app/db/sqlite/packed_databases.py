"""Other databases of the data folder, packed into a table of a backup, so that a backup is one file."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

# A store that is busy or read-only keeps its packed copy, which does no harm.
DELETE_TIMEOUT_SECONDS = 1


def pack(backup: sqlite3.Connection, database: Path) -> None:
    """Put a consistent copy of a database into a backup."""
    # SQLite creates a write-ahead log even to read, unless it is told that the file will not change.
    is_in_use = Path(f"{database}-wal").exists()
    address = f"{database.as_uri()}?{'mode=ro' if is_in_use else 'immutable=1'}"
    with closing(sqlite3.connect(address, uri=True)) as source, backup:
        backup.execute("CREATE TABLE IF NOT EXISTS packed_database (name TEXT PRIMARY KEY, content BLOB)")
        backup.execute("REPLACE INTO packed_database VALUES (?, ?)", (database.name, source.serialize()))


def unpack(store: Path, name: str, target: sqlite3.Connection) -> None:
    """Move a packed database into an empty one, if the store was restored from a backup that has it."""
    if not store.exists():
        return
    with closing(sqlite3.connect(store, timeout=DELETE_TIMEOUT_SECONDS)) as db:
        if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'packed_database'").fetchall():
            return
        for (content,) in db.execute("SELECT content FROM packed_database WHERE name = ?", (name,)).fetchall():
            _load(content, target, store.parent)
        with suppress(sqlite3.OperationalError), db:
            db.execute("DELETE FROM packed_database WHERE name = ?", (name,))


def _load(content: bytes, target: sqlite3.Connection, scratch_parent: Path) -> None:
    # `deserialize` cannot read a database that uses a write-ahead log, so it goes through a file.
    with TemporaryDirectory(dir=scratch_parent) as folder:
        file = Path(folder, "packed.sqlite3")
        file.write_bytes(content)
        with closing(sqlite3.connect(file)) as source:
            source.backup(target)
