"""Find OpenClaw's sessions. They are in transcript files beside an index, in SQLite, or for a while in both."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from sessions_app.agents.base import LineLabel, Log, Match, Probe, Source, UnreadableError, folder_from_env
from sessions_app.agents.databases import SQLITE_MAGIC, database_stamp, read_database
from sessions_app.agents.openclaw import database
from sessions_app.agents.openclaw.database import AgentDatabase, DatabaseLog
from sessions_app.agents.openclaw.folder import (
    NOT_A_SESSION,
    TRANSCRIPT_PATTERNS,
    SessionsFolder,
    read_index,
    transcript_names,
)
from sessions_app.agents.openclaw.index import (
    DATABASE_GENERATION,
    FILE_GENERATION,
    INDEX_GENERATION,
    IndexEntry,
    IndexOnlyLog,
)
from sessions_app.agents.openclaw.reader import OpenClawReader
from sessions_app.agents.pi import files
from sessions_app.agents.pi.entries import label_of
from sessions_app.lib.json_values import dump
from sessions_app.transcript import Json

AGENT_OF_KEY = re.compile(r"agent:([\w-]+):")
PROFILE_IN_PATH = re.compile(r"[\\/]\.openclaw-(\w[\w-]*)[\\/]agents[\\/]")


class OpenClaw(Source):
    name = files.OPENCLAW
    title = "OpenClaw"
    patterns = (*TRANSCRIPT_PATTERNS, files.OPENCLAW_INDEX, "*openclaw*.sqlite")
    reader = OpenClawReader
    unrecorded = frozenset({"approvals", "first_token"})
    resume_fact = "session_key"

    def __init__(self) -> None:
        self._load_folder = cache(SessionsFolder)  # all files in a folder share its index during one scan

    def folders(self) -> list[Path]:
        home = folder_from_env("OPENCLAW_HOME", Path.home())
        usual = folder_from_env("OPENCLAW_STATE_DIR", home / ".openclaw")
        others = [path for pattern in (".openclaw-*/agents", ".clawdbot/agents") for path in sorted(home.glob(pattern))]
        return [usual / "agents", *others]

    def match(self, probe: Probe) -> Match:
        # A file that is not a transcript may still be a database or an index.
        return max(files.match_format(probe), Match.UNCHECKED)

    def logs(self, probe: Probe) -> Iterable[Log] | None:
        if probe.start.startswith(SQLITE_MAGIC):
            return self._logs_in_database(probe.path)
        if files.identify_agent(probe) == self.name:
            return None if NOT_A_SESSION.search(probe.path.name) else [self._log_in_file(probe)]
        if probe.path.name == database.FILE_NAME:
            raise UnreadableError("it is not a SQLite database")
        return self._logs_only_in_index(probe.file) if probe.path.suffix == ".json" else None

    def resume_arguments(self, key: str, path: str) -> list[str]:
        profile = PROFILE_IN_PATH.search(path)
        return ["openclaw", *(["--profile", profile[1]] if profile else []), "tui", "--session", key]

    def label(self, record: Json) -> LineLabel:
        return label_of(record)

    def stamp(self, path: Path) -> str:
        if ".json" not in path.name:
            return database_stamp(path)
        folder = self._load_folder(path.parent)
        entry = folder.by_file.get(path.name)
        if not entry:
            return ""
        parent = folder.by_key.get(entry.spawned_by)
        return _hash(entry.facts, entry.spawned_by, parent and parent.id)

    def _log_in_file(self, probe: Probe) -> Log:
        path = probe.path
        key = files.session_id(probe)
        folder = self._load_folder(path.parent)
        facts = self._find_facts(folder.by_id.get(key), folder, path) | files.fork_facts(probe)
        # A rollover writes a new id into the header and continues in the same file, which keeps its old name.
        renamed_start = None if key in path.name else files.start_time(probe)
        return Log(path, key, FILE_GENERATION, facts, renamed_start=renamed_start)

    def _logs_only_in_index(self, path: Path) -> list[Log] | None:
        """Return the sessions of an index that have no transcript file. Return None if the file is not an index."""
        try:
            entries = read_index(path)
        except ValueError as error:
            if path.name == files.OPENCLAW_INDEX and files.in_agent_folder(path):
                raise UnreadableError("it is not valid JSON") from error
            return None
        if not entries:
            return None
        present = {file.name for file in path.parent.iterdir()}
        without_file = {entry.id: entry for entry in entries if present.isdisjoint(transcript_names(entry))}
        return [
            _index_only_log(path, entry, self._find_facts(entry, self._load_folder(path.parent), path))
            for entry in without_file.values()
        ]

    def _logs_in_database(self, path: Path) -> list[Log] | None:
        with read_database(path) as db:
            store = AgentDatabase(path, db)
            # OpenClaw creates the session tables later than the database, so the file's name is also accepted.
            is_openclaw = database.EVENTS in store.tables or path.name == database.FILE_NAME
            return list(self._database_logs(store)) if is_openclaw else None

    def _database_logs(self, store: AgentDatabase) -> Iterator[Log]:
        stamps = store.stamps()
        entries = {entry.id: entry for entry in store.entries()}
        for key in stamps | entries:
            facts = self._find_facts(entries.get(key), store, store.path)
            if key in stamps:
                yield DatabaseLog(store.path, key, DATABASE_GENERATION, facts, _hash(stamps[key], facts))
            else:
                yield _index_only_log(store.path, entries[key], facts)

    def _find_facts(self, entry: IndexEntry | None, store: SessionsFolder | AgentDatabase, path: Path) -> Json:
        """Return the facts of an index entry. For a subagent, add the id of its parent."""
        if not entry:
            return {}
        agent = AGENT_OF_KEY.match(entry.spawned_by)
        if agent and not entry.session_key.startswith(agent[0]):
            agents_folder = path.parent.parent.parent
            parent = self._find_parent_in_agent(agents_folder / agent[1], entry)
        else:
            parent = entry.spawned_by and store.find_parent_id(entry)
        return {**entry.facts, "spawned_by": parent} if parent else entry.facts

    def _find_parent_in_agent(self, agent_folder: Path, child: IndexEntry) -> str:
        """Return the id of a subagent's parent that belongs to another configured agent."""
        file = agent_folder / "agent" / database.FILE_NAME
        if file.is_file():
            with read_database(file) as db:
                if parent := AgentDatabase(file, db).find_parent_id(child):
                    return parent
        return self._load_folder(agent_folder / "sessions").find_parent_id(child)


def _index_only_log(path: Path, entry: IndexEntry, facts: Json) -> Log:
    return IndexOnlyLog(path, entry.id, INDEX_GENERATION, facts, _hash(facts), started_at=entry.started_at)


def _hash(*values: object) -> str:
    return xxh3_64_hexdigest(dump(values).encode())
