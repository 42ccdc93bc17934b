"""SQLite has one writer at a time, so one lock on a file keeps all imports apart."""

import sys
from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext

from filelock import FileLock

from sessions_app.db.sqlite.database import data_folder

MAX_LOCKED_SESSIONS = sys.maxsize


def writer_lock() -> FileLock:
    return FileLock(data_folder() / "import.lock")


import_lock = writer_lock


def lock_sessions(names: Collection[str], *, wait: bool = True) -> AbstractContextManager[Collection[str]]:
    return nullcontext(names)
