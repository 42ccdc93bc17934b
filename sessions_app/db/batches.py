"""A batch is what the writer stores in one step: raw lines, the rows derived from them, and a checkpoint."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from sessions_app.db.rows import RowValues
from sessions_app.transcript import Json, SessionFacts

# These are the facts that dshviz adds itself.
SHARED_FACT = "shared"  # which messages a fork copied from its parent
BRANCH_FACT = "branch"  # a branch's "parent", and how many first messages are "shared" with it
DROPPED_FACT = "dropped_records"  # how many kept records the log itself no longer has
SECRETS_FACT = "secrets"  # on a hub, the secrets that are masked wherever the session has them
BRANCH_MARK = "~branch-"  # a branch's key is the agent's own id, this mark and a hash


@dataclass(frozen=True)
class StoreAddress:
    """Tells a worker, which has no Django, how to reach the store."""

    folder: Path  # for temporary files
    database: str = field(repr=False)  # a file name, or a connection string that can hold a password
    is_postgres: bool = False
    masks_secrets: bool = False


@dataclass
class Checkpoint:
    """How much of a log is stored, and where reading continues. It is a KeptLog row that works without Django."""

    version: str = ""  # blank until the last batch of the log is written
    generation: int = 0  # the version of the log's format; among copies of a log the highest is used
    stamp: str = ""  # in a file of many sessions, it changes whenever this session does
    facts: Json = field(default_factory=dict)  # what is known about the session from outside its lines
    revision: int = 0  # how often the agent has rewritten the log
    size: int = 0  # bytes of stored text, uncompressed
    lines: int = 0
    torn: bool = False  # the file ends inside a zstd frame
    file_offset: int = 0  # where reading continues in the file
    text_offset: int = 0  # the same position in the uncompressed text
    digest: str = ""  # the hash of the file up to `file_offset`
    state: bytes = b""  # the pickled reader


class RawBlock(NamedTuple):
    """Consecutive lines of a log, compressed together. It is a Block row that works without Django."""

    first_line: int
    lines: int
    start: int  # the offset of its first byte in the uncompressed log
    first_seq: int | None  # the agent's own sequence number for its first record
    data: bytes


@dataclass
class Batch:
    """One part of a session. Its rows and its checkpoint are always written in the same transaction."""

    first_event: int  # stored rows from this event number on are replaced
    blocks: list[RawBlock]
    rows: dict[str, list[RowValues]]  # by the name of their model
    index_entries: list[tuple[int, bytes]]  # an event's number, and its words
    new_words: list[bytes]  # words that the search index may not have yet
    side_files: dict[str, bytes]  # compressed, by name
    head: SessionFacts
    checkpoint: Checkpoint
