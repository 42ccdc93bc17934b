"""Locks that hold between threads, and between servers that share a data folder."""

from functools import cache
from pathlib import Path

from filelock import FileLock

from dshviz.workspace.database import database_path


def action_lock() -> FileLock:
    """Held while a request or a run changes records, so that a check and the change after it act as one."""
    return _lock_at(database_path().with_name("workspace-actions.lock"))


def run_lock() -> FileLock:
    """Held by the thread that follows a run. If it is free while a run is active, that run's server has died."""
    return _lock_at(database_path().with_name("workspace-run.lock"))


@cache
def _lock_at(path: Path) -> FileLock:
    # A thread may take a lock again that it already holds, but only through the same object.
    return FileLock(path)
