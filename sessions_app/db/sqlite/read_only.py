"""Read a store whose folder cannot be written, such as a snapshot or a write-protected disk."""

import atexit
import shutil
import tempfile
from pathlib import Path

from django.db import connection

from sessions_app.db.sqlite.database import disconnect, store_path


def can_read_in_place() -> bool:
    """Return False if the store has a write-ahead log without its index, which SQLite would have to create."""
    return _beside_store("-shm").exists() or not _beside_store("-wal").exists()


def connect_read_only() -> None:
    """Make all later connections of this process read the store without creating or changing any file."""
    disconnect()
    # SQLite creates a write-ahead log even to read, unless it is told that the file will not change.
    option = "mode=ro" if _beside_store("-wal").exists() else "immutable=1"
    connection.settings_dict["OPTIONS"]["database"] = f"{store_path().as_uri()}?{option}"


def switch_to_temporary_copy() -> None:
    """Continue with a writable copy of the store, which is deleted when the process ends."""
    disconnect()
    folder = Path(tempfile.mkdtemp(prefix="dshviz-"))
    # These run last to first. Windows cannot delete a file that is open.
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    atexit.register(disconnect)
    for file in (store_path(), _beside_store("-wal")):
        if file.exists():
            shutil.copyfile(file, folder / file.name)
    connection.settings_dict["NAME"] = folder / store_path().name
    connection.settings_dict["OPTIONS"].pop("database", None)


def _beside_store(suffix: str) -> Path:
    return Path(f"{store_path()}{suffix}")
