"""Where Hermes keeps sessions, and which of them a file holds."""

import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sessions_app.agents.base import Label, Log, Probe, Source, UnreadableError, folder_from
from sessions_app.agents.databases import SQLITE_MAGIC, database_stamp
from sessions_app.agents.hermes import database, snapshots
from sessions_app.agents.hermes.messages import directory_in, time_of
from sessions_app.agents.hermes.reader import HermesReader
from sessions_app.lib.json_values import as_int, as_text
from sessions_app.transcript import Group, Json

DATABASE = "state.db"
# A transcript has the whole history where a snapshot has only the context, and the database outranks both.
SNAPSHOT_GENERATION, TRANSCRIPT_GENERATION = 0, 1
SESSION_ID = re.compile(r"\d{8}_\d{6}_[0-9a-f]+")
SNAPSHOT_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"session_id"\s*:')
GROUPS = {"system": Group.TEXT, "user": Group.USER, "assistant": Group.ASSISTANT, "tool": Group.TOOL}


class Hermes(Source):
    name = "hermes"
    title = "Hermes"
    version = 2
    patterns = ("state*.db", "session_*.json", "sessions.json", "*.jsonl")
    reader = HermesReader
    unrecorded = frozenset({"approvals", "retries", "first_token"})

    def folders(self) -> list[Path]:
        """Not the whole home: it also holds Hermes's own code, skills and caches."""
        usual = [Path.home() / ".hermes"]
        if sys.platform == "win32":
            usual.append(folder_from("LOCALAPPDATA", Path.home() / "AppData/Local") / "hermes")
        homes = dict.fromkeys(folder_from("HERMES_HOME", home) for home in usual)
        roots = [root for home in homes for root in (home, *sorted(home.glob("profiles/*/")))]
        return [root / name for root in roots for name in (DATABASE, "sessions")]

    def logs(self, probe: Probe) -> Iterable[Log] | None:
        path, start = probe.path, probe.start
        if start.startswith(SQLITE_MAGIC):
            return database.sessions_in(path)
        if path.name == DATABASE and (path.with_name("sessions").is_dir() or path in self.folders()):
            raise UnreadableError("it is damaged: it does not begin like a SQLite database")
        if SNAPSHOT_START.match(start):
            heading = snapshots.heading_of(start)
            if "session_start" in heading and (key := as_text(heading.get("session_id"))):
                return [snapshots.SnapshotLog(path, key, SNAPSHOT_GENERATION, {"snapshot": heading})]
        if path.name == "sessions.json":
            # The gateway's routing table names sessions, and holds none.
            return [] if b'"session_key"' in start and b'"session_id"' in start else None
        if b'"role"' in start and _is_transcript(probe):
            return [Log(path, path.stem, TRANSCRIPT_GENERATION, _transcript_facts(path))]
        return None

    def stamp(self, path: Path) -> str:
        if path.suffix in (".json", ".jsonl"):
            return ""
        stamp = f"{database.LINES_VERSION}:{database_stamp(path)}"
        # Snapshots are replaced by renaming, which shows in their folder.
        with suppress(OSError):
            stamp += f":{path.with_name('sessions').stat().st_mtime_ns}"
        return stamp

    def label(self, record: Json) -> Label:
        role = as_text(record.get("role"))
        time = time_of(record.get("timestamp", record.get("started_at")))
        return Label(role, GROUPS.get(role, Group.SESSION), time, as_int(record.get("id")))


def _is_transcript(probe: Probe) -> bool:
    """One that the gateway has rewritten lacks its first line, and is known by its name."""
    roles = [record.get("role") for record in probe.records if "type" not in record]
    return "session_meta" in roles or bool(SESSION_ID.fullmatch(probe.path.stem) and "user" in roles)


def _transcript_facts(path: Path) -> Json:
    try:
        snapshot = snapshots.read_snapshot(path.with_name(f"session_{path.stem}.json"))
    except OSError:
        return {}
    return {
        "session": {"cwd": directory_in(snapshot.get("system_prompt"))},
        "snapshot": {"model": as_text(snapshot.get("model"))},
    }
