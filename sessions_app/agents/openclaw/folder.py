"""A folder of transcripts with its sessions.json, as OpenClaw kept them before SQLite."""

import re
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from sessions_app.agents.base import Probe
from sessions_app.agents.lines import read_lines
from sessions_app.agents.openclaw.index import SPAWNED, Entry, read_entry
from sessions_app.agents.pi import files
from sessions_app.lib.json_values import as_object, as_text, dig, parse
from sessions_app.lib.limits import read_whole

TRANSCRIPTS = ("*.jsonl", "*.jsonl.reset.*", "*.jsonl.deleted.*")
# Traces, and copies of a transcript.
NOT_A_SESSION = re.compile(r"\.(?:trajectory|checkpoint\.[^.]+|bak[^.]*)\.jsonl\b")


class Spawner(NamedTuple):
    started_at: int
    id: str
    children: frozenset[bytes]


def read_index(path: Path) -> list[Entry]:
    """Raises OSError or ValueError."""
    stat = path.stat()
    return _read_index(path, stat.st_mtime_ns, stat.st_size)


@lru_cache(maxsize=64)
def _read_index(path: Path, modified: int, size: int) -> list[Entry]:
    """An index can be many megabytes, and every scan needs it. Its mtime and size only key the cache."""
    entries = as_object(parse(read_whole(path))).items()
    return [
        read_entry(key, entry) for key, entry in entries if as_text(dig(entry, "sessionId")) and "updatedAt" in entry
    ]


@lru_cache(maxsize=8192)
def _read_spawner(path: Path, modified: int, size: int) -> Spawner:
    probe = Probe(path)
    with path.open("rb") as file:
        children = frozenset(key for piece in read_lines(file) for key in SPAWNED.findall(piece.text))
    return Spawner(files.start_of(probe) or 0, files.session_id(probe), children)


def file_names(entry: Entry) -> list[str]:
    """The entry's own path is from the machine that wrote it, so only its last part is of use."""
    return [name for name in (files.base_name(entry.file), f"{entry.id}.jsonl") if name]


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.entries: list[Entry] = []
        with suppress(OSError, ValueError):  # transcripts do without, and a broken index is reported in its own turn
            self.entries = read_index(path / files.OPENCLAW_INDEX)

    @cached_property
    def by_id(self) -> dict[str, Entry]:
        return {entry.id: entry for entry in self.entries}

    @cached_property
    def by_key(self) -> dict[str, Entry]:
        return {entry.session_key: entry for entry in self.entries}

    @cached_property
    def by_file(self) -> dict[str, Entry]:
        return {name: entry for entry in self.entries for name in file_names(entry)}

    def parent_of(self, child: Entry) -> str:
        """The index has only a key's latest id. If that began after the child, the transcripts must be searched."""
        latest = self.by_key.get(child.spawned_by)
        if latest and (latest.started_at or 0) <= (child.started_at or 0):
            return latest.id
        named = (spawner.id for spawner in self._spawners if child.session_key.encode() in spawner.children)
        return next(named, latest.id if latest else "")

    @cached_property
    def _spawners(self) -> list[Spawner]:
        """The oldest first, since a fork repeats its parent's spawns."""
        spawners = []
        for path in (path for pattern in TRANSCRIPTS for path in self.path.glob(pattern)):
            if not NOT_A_SESSION.search(path.name):
                with suppress(OSError):
                    stat = path.stat()
                    spawners.append(_read_spawner(path, stat.st_mtime_ns, stat.st_size))
        return sorted(spawners)
