"""The jobs that the import gives to workers, and the messages that come back."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from sessions_app.agents.base import Log
from sessions_app.analysis.audit.rules import Rule
from sessions_app.db.batches import Batch


@dataclass
class Job:
    """A request to bring one session up to date. Without a log, the session is derived again from its stored lines."""

    store: Path
    source: str
    key: str
    log: Log | None = None
    machine: str = ""
    file_size: int = 0
    bytes_to_read: int = 0  # an estimate, which decides whether worker processes are started
    session_id: int | None = None  # None for a session that is not stored yet
    is_same_path: bool = True  # the stored lines came from this path, so even a shorter rewrite replaces them
    rules: Sequence[Rule] = ()


class JobResult(StrEnum):
    NEW = "new"
    UPDATED = "updated"
    REWRITTEN = "rewritten"
    UNCHANGED = "unchanged"
    OLDER_FORMAT = "older_format"  # skipped, because the store has this session in a newer format
    SHORTER_COPY = "shorter_copy"  # skipped, because the store has at least as much of this session
    FAILED = "failed"  # the next import tries again
    REFUSED = "refused"  # failed because of the file's content, so it is not tried again until the file changes


class JobDone(NamedTuple):
    """The last message of every job."""

    result: JobResult
    error: str = ""


JobMessage = tuple[int, Batch | JobDone]  # the number is the job's index in the list of jobs
