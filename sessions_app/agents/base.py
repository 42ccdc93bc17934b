"""What an agent's support consists of: a Source that finds logs, and a Reader that understands their lines."""

import io
import zlib
from abc import ABC, abstractmethod
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from os import environ
from pathlib import Path
from typing import IO, ClassVar, NamedTuple
from zipfile import BadZipFile

from sessions_app.agents.databases import SQLITE_MAGIC
from sessions_app.agents.lines import BLANK, read_lines
from sessions_app.lib.json_values import dump, parse_or_none
from sessions_app.lib.limits import MAX_SIDE_FILE, OverLimitError
from sessions_app.lib.zstd_frames import MAGIC
from sessions_app.recorder import Recorder
from sessions_app.transcript import Group, Json

ZIP_MAGIC, GZIP_MAGIC = b"PK", b"\x1f\x8b"


class UnreadableError(Exception):
    """A file is one of this agent's but cannot be read. The message gives the cause."""


@dataclass(frozen=True)
class Log:
    """One copy of one session, as JSON lines. Subclass it where the lines come out of something else."""

    # Whether `open` gives the bytes of a file that grows, so that reading can resume at an offset.
    resumable: ClassVar[bool] = True

    path: Path
    key: str
    generation: int = 0  # among copies the highest wins
    facts: Json = field(default_factory=dict)  # known from outside the lines; kept, and handed to the Reader
    stamp: str = ""  # in a file of many sessions: changes whenever this one does
    renamed_start: int | None = None  # a session from this file that began then is this one, under an earlier key

    def open(self) -> IO[bytes]:
        return self.path.open("rb")

    def side_file(self, name: str) -> bytes | None:
        """An attachment or spilled output that the lines name."""
        return None


class Probe:
    """A file being identified. Its first lines are read once, for all sources."""

    def __init__(self, path: Path, read_as: str = "", expected: str = "") -> None:
        self.path = path
        # For agents that share a format: the one that claimed the file before, and the one whose folder it is in.
        self.read_as, self.expected = read_as, expected

    @cached_property
    def start(self) -> bytes:
        with self.path.open("rb") as file:
            return file.read(4096)

    @cached_property
    def records(self) -> list[Json]:
        with self.path.open("rb") as file:
            return first_records(file)

    @property
    def unfinished(self) -> bool:
        """Whether the agent has yet to write a whole line."""
        with self.path.open("rb") as file:
            text = next((piece.text for piece in read_lines(file) if piece.text), b"")
        return not text.strip() or (text.startswith(b"{") and b"\n" not in text)

    @property
    def is_utf16(self) -> bool:
        return self.start.startswith((BOM_UTF16_LE, BOM_UTF16_BE, b'{\0"\0', b'\0{\0"'))

    def why_not_json(self) -> str:
        if self.is_utf16:
            return "it is saved as UTF-16; save it as UTF-8"
        if self.start.startswith(GZIP_MAGIC):
            return "it is compressed with gzip; unpack it first"
        if self.start.startswith(ZIP_MAGIC):
            return "it is a ZIP that is damaged or is no DSH export; unpack it first"
        if self.start.startswith(SQLITE_MAGIC):
            return "it is no agent's database that dshviz knows"
        if self.start.startswith(MAGIC):
            return "its zstd data is damaged or holds no JSON lines"
        if b"}\r{" in self.start:
            return "its lines end in CR alone; save it with LF or CRLF"
        return "it does not hold one JSON object on each line"


class Label(NamedTuple):
    """How the raw view heads one line."""

    type: str
    group: Group
    time: int | None = None
    seq: int | None = None
    seqs: int = 1  # how many sequence numbers the line stands for


class Reader(ABC):
    """Turns one log's records into calls on a Recorder.

    It is pickled between imports of a growing log, so it holds only plain data, and little of it.
    An exception from `feed` costs that one line.
    """

    # Facts that only `finish` uses. They may change often, since no line then has to be derived again.
    late_facts: ClassVar[tuple[str, ...]] = ()

    def __init__(self, out: Recorder, facts: Json) -> None:
        self.out = out
        self.facts = facts

    @abstractmethod
    def feed(self, record: Json) -> None: ...

    def finish(self) -> None:  # noqa: B027
        """Record what is still held back where the log ends for now. All of it is undone if the log grows."""


class Source(ABC):
    """Made anew for each scan, so it may cache what it looks up."""

    name: ClassVar[str]
    title: ClassVar[str]
    version: ClassVar[int]  # raise it when what the Reader derives or holds changes, to derive all anew
    patterns: ClassVar[tuple[str, ...]]  # names of the files in a folder that are worth opening
    reader: ClassVar[type[Reader]]
    archive_folder: ClassVar[str] = ""  # where the agent moves the logs that its user archives
    # What the agent leaves out of its logs, wholly or in part: "approvals", "todos", "retries", "first_token".
    unrecorded: ClassVar[frozenset[str]] = frozenset()

    @abstractmethod
    def folders(self) -> list[Path]:
        """Where this agent keeps logs on this machine, whether or not the folders exist."""

    @abstractmethod
    def logs(self, probe: Probe) -> Iterable[Log] | None:
        """The sessions in a file, or None if it is not this agent's."""

    @abstractmethod
    def label(self, record: Json) -> Label: ...

    def group_of(self, type: str) -> Group:
        """The colour of all lines of one type."""
        return self.label({"type": type}).group

    def stamp(self, path: Path) -> str:
        """Whatever, besides its own size and mtime, shows that a file needs another look. Asked at every scan."""
        return ""


def first_records(file: IO[bytes], most: int = 12) -> list[Json]:
    """The objects among the first lines."""
    pieces = islice(read_lines(file, chunk=1 << 14), 64)
    lines = (line for piece in pieces for line in io.BytesIO(piece.text) if line.strip(BLANK))
    values = map(parse_or_none, islice(lines, most))
    return [value for value in values if isinstance(value, dict)]


def json_lines(records: Iterable[Json]) -> IO[bytes]:
    """For `Log.open` of a source that is not JSON lines."""
    return io.BytesIO("".join(f"{dump(record)}\n" for record in records).encode())


def folder_from(variable: str, default: Path) -> Path:
    value = environ.get(variable, "").strip()
    return Path(value).expanduser() if value else default


def read_inside(folder: Path, name: str | Path) -> bytes | None:
    """A file that a log names, provided that it lies in the agent's own folder."""
    try:
        path = (folder / name).resolve()
        if path.is_relative_to(folder.resolve()) and path.is_file() and path.stat().st_size <= MAX_SIDE_FILE:
            return path.read_bytes()
    except (OSError, ValueError, RuntimeError):
        pass
    return None


def is_lasting(error: Exception) -> bool:
    """Whether the fault lies in the file's content, so that only a change to the file is worth another try."""
    return isinstance(error, UnreadableError | OverLimitError | BadZipFile | zlib.error)


def explain(error: Exception) -> str:
    """Why a file could not be read, for someone who is told its name separately."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error) if is_lasting(error) else f"{type(error).__name__}: {error}"
