"""The base classes of an agent's support: a Source finds its logs, and a Reader understands their lines."""

import io
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from gzip import BadGzipFile
from itertools import islice
from os import environ
from pathlib import Path
from typing import IO, ClassVar, NamedTuple

from sessions_app.agents.databases import SQLITE_MAGIC
from sessions_app.agents.lines import BLANK_BYTES, read_lines
from sessions_app.lib.json_values import as_object, dump, parse_or_none
from sessions_app.lib.limits import MAX_SIDE_FILE, OverLimitError
from sessions_app.lib.saved_files import COMPRESSED_SUFFIXES, as_utf8, open_log, plain_path, read_content, read_start
from sessions_app.lib.zstd_frames import ZSTD_MAGIC
from sessions_app.recorder import Recorder
from sessions_app.transcript import Group, Json

OTHER_ARCHIVE_MAGICS = (b"7z\xbc\xaf", b"Rar!", b"\xfd7zXZ", b"BZh")


class UnreadableError(Exception):
    """A file belongs to this agent but cannot be read. The message gives the cause."""


class Match(IntEnum):
    """How strongly a file looks like one agent's log. The source with the highest match is asked first."""

    NONE = 0
    NAME = 1  # only the file's name fits
    UNCHECKED = 2  # the source cannot tell without reading the sessions
    RECORDS = 3  # some of the first lines fit
    NAME_AND_RECORDS = 4
    HEADER = 5  # the file starts with this agent's own header, or with fields that no other agent writes


@dataclass(frozen=True)
class Log:
    """One copy of one session, as JSON lines. Subclass it if the lines come from a database or an archive."""

    # Whether `open` gives the bytes of a file that grows, so that reading can resume at an offset.
    resumable: ClassVar[bool] = True

    path: Path
    key: str
    generation: int = 0  # among copies of one session, the one with the highest generation is used
    # what is known from outside the lines; it is stored and given to the Reader
    facts: Json = field(default_factory=dict)
    stamp: str = ""  # for a file of many sessions: a value that changes whenever this session changes
    # If a stored session from this file began at this time, it is this session under an earlier key.
    renamed_start: int | None = None

    def open(self) -> IO[bytes]:
        return open_log(self.path)

    def side_file(self, name: str) -> bytes | None:
        """Return the content of an attachment or a large output that the lines refer to, or None."""
        return None


class Probe:
    """A file whose agent is not known yet. Its first lines are read once and shared by all sources."""

    def __init__(self, path: Path, read_as: str = "", expected: str = "") -> None:
        self.file = path
        self.path = plain_path(path)  # agents know a log by this name, even if only the compressed file exists
        # These two help to choose between agents that share a format.
        self.read_as = read_as  # the source that read this file before
        self.expected = expected  # the source whose folder the file is in

    @cached_property
    def raw_start(self) -> bytes:
        """The first bytes of the file, as they are on disk."""
        with self.file.open("rb") as file:
            return file.read(len(SQLITE_MAGIC))

    @cached_property
    def start(self) -> bytes:
        """The first bytes of the content, decompressed and in UTF-8."""
        return as_utf8(self._decompressed_start)

    @cached_property
    def _decompressed_start(self) -> bytes:
        return read_start(self.file)

    def open(self) -> IO[bytes]:
        """Open the file as JSON lines."""
        return open_log(self.file, self._decompressed_start)

    @cached_property
    def records(self) -> list[Json]:
        """The JSON objects among the first lines."""
        with self.open() as file:
            return first_records(file)

    @cached_property
    def first_record(self) -> Json:
        """The first JSON object, or {}. It is faster than `records` if the following lines are long."""
        with self.open() as file:
            records = first_records(file, max_lines=1) or self.records
        return records[0] if records else {}

    @property
    def unfinished(self) -> bool:
        """Whether the file ends before its first complete line."""
        with self.open() as file:
            text = next((piece.text for piece in read_lines(file) if piece.text), b"")
        return not text.strip() or (text.startswith(b"{") and b"\n" not in text and b"}\r{" not in text)

    @property
    def is_unreadable_text(self) -> bool:
        """Whether the file looks like JSON lines that were saved in a way that cannot be read."""
        return self.start.startswith((b'{\0"\0', b'\0{\0"')) or b"}\r{" in self.start

    def why_not_json(self) -> str:
        """Tell the user why the file cannot be read as JSON lines, and what to do about it."""
        if b"}\r{" in self.start:
            return "its lines end in CR alone; save it with LF or CRLF"
        if self.is_unreadable_text:
            return "it is saved as UTF-16 without a BOM; save it as UTF-8"
        if self.unfinished:
            return "it is cut off before its first complete line"
        if self.start.startswith(OTHER_ARCHIVE_MAGICS):
            return "it is packed in another way than ZIP, tar, gzip or zstd; unpack it first"
        if self.start.startswith(SQLITE_MAGIC):
            return "it is no agent's database that dshviz knows"
        if self.raw_start.startswith(ZSTD_MAGIC):
            return "its zstd data is damaged or holds no JSON lines"
        return "it does not hold one JSON object on each line"


class LineLabel(NamedTuple):
    """The heading of one line in the raw view."""

    type: str
    group: Group
    time: int | None = None
    seq: int | None = None
    packed: Sequence[object] = ()  # the pieces of a line that covers several sequence numbers, one for each

    @property
    def seqs(self) -> int:
        """How many sequence numbers the line covers."""
        return len(self.packed) or 1


class Reader(ABC):
    """Turns one log's records into calls on a Recorder, which readers name `out`.

    It is pickled between imports of a growing log, so it holds only a small amount of plain data. If `feed` raises an
    exception, only that line is lost.
    """

    # The facts that only `finish` uses. They may change often, since a change does not make the lines be read again.
    late_facts: ClassVar[tuple[str, ...]] = ()

    def __init__(self, out: Recorder, facts: Json) -> None:
        self.out = out
        self.facts = facts

    @abstractmethod
    def feed(self, record: Json) -> None:
        """Read the next record of the log."""

    def finish(self) -> None:  # noqa: B027
        """Record whatever still waits for later lines, at the current end of the log. It is undone if the log grows."""


class Source(ABC):
    """Finds one agent's logs. A new instance is made for each scan, so it may cache what it looks up."""

    name: ClassVar[str]
    title: ClassVar[str]
    patterns: ClassVar[tuple[str, ...]]  # the file names that are opened when a folder is scanned
    reader: ClassVar[type[Reader]]
    archive_folder: ClassVar[str] = ""  # where the agent moves the logs that its user archives
    # What the agent leaves out of its logs, wholly or in part: "approvals", "todos", "retries", "first_token".
    unrecorded: ClassVar[frozenset[str]] = frozenset()
    # If the agent resumes by a name that passes from a session to its successor: the fact that holds this name.
    resume_fact: ClassVar[str] = ""
    resume_reads_prompt: ClassVar[bool] = False  # the command that resumes waits for a prompt on standard input
    # The agent deletes the turns that its user takes back. The store then keeps them, with the new lines after them,
    # and the reader must mark them as undone when it meets a line that follows an earlier one.
    deletes_undone_turns: ClassVar[bool] = False

    @abstractmethod
    def folders(self) -> list[Path]:
        """Return the folders in which this agent keeps logs on this machine, whether or not they exist."""

    def match(self, probe: Probe) -> Match:
        """Return how well a file fits this agent. It must be cheap, and `logs` may still refuse the file."""
        return Match.UNCHECKED

    @abstractmethod
    def logs(self, probe: Probe) -> Iterable[Log] | None:
        """Return the sessions in a file, or None if the file is not this agent's."""

    @abstractmethod
    def label(self, record: Json) -> LineLabel:
        """Return the type, colour group, time and sequence number of one record."""

    def time_of(self, record: Json) -> int | None:
        """Return the time that `label` gives. An import asks this of every line, so an agent may have a quicker way."""
        return self.label(record).time

    def group_of(self, type: str) -> Group:
        """Return the colour group of all lines of one type."""
        return self.label({"type": type}).group

    def resume_arguments(self, key: str, path: str) -> list[str]:
        """Return the program and the unquoted arguments that resume a session in its folder, or [] if none do.

        `key` is the session's id, or the value of `resume_fact`. `path` is its log's, and may be of another system.
        """
        return []

    def stamp(self, path: Path) -> str:
        """Return a value that changes when the file must be read again although its size and mtime are the same.

        It is called for every known file at every scan.
        """
        return ""


def first_records(file: IO[bytes], max_lines: int = 12) -> list[Json]:
    """Return the JSON objects among the first lines that are not blank."""
    pieces = islice(read_lines(file, chunk=1 << 14), 64)
    lines = (line for piece in pieces for line in io.BytesIO(piece.text) if line.lstrip(BLANK_BYTES))
    values = map(parse_or_none, islice(lines, max_lines))
    return [value for value in values if isinstance(value, dict)]


def records_containing(file: IO[bytes], *marks: bytes) -> Iterator[Json]:
    """Yield the records of the lines that contain one of the marks. Other lines are not parsed."""
    for piece in read_lines(file, chunk=1 << 16):
        if present := [mark for mark in marks if mark in piece.text]:
            lines = (line for line in io.BytesIO(piece.text) if any(mark in line for mark in present))
            yield from (as_object(parse_or_none(line)) for line in lines)


def json_lines(records: Iterable[Json]) -> IO[bytes]:
    """Return records as a file of JSON lines, for `Log.open` of a log that is stored in another form."""
    return io.BytesIO("".join(f"{dump(record)}\n" for record in records).encode())


def folder_from_env(variable: str, default: Path) -> Path:
    """Return the folder that an environment variable names, or the default if it is not set."""
    value = environ.get(variable, "").strip()
    return Path(value).expanduser() if value else default


def known_facts(facts: Json) -> Json:
    """Leave out empty facts, so that they do not replace values from an earlier import."""
    return {name: value for name, value in facts.items() if value}


def read_object_inside(folder: Path, name: str) -> Json:
    """Return the JSON object in a file of the folder, or {} if the file is missing or damaged."""
    return as_object(parse_or_none(read_file_inside(folder, name) or b"{}"))


def read_file_inside(folder: Path, name: str | Path) -> bytes | None:
    """Return the content of a file that a log names, or None if it is missing, too large or outside the folder."""
    try:
        for suffix in ("", *COMPRESSED_SUFFIXES):  # `gzip -r` compresses the files beside a log too
            path = (folder / f"{name}{suffix}").resolve()
            if path.is_relative_to(folder.resolve()) and path.is_file() and path.stat().st_size <= MAX_SIDE_FILE:
                content = read_content(path, MAX_SIDE_FILE + 1) if suffix else path.read_bytes()
                return content if len(content) <= MAX_SIDE_FILE else None
    except (OSError, ValueError, RuntimeError, zlib.error):
        pass
    return None


def is_permanent_error(error: Exception) -> bool:
    """Return whether the file's content caused the error, so that trying again helps only after the file changes."""
    return isinstance(error, UnreadableError | OverLimitError | BadGzipFile | zlib.error)


def explain_error(error: Exception) -> str:
    """Return a message that says why a file could not be read. It leaves out the file's name."""
    if isinstance(error, BadGzipFile | zlib.error):
        return f"its gzip data is damaged: {error}"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error) if is_permanent_error(error) else f"{type(error).__name__}: {error}"
