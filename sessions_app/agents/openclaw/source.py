"""Where OpenClaw keeps sessions: in transcripts beside an index, in SQLite, or for a while in both."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from sessions_app.agents.base import Label, Log, Probe, Source, UnreadableError, folder_from
from sessions_app.agents.databases import SQLITE_MAGIC, database_stamp, read_database
from sessions_app.agents.openclaw import database
from sessions_app.agents.openclaw.database import Database, DatabaseLog
from sessions_app.agents.openclaw.folder import NOT_A_SESSION, TRANSCRIPTS, Folder, file_names, read_index
from sessions_app.agents.openclaw.index import IN_DATABASE, IN_FILE, LISTED, Entry, ListedLog
from sessions_app.agents.openclaw.reader import OpenClawReader
from sessions_app.agents.pi import files
from sessions_app.agents.pi.entries import label_of
from sessions_app.lib.json_values import dump
from sessions_app.transcript import Json

AGENT_OF_KEY = re.compile(r"agent:([\w-]+):")


class OpenClaw(Source):
    name = files.OPENCLAW
    title = "OpenClaw"
    version = 3
    patterns = (*TRANSCRIPTS, files.OPENCLAW_INDEX, "*openclaw*.sqlite")
    reader = OpenClawReader
    unrecorded = frozenset({"approvals", "first_token"})

    def __init__(self) -> None:
        self._folder = cache(Folder)

    def folders(self) -> list[Path]:
        home = folder_from("OPENCLAW_HOME", Path.home())
        usual = folder_from("OPENCLAW_STATE_DIR", home / ".openclaw")
        others = [path for pattern in (".openclaw-*/agents", ".clawdbot/agents") for path in sorted(home.glob(pattern))]
        return [usual / "agents", *others]

    def logs(self, probe: Probe) -> Iterable[Log] | None:
        if probe.start.startswith(SQLITE_MAGIC):
            return self._in_database(probe.path)
        if files.writer_of(probe) == self.name:
            return None if NOT_A_SESSION.search(probe.path.name) else [self._in_file(probe)]
        if probe.path.name == database.NAME:
            raise UnreadableError("it is not a SQLite database")
        return self._only_listed(probe.path) if probe.path.suffix == ".json" else None

    def label(self, record: Json) -> Label:
        return label_of(record)

    def stamp(self, path: Path) -> str:
        if ".json" not in path.name:
            return database_stamp(path)
        folder = self._folder(path.parent)
        if not (entry := folder.by_file.get(path.name)):
            return ""
        parent = folder.by_key.get(entry.spawned_by)
        return _digest(entry.facts, entry.spawned_by, parent and parent.id)

    def _in_file(self, probe: Probe) -> Log:
        path, key = probe.path, files.session_id(probe)
        folder = self._folder(path.parent)
        facts = self._facts(folder.by_id.get(key), folder, path) | files.fork_facts(probe)
        # A rollover writes a new id into the header, and goes on with the same conversation in the same file.
        began = None if key in path.name else files.start_of(probe)
        return Log(path, key, IN_FILE, facts, renamed_start=began)

    def _only_listed(self, path: Path) -> list[Log] | None:
        try:
            entries = read_index(path)
        except ValueError as error:
            if path.name == files.OPENCLAW_INDEX and files.in_agent_folder(path):
                raise UnreadableError("it is not valid JSON") from error
            return None
        if not entries:
            return None
        present = {file.name for file in path.parent.iterdir()}
        absent = {entry.id: entry for entry in entries if present.isdisjoint(file_names(entry))}
        return [_listed(path, entry, self._facts(entry, self._folder(path.parent), path)) for entry in absent.values()]

    def _in_database(self, path: Path) -> list[Log] | None:
        with read_database(path) as db:
            store = Database(path, db)
            # The database is older than its session tables, which may arrive in the WAL alone.
            ours = database.EVENTS in store.tables or path.name == database.NAME
            return list(self._sessions(store)) if ours else None

    def _sessions(self, store: Database) -> Iterator[Log]:
        stamps, entries = store.stamps(), {entry.id: entry for entry in store.entries()}
        for key in stamps | entries:
            facts = self._facts(entries.get(key), store, store.path)
            if key in stamps:
                yield DatabaseLog(store.path, key, IN_DATABASE, facts, _digest(stamps[key], facts))
            else:
                yield _listed(store.path, entries[key], facts)

    def _facts(self, entry: Entry | None, store: Folder | Database, path: Path) -> Json:
        if not entry:
            return {}
        agent = AGENT_OF_KEY.match(entry.spawned_by)
        if agent and not entry.session_key.startswith(agent[0]):
            parent = self._parent_in(path.parent.parent.parent / agent[1], entry)
        else:
            parent = entry.spawned_by and store.parent_of(entry)
        return {**entry.facts, "spawned_by": parent} if parent else entry.facts

    def _parent_in(self, home: Path, child: Entry) -> str:
        """In the folder of another agent."""
        if (file := home / "agent" / database.NAME).is_file():
            with read_database(file) as db:
                if parent := Database(file, db).parent_of(child):
                    return parent
        return self._folder(home / "sessions").parent_of(child)


def _listed(path: Path, entry: Entry, facts: Json) -> Log:
    return ListedLog(path, entry.id, LISTED, facts, _digest(facts), started_at=entry.started_at)


def _digest(*values: object) -> str:
    return xxh3_64_hexdigest(dump(values).encode())
