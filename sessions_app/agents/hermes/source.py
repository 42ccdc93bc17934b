"""Find Hermes's sessions, and identify the sessions in a file."""

import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sessions_app.agents.base import LineLabel, Log, Match, Probe, Source, UnreadableError, folder_from_env
from sessions_app.agents.databases import SQLITE_MAGIC, database_stamp
from sessions_app.agents.hermes import database, snapshots
from sessions_app.agents.hermes.messages import cwd_in_system_prompt, parse_time
from sessions_app.agents.hermes.reader import HermesReader
from sessions_app.lib.json_values import as_int, as_text
from sessions_app.transcript import Group, Json

DATABASE = "state.db"
# A transcript has the whole history and a snapshot has only the context. The database is preferred to both.
SNAPSHOT_GENERATION = 0
TRANSCRIPT_GENERATION = 1
SESSION_ID = re.compile(r"\d{8}_\d{6}_[0-9a-f]+")
SNAPSHOT_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"session_id"\s*:')
PROFILE_IN_PATH = re.compile(r"[\\/]profiles[\\/](\w[\w-]*)[\\/](?:state\.db|sessions[\\/][^\\/]+)$")
GROUPS = {"system": Group.TEXT, "user": Group.USER, "assistant": Group.ASSISTANT, "tool": Group.TOOL}


class Hermes(Source):
    name = "hermes"
    title = "Hermes"
    patterns = ("state*.db", "session_*.json", "sessions.json", "*.jsonl")
    reader = HermesReader
    unrecorded = frozenset({"approvals", "retries", "first_token"})

    def folders(self) -> list[Path]:
        """Return each profile's database and sessions folder. The rest of the home is code, skills and caches."""
        usual = [Path.home() / ".hermes"]
        if sys.platform == "win32":
            usual.append(folder_from_env("LOCALAPPDATA", Path.home() / "AppData/Local") / "hermes")
        homes = dict.fromkeys(folder_from_env("HERMES_HOME", home) for home in usual)
        roots = [root for home in homes for root in (home, *sorted(home.glob("profiles/*/")))]
        return [root / name for root in roots for name in (DATABASE, "sessions")]

    def match(self, probe: Probe) -> Match:
        header = probe.records[0] if b'"session_meta"' in probe.start and probe.records else {}
        return Match.HEADER if header.get("role") == "session_meta" else Match.UNCHECKED

    def logs(self, probe: Probe) -> Iterable[Log] | None:
        path = probe.path
        start = probe.start
        if start.startswith(SQLITE_MAGIC):
            return database.sessions_in(path)
        if path.name == DATABASE and (path.with_name("sessions").is_dir() or path in self.folders()):
            raise UnreadableError("it is damaged: it does not begin like a SQLite database")
        if SNAPSHOT_START.match(start):
            header = snapshots.parse_header(start)
            key = as_text(header.get("session_id"))
            if key and "session_start" in header:
                return [snapshots.SnapshotLog(path, key, SNAPSHOT_GENERATION, {"snapshot": header})]
        if path.name == "sessions.json":
            # The gateway's routing table lists session ids and has no messages.
            return [] if b'"session_key"' in start and b'"session_id"' in start else None
        if b'"role"' in start and _is_transcript(probe):
            return [Log(path, path.stem, TRANSCRIPT_GENERATION, _transcript_facts(path))]
        return None

    def stamp(self, path: Path) -> str:
        if path.suffix in (".json", ".jsonl"):
            return ""
        stamp = f"{database.LINES_VERSION}:{database_stamp(path)}"
        # Snapshots are replaced by renaming, which changes the folder's modification time.
        with suppress(OSError):
            stamp += f":{path.with_name('sessions').stat().st_mtime_ns}"
        return stamp

    def resume_arguments(self, key: str, path: str) -> list[str]:
        profile = PROFILE_IN_PATH.search(path)
        return ["hermes", *(["--profile", profile[1]] if profile else []), "--resume", key]

    def label(self, record: Json) -> LineLabel:
        role = as_text(record.get("role"))
        time = parse_time(record.get("timestamp", record.get("started_at")))
        return LineLabel(role, GROUPS.get(role, Group.SESSION), time, as_int(record.get("id")))


def _is_transcript(probe: Probe) -> bool:
    """Whether the file is a gateway transcript. A rewritten one has no header, so its name is checked instead."""
    roles = [record.get("role") for record in probe.records if "type" not in record]
    return "session_meta" in roles or bool(SESSION_ID.fullmatch(probe.path.stem) and "user" in roles)


def _transcript_facts(path: Path) -> Json:
    """Return the working directory and the model from the snapshot beside a transcript."""
    try:
        snapshot = snapshots.read_snapshot(path.with_name(f"session_{path.stem}.json"))
    except OSError:
        return {}
    return {
        "session": {"cwd": cwd_in_system_prompt(snapshot.get("system_prompt"))},
        "snapshot": {"model": as_text(snapshot.get("model"))},
    }
