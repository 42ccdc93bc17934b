"""`session_<id>.json`, which holds a session's current context and is rewritten as a whole."""

import re
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import IO, Any, ClassVar

from rapidfuzz.distance import Indel

from sessions_app.agents.base import Log, UnreadableError, json_lines
from sessions_app.agents.hermes.messages import RECOVERED, UNDONE, fingerprint, summary_in, text_in
from sessions_app.lib.json_values import as_object, as_objects, parse_or_none
from sessions_app.lib.limits import read_whole
from sessions_app.transcript import Json

HEADING_FIELD = re.compile(rb'"(session_id|model|session_start|last_updated)"\s*:\s*("(?:[^"\\]|\\.)*")')
SPEAKERS = ("user", "assistant", "tool")


@dataclass(frozen=True)
class SnapshotLog(Log):
    resumable: ClassVar[bool] = False

    def open(self) -> IO[bytes]:
        snapshot = read_snapshot(self.path)
        if not snapshot:
            raise UnreadableError("its JSON is damaged or incomplete")
        header = {
            "role": "session",
            "id": self.key,
            "source": snapshot.get("platform"),
            "model": snapshot.get("model"),
            "started_at": snapshot.get("session_start"),
        }
        prompt = {"role": "system", "content": snapshot.get("system_prompt")}
        return json_lines([header, prompt, *as_objects(snapshot.get("messages"))])


def read_snapshot(path: Path) -> Json:
    return as_object(parse_or_none(read_whole(path)))


def heading_of(start: bytes) -> Json:
    """The short fields that a snapshot begins with, which spares a scan from parsing the rest."""
    return {name.decode(): parse_or_none(value) for name, value in reversed(HEADING_FIELD.findall(start))}


def with_lost_messages(rows: list[Json], snapshot: Json) -> list[Json]:
    """Release 0.13 writes a turn to the database only when it ends, and skips as many messages as `/undo` removed."""
    messages = [message for message in as_objects(snapshot.get("messages")) if message.get("role") in SPEAKERS]
    if not messages:
        return rows
    steps: list[Any] = Indel.opcodes(list(map(fingerprint, rows)), list(map(fingerprint, messages))).as_list()
    merged: list[Json] = []
    for same, run in groupby(steps, key=lambda step: step[0] == "equal"):
        spans = list(run)
        stored, lost = rows[spans[0][1] : spans[-1][2]], messages[spans[0][3] : spans[-1][4]]
        if not same and rows and any(map(summary_in, lost)):
            return rows  # the snapshot is of a later context
        merged += stored if same else _fill_gap(stored, [{**message, RECOVERED: True} for message in lost])
    return merged


def _fill_gap(stored: list[Json], lost: list[Json]) -> list[Json]:
    """Join what only the database has with what only the snapshot has, at one place in the conversation."""
    if not stored or not lost:
        return stored + lost
    if stored[-1].get("role") == lost[0].get("role") == "user":
        # A prompt that follows an unanswered one is appended to it.
        unanswered, joined = text_in(stored[-1]) + "\n\n", text_in(lost[0])
        if joined.startswith(unanswered):
            return [*stored, {**lost[0], "content": joined.removeprefix(unanswered)}, *lost[1:]]
    if stored[0].get("role") == lost[0].get("role") == "user" and len(stored) + len(lost) > 2:
        prompts = (at for at in range(len(lost), len(stored)) if stored[at].get("role") == "user")
        end = next(prompts, len(stored))
        return [*({**row, UNDONE: True} for row in stored[:end]), *lost, *stored[end:]]
    if stored[0].get("role") == lost[0].get("role"):  # one message, spelled differently in the two places
        return [stored[0], *_fill_gap(stored[1:], lost[1:])]
    return stored + lost
