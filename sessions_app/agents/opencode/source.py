"""Find OpenCode's sessions, and tell its kinds of file apart."""

import re
from collections.abc import Iterable
from os import environ
from pathlib import Path

from sessions_app.agents.base import LineLabel, Log, Match, Probe, Source, UnreadableError, folder_from_env
from sessions_app.agents.databases import SQLITE_MAGIC, database_stamp
from sessions_app.agents.opencode import database, files
from sessions_app.agents.opencode.lines import HEADER, session_facts
from sessions_app.agents.opencode.reader import OpenCodeReader
from sessions_app.lib.json_values import as_object, as_text, as_time
from sessions_app.transcript import Group, Json

DATABASE = "opencode.db"
EXPORT_START = re.compile(rb'[^{\[]{0,200}\{\s*"info"\s*:\s*\{.*?"id"\s*:\s*"ses_', re.DOTALL)
SESSION_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"id"\s*:\s*"ses_.*"projectID"', re.DOTALL)
GROUPS = {
    "user": Group.USER,
    "assistant": Group.STEP,
    "assistant-end": Group.STEP,
    "text": Group.ASSISTANT,
    "reasoning": Group.REASONING,
    "tool": Group.TOOL,
    "tool-result": Group.TOOL,
    "patch": Group.TOOL,
    "retry": Group.RETRY,
}


class OpenCode(Source):
    name = "opencode"
    title = "OpenCode"
    patterns = ("opencode*.db", "*.json", "*.jsonl")
    reader = OpenCodeReader
    unrecorded = frozenset({"approvals", "retries", "first_token"})
    deletes_undone_turns = True

    def folders(self) -> list[Path]:
        """Return each database and the old folder of sessions. OpenCode uses the same place on every system."""
        root = folder_from_env("XDG_DATA_HOME", Path.home() / ".local" / "share") / "opencode"
        chosen = root / (environ.get("OPENCODE_DB", "").strip() or DATABASE)
        databases = dict.fromkeys([chosen, root / DATABASE, *sorted(root.glob("opencode-*.db"))])
        return [*databases, root / "storage" / "session"]

    def match(self, probe: Probe) -> Match:
        if probe.raw_start.startswith(SQLITE_MAGIC):
            return Match.UNCHECKED
        fits = EXPORT_START.match(probe.start) or SESSION_START.match(probe.start) or _saved_lines_key(probe)
        return Match.HEADER if fits else Match.NONE

    def logs(self, probe: Probe) -> Iterable[Log] | None:
        path = probe.path
        if probe.raw_start.startswith(SQLITE_MAGIC):
            return database.sessions_in(probe.file)
        if key := _saved_lines_key(probe):
            return [Log(path, key, files.EXPORT_GENERATION)]
        document = files.read_object(probe.file)
        session = as_object(document.get("info", document))
        key = as_text(session.get("id"))
        if key and "messages" in document:
            return [files.ExportLog(path, key, files.EXPORT_GENERATION, session_facts(session))]
        if not key or "directory" not in document:
            return None
        if path.parent.parent.name != "session":
            raise UnreadableError("it holds no messages; import the whole `storage` folder, or use `opencode export`")
        return [files.StorageLog(path, key, files.STORAGE_GENERATION, session_facts(session))]

    def stamp(self, path: Path) -> str:
        if path.suffix == ".json":
            return files.storage_stamp(path)
        return "" if path.suffix == ".jsonl" else database_stamp(path)

    def resume_arguments(self, key: str, path: str) -> list[str]:
        return ["opencode", "--session", key]

    def label(self, record: Json) -> LineLabel:
        type = as_text(record.get("type"))
        return LineLabel(type, GROUPS.get(type, Group.SESSION), as_time(record.get("time")))


def _saved_lines_key(probe: Probe) -> str:
    """Return the session's id if the file has the lines that dshviz makes, as they are downloaded from the Raw view."""
    has_header = HEADER.encode() in probe.start and probe.first_record.get("type") == HEADER
    return as_text(probe.first_record.get("id")) if has_header else ""
