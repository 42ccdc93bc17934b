"""A folder of transcripts with its sessions.json, as OpenClaw kept them before SQLite."""

import re
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from sessions_app.agents.base import Probe
from sessions_app.agents.lines import read_lines
from sessions_app.agents.openclaw.index import CHILD_SESSION_KEY, IndexEntry, parse_index_entry
from sessions_app.agents.pi import files
from sessions_app.lib.json_values import as_object, as_text, dig, parse
from sessions_app.lib.saved_files import read_document

TRANSCRIPT_PATTERNS = ("*.jsonl", "*.jsonl.reset.*", "*.jsonl.deleted.*")
# These files are traces and backup copies of a transcript.
NOT_A_SESSION = re.compile(r"\.(?:trajectory|checkpoint\.[^.]+|bak[^.]*)\.jsonl\b")


class TranscriptSummary(NamedTuple):
    started_at: int
    id: str
    child_keys: frozenset[bytes]


def read_index(path: Path) -> list[IndexEntry]:
    """Return the entries of a sessions.json. Raises OSError or ValueError."""
    stat = path.stat()
    return _read_index_cached(path, stat.st_mtime_ns, stat.st_size)


@lru_cache(maxsize=64)
def _read_index_cached(path: Path, modified: int, size: int) -> list[IndexEntry]:
    """Return the index's entries, cached because every scan needs them. `modified` and `size` only key the cache."""
    entries = as_object(parse(read_document(path))).items()
    return [
        parse_index_entry(key, entry)
        for key, entry in entries
        if as_text(dig(entry, "sessionId")) and "updatedAt" in entry
    ]


@lru_cache(maxsize=8192)
def _summarize_transcript(path: Path, modified: int, size: int) -> TranscriptSummary:
    """Return a transcript's start time, id and subagent keys. `modified` and `size` only key the cache."""
    probe = Probe(path)
    with probe.open() as file:
        child_keys = frozenset(key for piece in read_lines(file) for key in CHILD_SESSION_KEY.findall(piece.text))
    return TranscriptSummary(files.start_time(probe) or 0, files.session_id(probe), child_keys)


def transcript_names(entry: IndexEntry) -> list[str]:
    """Return the names that the entry's transcript may have. The recorded folder may be from another machine."""
    return [name for name in (files.base_name(entry.file), f"{entry.id}.jsonl") if name]


class SessionsFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.entries: list[IndexEntry] = []
        # Transcripts can be read without the index. A broken index is reported when the scan reaches that file.
        with suppress(OSError, ValueError):
            self.entries = read_index(path / files.OPENCLAW_INDEX)

    @cached_property
    def by_id(self) -> dict[str, IndexEntry]:
        return {entry.id: entry for entry in self.entries}

    @cached_property
    def by_key(self) -> dict[str, IndexEntry]:
        return {entry.session_key: entry for entry in self.entries}

    @cached_property
    def by_file(self) -> dict[str, IndexEntry]:
        return {name: entry for entry in self.entries for name in transcript_names(entry)}

    def find_parent_id(self, child: IndexEntry) -> str:
        """Return the id of the session that started a subagent, or an empty string."""
        latest = self.by_key.get(child.spawned_by)
        if latest and (latest.started_at or 0) <= (child.started_at or 0):
            return latest.id
        # The index has only the latest id of each key. That session began too late, so search the transcripts.
        parent_ids = (summary.id for summary in self._transcripts if child.session_key.encode() in summary.child_keys)
        return next(parent_ids, latest.id if latest else "")

    @cached_property
    def _transcripts(self) -> list[TranscriptSummary]:
        """A summary of each transcript. The oldest comes first, because a fork also names its parent's subagents."""
        summaries = []
        for path in (path for pattern in TRANSCRIPT_PATTERNS for path in self.path.glob(pattern)):
            if not NOT_A_SESSION.search(path.name):
                with suppress(OSError):
                    stat = path.stat()
                    summaries.append(_summarize_transcript(path, stat.st_mtime_ns, stat.st_size))
        return sorted(summaries)
