"""Read a snapshot, `session_<id>.json`. It holds a session's current context and is rewritten each time."""

import re
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import IO, ClassVar

from rapidfuzz.distance import Indel

from sessions_app.agents.base import Log, UnreadableError, json_lines
from sessions_app.agents.hermes.messages import RECOVERED, UNDONE, fingerprint, summary_in, text_in
from sessions_app.lib.json_values import as_object, as_objects, parse_or_none
from sessions_app.lib.saved_files import read_document
from sessions_app.transcript import Json

HEADER_FIELD = re.compile(rb'"(session_id|model|session_start|last_updated)"\s*:\s*("(?:[^"\\]|\\.)*")')
MESSAGE_ROLES = ("user", "assistant", "tool")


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
    return as_object(parse_or_none(read_document(path)))


def parse_header(start: bytes) -> Json:
    """Return the short fields at the start of a snapshot, so that a scan need not parse the whole file."""
    return {name.decode(): parse_or_none(value) for name, value in reversed(HEADER_FIELD.findall(start))}


def restore_lost_messages(rows: list[Json], snapshot: Json) -> list[Json]:
    """Return the database's rows, merged with the messages that only the snapshot has.

    Release 0.13 writes a turn to the database only when it ends, and skips as many messages as `/undo` removed.
    """
    messages = [message for message in as_objects(snapshot.get("messages")) if message.get("role") in MESSAGE_ROLES]
    if not messages:
        return rows
    operations = Indel.opcodes(list(map(fingerprint, rows)), list(map(fingerprint, messages)))
    merged: list[Json] = []
    for is_same, group in groupby(operations, key=lambda operation: operation.tag == "equal"):
        neighbours = list(group)
        stored = rows[neighbours[0].src_start : neighbours[-1].src_end]
        if is_same:
            merged += stored
            continue
        lost = messages[neighbours[0].dest_start : neighbours[-1].dest_end]
        if rows and any(map(summary_in, lost)):
            return rows  # the snapshot is from after a compaction, so it cannot be compared
        merged += _merge_difference(stored, [{**message, RECOVERED: True} for message in lost])
    return merged


def _merge_difference(stored: list[Json], lost: list[Json]) -> list[Json]:
    """Merge the rows that only the database has (`stored`) with those that only the snapshot has (`lost`)."""
    if not stored or not lost:
        return stored + lost
    if stored[-1].get("role") == lost[0].get("role") == "user":
        # In the snapshot, a new prompt is appended to an unanswered one.
        unanswered = text_in(stored[-1]) + "\n\n"
        joined = text_in(lost[0])
        if joined.startswith(unanswered):
            return [*stored, {**lost[0], "content": joined.removeprefix(unanswered)}, *lost[1:]]
    if stored[0].get("role") == lost[0].get("role") == "user" and len(stored) + len(lost) > 2:
        # The two have different prompts here, so the user undid the stored turns and then wrote the lost ones.
        prompt_indexes = (index for index in range(len(lost), len(stored)) if stored[index].get("role") == "user")
        end = next(prompt_indexes, len(stored))
        return [*({**row, UNDONE: True} for row in stored[:end]), *lost, *stored[end:]]
    if stored[0].get("role") == lost[0].get("role"):  # this is one message, written differently in each
        return [stored[0], *_merge_difference(stored[1:], lost[1:])]
    return stored + lost
