"""What passes between the writer and the workers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from sessions_app.agents import SOURCES
from sessions_app.agents.base import Log
from sessions_app.analysis.audit.rules import Rule
from sessions_app.transcript import Head, Json

# Raise it when the recorder, the analysis or the index changes what it derives.
DERIVATION = 3
SHARED = "shared"  # the one fact that the store adds itself: what a session has in common with its parent


def current_version(source: str) -> str:
    return f"{DERIVATION}.{SOURCES[source].version}"


@dataclass
class Checkpoint:
    """A KeptLog row, without Django."""

    version: str = ""
    generation: int = 0
    stamp: str = ""
    facts: Json = field(default_factory=dict)
    revision: int = 0
    size: int = 0
    lines: int = 0
    torn: bool = False
    file_offset: int = 0
    text_offset: int = 0
    digest: str = ""
    state: bytes = b""


@dataclass
class Job:
    """Bring one session up to date: from a copy of its log, or without one from the archive."""

    store: Path
    source: str
    key: str
    log: Log | None = None
    machine: str = ""
    size: int = 0
    unread: int = 0  # about how many bytes on disk there are to read
    session_id: int | None = None
    at_home: bool = True  # the log is where the kept lines came from, so it may rewrite them
    rules: Sequence[Rule] = ()


class RawBlock(NamedTuple):
    first_line: int
    lines: int
    start: int
    first_seq: int | None
    data: bytes


@dataclass
class Batch:
    """Written in one transaction, rows and checkpoint together."""

    first_event: int  # derived rows from this number on are replaced
    blocks: list[RawBlock]
    rows: dict[str, list[tuple[Any, ...]]]
    index: list[tuple[int, bytes]]  # an event's number, and its words
    new_words: list[bytes]
    files: dict[str, bytes]
    head: Head
    checkpoint: Checkpoint


class Result(StrEnum):
    NEW = "new"
    UPDATED = "updated"
    REWRITTEN = "rewritten"
    UNCHANGED = "unchanged"
    OLDER_FORMAT = "older_format"
    SHORTER_COPY = "shorter_copy"
    FAILED = "failed"
    REFUSED = "refused"  # failed, and would again until the file changes


class Done(NamedTuple):
    result: Result
    error: str = ""
