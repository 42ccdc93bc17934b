"""Parse the entries of OpenClaw's session index. An entry has the same form in sessions.json and in SQLite."""

import re
from dataclasses import dataclass
from typing import IO, ClassVar

from sessions_app.agents.base import Log, json_lines, known_facts
from sessions_app.lib.json_values import as_int, as_text, as_time
from sessions_app.transcript import Json, Status

# The highest generation is used, because a session that has moved into SQLite leaves its old file behind.
INDEX_GENERATION, FILE_GENERATION, DATABASE_GENERATION = range(3)
STATUS_BY_NAME = {"done": Status.COMPLETED, "failed": Status.FAILED, "timeout": Status.FAILED, "killed": Status.ABORTED}
# A transcript names each subagent that it started in this field.
CHILD_SESSION_KEY = re.compile(rb'"childSessionKey": ?"([^"]+)"')


@dataclass(frozen=True)
class IndexEntry:
    session_key: str  # such as "agent:main:main"; it gets a new session id at each reset
    id: str
    file: str
    started_at: int | None
    spawned_by: str  # the parent's session key
    facts: Json


@dataclass(frozen=True)
class IndexOnlyLog(Log):
    """A session that is in the index but has no transcript. Its only line is a header."""

    resumable: ClassVar[bool] = False
    started_at: int | None = None

    def open(self) -> IO[bytes]:
        return json_lines([{"type": "session", "id": self.key, "timestamp": self.started_at}])


def parse_index_entry(session_key: str, entry: Json) -> IndexEntry:
    """Convert one entry of the index. Its `facts` hold the title, the model and how the latest run ended."""
    get = entry.get
    aborted = get("abortedLastRun") is True and get("status") in (None, "done")
    status = Status.ABORTED if aborted else STATUS_BY_NAME.get(as_text(get("status")))
    updated_at = as_time(get("updatedAt"))
    facts = {
        "session_key": session_key,
        "title": as_text(get("label")) or as_text(get("displayName")),
        # A rewind copies the transcript to a new id, and a fork made at a message has no parent in its header.
        "copied_from": as_text(get("previousSessionId")),
        "model": as_text(get("model")) if get("contextTokens") else "",
        "context_window": as_int(get("contextTokens")),
    }
    facts = known_facts(facts)
    latest_run = {"status": status.value, "at": as_time(get("endedAt")) or updated_at or 0} if status else {}
    return IndexEntry(
        session_key=session_key,
        id=as_text(get("sessionId")),
        file=as_text(get("sessionFile")),
        started_at=as_time(get("sessionStartedAt")) or updated_at,
        spawned_by=as_text(get("spawnedBy")),
        facts={**facts, "latest": latest_run},
    )
