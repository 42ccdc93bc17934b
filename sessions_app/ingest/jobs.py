"""The jobs that the import gives to workers, and the messages that come back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from sessions_app.agents.base import Log
from sessions_app.analysis.audit.rules import Rule
from sessions_app.db.batches import BRANCH_MARK, Batch, StoreAddress
from sessions_app.transcript import Json


def agent_key(key: str) -> str:
    """Return the agent's own id for a session or a branch."""
    return key.partition(BRANCH_MARK)[0]


@dataclass
class Job:
    """A request to bring one session up to date. Without a log, the session is derived again from its stored lines."""

    store: StoreAddress
    source: str
    key: str
    log: Log | None = None
    owner: str = ""
    machine: str = ""
    file_size: int = 0
    bytes_to_read: int = 0  # an estimate, which decides whether worker processes are started
    session_id: int | None = None  # None for a session that is not stored yet
    is_same_path: bool = True  # the stored lines came from this path
    rules: Sequence[Rule] = ()
    family: dict[str, int] = field(default_factory=dict)  # the stored session and its branches, as ids by key
    branch: Json | None = None  # the fact for a branch that is not stored yet


class JobResult(StrEnum):
    NEW = "new"
    UPDATED = "updated"
    REWRITTEN = "rewritten"
    UNCHANGED = "unchanged"
    OLDER_FORMAT = "older_format"  # skipped, because the store has this session in a newer format
    SHORTER_COPY = "shorter_copy"  # skipped, because the store has at least as much of this session
    REDIRECTED = "redirected"  # nothing was written, because the log belongs to another branch
    FAILED = "failed"  # the next import tries again
    REFUSED = "refused"  # failed because of the file's content, so it is not tried again until the file changes


class Redirect(NamedTuple):
    """The session or branch that a log belongs to."""

    key: str
    branch: Json | None = None  # the fact for a new branch


class JobDone(NamedTuple):
    """The last message of every job."""

    result: JobResult
    error: str = ""
    redirect: Redirect | None = None


JobMessage = tuple[int, Batch | JobDone]  # the number is the job's index in the list of jobs
