"""What OpenClaw's index says of a session. An entry has the same form in sessions.json and in SQLite."""

import re
from dataclasses import dataclass
from typing import IO, ClassVar

from sessions_app.agents.base import Log, json_lines
from sessions_app.lib.json_values import as_int, as_text, as_time
from sessions_app.transcript import Json, Status

# Generations: a session that has moved into SQLite leaves its file behind.
LISTED, IN_FILE, IN_DATABASE = range(3)
ENDINGS = {"done": Status.COMPLETED, "failed": Status.FAILED, "timeout": Status.FAILED, "killed": Status.ABORTED}
# How a transcript names the subagents that it started.
SPAWNED = re.compile(rb'"childSessionKey": ?"([^"]+)"')


@dataclass(frozen=True)
class Entry:
    session_key: str  # names a conversation slot, which has many ids over time
    id: str
    file: str
    started_at: int | None
    spawned_by: str  # the parent's session key
    facts: Json


@dataclass(frozen=True)
class ListedLog(Log):
    """A session that has no transcript, as a header alone."""

    resumable: ClassVar[bool] = False
    started_at: int | None = None

    def open(self) -> IO[bytes]:
        return json_lines([{"type": "session", "id": self.key, "timestamp": self.started_at}])


def read_entry(session_key: str, entry: Json) -> Entry:
    get = entry.get
    aborted = get("abortedLastRun") is True and get("status") in (None, "done")
    status = Status.ABORTED if aborted else ENDINGS.get(as_text(get("status")))
    updated_at = as_time(get("updatedAt"))
    facts = {
        "session_key": session_key,
        "title": as_text(get("label")) or as_text(get("displayName")),
        # A rewind copies the transcript to a new id, and a fork made at a message has no parent in its header.
        "copied_from": as_text(get("previousSessionId")),
        "model": as_text(get("model")) if get("contextTokens") else "",
        "context_window": as_int(get("contextTokens")),
    }
    # What an entry lacks is left out, so that it stays as it was known before.
    facts = {name: value for name, value in facts.items() if value}
    latest = {"status": status.value, "at": as_time(get("endedAt")) or updated_at or 0} if status else {}
    started_at = as_time(get("sessionStartedAt")) or updated_at
    return Entry(
        session_key, as_text(get("sessionId")), as_text(get("sessionFile")), started_at, as_text(get("spawnedBy")),
        {**facts, "latest": latest},
    )  # fmt: skip
