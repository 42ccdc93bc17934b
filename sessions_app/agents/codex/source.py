"""Find Codex's logs, which it calls rollouts, and the session that each belongs to."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from sessions_app.agents.base import LineLabel, Log, Match, Probe, Source, UnreadableError
from sessions_app.agents.codex.chain import ChainedLog
from sessions_app.agents.codex.reader import CodexReader
from sessions_app.agents.codex.records import group_of, unwrap
from sessions_app.agents.codex.titles import read_titles, usual_home
from sessions_app.lib.json_values import as_int, as_text, as_time, dig
from sessions_app.lib.saved_files import plain_path
from sessions_app.transcript import Json

FOLDERS = ("sessions", "archived_sessions")
# A file that an undo started has a second id. Both ids sort by time, but the local time before them does not.
ROLLOUT_NAME = re.compile(r"rollout-[\dT-]{19}-(?P<key>[^_.]+)(?:_(?P<undo>[^.]+))?\.jsonl(?:\.zstd?|\.gz)?")


class Codex(Source):
    name = "codex"
    title = "Codex"
    patterns = ("*.jsonl",)
    archive_folder = FOLDERS[1]
    reader = CodexReader
    unrecorded = frozenset({"approvals", "retries"})

    def __init__(self) -> None:
        # Every file of a scan needs these, and the last two read a database or walk all folders.
        self.home_of = cache(_home_of)
        self.titles = cache(read_titles)
        self.rollouts = cache(_find_rollouts)

    def folders(self) -> list[Path]:
        return [usual_home() / name for name in FOLDERS]

    def match(self, probe: Probe) -> Match:
        if as_text(_header(probe).get("id")):
            return Match.HEADER
        if not ROLLOUT_NAME.fullmatch(probe.path.name):
            return Match.NONE
        return Match.NAME_AND_RECORDS if _has_codex_records(probe) else Match.NAME

    def logs(self, probe: Probe) -> Iterable[Log] | None:
        path = probe.path
        header = _header(probe)
        key = as_text(header.get("id")) or _key_from_name(probe)
        if not key:
            return None
        title = self.title_of(path, key)
        facts = {} if title is None else {"title": title}
        earlier = self.earlier_files(path, key, follows_undo=dig(header, "history_base", "thread_id") == key)
        # A migrated log is preferred to its original, and a longer chain to one that has lost a file.
        generation = int(header.get("history_mode") == "paginated") + len(earlier)
        if earlier:
            return [ChainedLog(path, key, generation, facts, earlier=earlier)]
        return [Log(path, key, generation, facts)]

    def resume_arguments(self, key: str, path: str) -> list[str]:
        return ["codex", "resume", key]

    def label(self, record: Json) -> LineLabel:
        type, payload = unwrap(record)
        return LineLabel(type, group_of(type, payload), self.time_of(record), as_int(record.get("ordinal")))

    def time_of(self, record: Json) -> int | None:
        return as_time(record.get("timestamp"))

    def stamp(self, path: Path) -> str:
        """Return this session's title and the sizes of its earlier files.

        The title database changes all the time, so its own mtime would make every log look changed.
        """
        name = ROLLOUT_NAME.fullmatch(path.name)
        if not name:
            return ""
        stamp = self.title_of(path, name["key"]) or ""
        if name["undo"]:
            for earlier in self.earlier_files(path, name["key"]):
                with suppress(OSError):
                    stamp += f":{earlier.stat().st_size}"
        return stamp

    def title_of(self, path: Path, key: str) -> str | None:
        """Return the name that Codex keeps for a session outside its log, or None."""
        home = self.home_of(path.parent)
        return self.titles(home).get(key) if home else None

    def earlier_files(self, path: Path, key: str, *, follows_undo: bool = False) -> tuple[Path, ...]:
        """Return the files that this one continues, oldest first.

        `follows_undo` says that its header shows an undo, even if the file was renamed.
        """
        name = ROLLOUT_NAME.fullmatch(path.name)
        undo_id = name["undo"] if name else None
        if not (undo_id or follows_undo):
            return ()
        home = self.home_of(path.parent)
        folders = tuple(home / folder for folder in FOLDERS) if home else (path.parent,)
        path_by_undo_id = self.rollouts(folders).get(key, {})
        own_id = undo_id or "~"  # "~" sorts after every id
        earlier = [other for other_id, other in sorted(path_by_undo_id.items()) if other_id < own_id]
        return tuple(Path(other) for other in earlier if plain_path(Path(other)) != path)


def _home_of(folder: Path) -> Path | None:
    """Return the Codex home that a folder of logs is in, or None."""
    return next((above.parent for above in (folder, *folder.parents[:3]) if above.name in FOLDERS), None)


def _find_rollouts(tops: tuple[Path, ...]) -> dict[str, dict[str, str]]:
    """Return the paths of all logs by session id and then by undo id. A live copy is preferred to an archived one."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for top in tops:
        for folder, _, names in os.walk(top):
            for name in filter(None, map(ROLLOUT_NAME.fullmatch, sorted(names))):
                found[name["key"]].setdefault(name["undo"] or "", f"{folder}{os.sep}{name[0]}")
    return found


def _header(probe: Probe) -> Json:
    """Return the session header in the file's first line, or {} if it is not Codex's."""
    first = probe.first_record
    type, header = unwrap(first)
    if type != "session_meta":
        return {}
    is_bare_header = "timestamp" in first and "instructions" in first
    return header if is_bare_header or "payload" in first else {}


def _key_from_name(probe: Probe) -> str:
    """Return the session id in the file's name, so that a log with a damaged header can still be read."""
    name = ROLLOUT_NAME.fullmatch(probe.path.name)
    if not name:
        return ""
    if not probe.records and not probe.unfinished:
        raise UnreadableError(probe.why_not_json())
    return name["key"] if _has_codex_records(probe) else ""


def _has_codex_records(probe: Probe) -> bool:
    return any("payload" in record or "record_type" in record for record in probe.records)
