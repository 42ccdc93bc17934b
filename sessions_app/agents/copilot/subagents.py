"""Find the subagents in a log. Their lines are mixed with their parent's, and each becomes a session of its own."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, ClassVar

from sessions_app.agents.base import Log, Probe
from sessions_app.agents.lines import read_lines
from sessions_app.lib.json_values import as_object, as_text, as_time, dig, parse_or_none
from sessions_app.lib.saved_files import open_log
from sessions_app.transcript import Json

OWNER_MARK = re.compile(rb'"(?:agentId|parentToolCallId)": ?"([^"]+)"')
START_MARK = re.compile(rb'"subagent\.started"|"toolName": ?"task"')
# A subagent's id may be its call's id. Some providers only number their calls, so a short id is not unique.
MIN_UNIQUE_ID_LENGTH = 20


@dataclass(frozen=True)
class SubagentLog(Log):
    resumable: ClassVar[bool] = False

    def open(self) -> IO[bytes]:
        agent_id = self.facts["agent_id"]
        mark = agent_id.encode()
        own_lines = io.BytesIO()
        with open_log(self.path) as file:
            for chunk in read_lines(file):
                lines = (line for line in io.BytesIO(chunk.text) if mark in line)
                own_lines.writelines(line for line in lines if owner_of(as_object(parse_or_none(line))) == agent_id)
        own_lines.seek(0)
        return own_lines


def owner_of(record: Json) -> str:
    """Return the id of the subagent that a line belongs to, or "". Old releases name only the call that started it."""
    call_field = "toolCallId" if as_text(record.get("type")).startswith("subagent.") else "parentToolCallId"
    return as_text(record.get("agentId")) or as_text(dig(record, "data", call_field))


def subagent_key(session_key: str, agent_id: str) -> str:
    return agent_id if len(agent_id) >= MIN_UNIQUE_ID_LENGTH else f"{session_key}-{agent_id}"


def subagent_logs(probe: Probe, key: str, header: Json) -> Iterator[Log]:
    """Yield a log for each subagent, except those that a fork has only copied."""
    starts, line_counts, size = _scan(probe)
    calls = {as_text(dig(call, "data", "toolCallId")): call for call in _of_type(starts, "tool.execution_start")}
    subagents = {owner_of(start): start for start in _of_type(starts, "subagent.started")}
    created_at = start_time(header)
    for agent_id, start in subagents.items():
        if not agent_id or is_copy(start, created_at):
            continue
        call = calls.get(as_text(dig(start, "data", "toolCallId")), {})
        caller_id = owner_of(call)
        facts = {
            "agent_id": agent_id,
            "parent": subagent_key(key, caller_id) if caller_id else key,
            "cwd": as_text(dig(header, "data", "context", "cwd")),
            "name": as_text(dig(call, "data", "arguments", "description")),
        }
        # In old releases the line that ends a subagent has no mark, so any change to the file counts.
        stamp = str(line_counts[agent_id.encode()]) if "agentId" in start else f"size {size}"
        yield SubagentLog(probe.path, subagent_key(key, agent_id), facts=facts, stamp=stamp)


def start_time(header: Json) -> int | None:
    return as_time(dig(header, "data", "startTime")) or as_time(header.get("timestamp"))


def is_copy(record: Json, created_at: int | None) -> bool:
    """Return whether a line is older than its session. A fork copies its parent's lines with their times."""
    time = as_time(record.get("timestamp"))
    return bool(time and created_at and time < created_at)


def _of_type(records: list[Json], type: str) -> list[Json]:
    return [record for record in records if record.get("type") == type]


def _scan(probe: Probe) -> tuple[list[Json], Counter[bytes], int]:
    """Return the lines that start subagents, how often each subagent's id occurs, and the size of the whole lines."""
    starts = []
    counts: Counter[bytes] = Counter()
    size = 0
    with probe.open() as file:
        for chunk in read_lines(file):
            text = chunk.text
            if not text.endswith(b"\n") and parse_or_none(text) is None:
                continue  # it is still being written
            size += len(text)
            counts.update(OWNER_MARK.findall(text))
            if START_MARK.search(text):
                starts += [as_object(parse_or_none(line)) for line in io.BytesIO(text) if START_MARK.search(line)]
    return starts, counts, size
