"""Where Codex keeps rollouts, and which session a file belongs to."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from sessions_app.agents.base import Label, Log, Probe, Source, UnreadableError, first_records
from sessions_app.agents.codex.chain import ChainedLog
from sessions_app.agents.codex.reader import CodexReader
from sessions_app.agents.codex.records import group_of, unwrap
from sessions_app.agents.codex.titles import read_titles, usual_home
from sessions_app.lib.json_values import as_int, as_text, as_time, dig
from sessions_app.transcript import Json

FOLDERS = ("sessions", "archived_sessions")
# The file that an undo begins has a second id. Both are time-ordered, unlike the local time before them.
ROLLOUT = re.compile(r"rollout-[\dT-]{19}-(?P<key>[^_.]+)(?:_(?P<undo>[^.]+))?\.jsonl(?:\.zst)?")


class Codex(Source):
    name = "codex"
    title = "Codex"
    version = 2
    patterns = ("*.jsonl", "*.jsonl.zst")
    archive_folder = FOLDERS[1]
    reader = CodexReader
    unrecorded = frozenset({"approvals", "retries"})

    def __init__(self) -> None:
        self.home_of = cache(_home_of)
        self.titles = cache(read_titles)
        self.rollouts = cache(_rollouts)

    def folders(self) -> list[Path]:
        return [usual_home() / name for name in FOLDERS]

    def logs(self, probe: Probe) -> Iterable[Log] | None:
        path, header = probe.path, _header(probe)
        if not (key := as_text(header.get("id")) or _key_without_header(probe)):
            return None
        title = self.title_of(path, key)
        earlier = self.earlier_files(path, key, undone=dig(header, "history_base", "thread_id") == key)
        # A migrated log outranks its original, and a chain whatever is left of it once a file is deleted.
        generation = (header.get("history_mode") == "paginated") + len(earlier)
        facts = {} if title is None else {"title": title}
        return [
            ChainedLog(path, key, generation, facts, earlier=earlier) if earlier else Log(path, key, generation, facts)
        ]

    def label(self, record: Json) -> Label:
        type, payload = unwrap(record)
        return Label(type, group_of(type, payload), as_time(record.get("timestamp")), as_int(record.get("ordinal")))

    def stamp(self, path: Path) -> str:
        """Only this session's title, so that the busy database makes no other file look changed."""
        if not (named := ROLLOUT.fullmatch(path.name)):
            return ""
        stamp = self.title_of(path, named["key"]) or ""
        for earlier in self.earlier_files(path, named["key"]) if named["undo"] else ():
            with suppress(OSError):
                stamp += f":{earlier.stat().st_size}"
        return stamp

    def title_of(self, path: Path, key: str) -> str | None:
        home = self.home_of(path.parent)
        return self.titles(home).get(key) if home else None

    def earlier_files(self, path: Path, key: str, *, undone: bool = False) -> tuple[Path, ...]:
        """The files that this one continues, oldest first. `undone` says that it does, whatever its name."""
        named = ROLLOUT.fullmatch(path.name)
        undo = named["undo"] if named else None
        if not (undo or undone):
            return ()
        home = self.home_of(path.parent)
        files = self.rollouts(tuple(home / name for name in FOLDERS) if home else (path.parent,)).get(key, {})
        return tuple(
            Path(files[other]) for other in sorted(files) if other < (undo or "~") and files[other] != str(path)
        )


def _home_of(folder: Path) -> Path | None:
    return next((above.parent for above in (folder, *folder.parents[:3]) if above.name in FOLDERS), None)


def _rollouts(tops: tuple[Path, ...]) -> dict[str, dict[str, str]]:
    """Paths by session id, then by the id of the undo. Of two copies the live one is taken."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for top in tops:
        for folder, _, names in os.walk(top):
            for named in filter(None, map(ROLLOUT.fullmatch, sorted(names))):
                found[named["key"]].setdefault(named["undo"] or "", f"{folder}{os.sep}{named[0]}")
    return found


def _header(probe: Probe) -> Json:
    # The lines after the header are long, so it is read alone.
    with probe.path.open("rb") as file:
        first = next(iter(first_records(file, most=1) or probe.records), {})
    type, header = unwrap(first)
    if type != "session_meta":
        return {}
    bare = "timestamp" in first and "instructions" in first
    return header if bare or "payload" in first else {}


def _key_without_header(probe: Probe) -> str:
    """A damaged header costs only itself, since the file is named after the session."""
    if not (named := ROLLOUT.fullmatch(probe.path.name)):
        return ""
    if not probe.records and not probe.unfinished:
        raise UnreadableError(probe.why_not_json())
    return named["key"] if any("payload" in record or "record_type" in record for record in probe.records) else ""
