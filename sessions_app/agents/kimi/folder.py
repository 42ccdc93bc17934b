"""Read what a session's folder says about a log in it. The log itself has no id, title or parent."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sessions_app.agents.base import Log, Probe, known_facts, read_file_inside, read_object_inside, records_containing
from sessions_app.lib.json_values import as_text, as_time, dig
from sessions_app.transcript import Json

MAIN_AGENT = "main"
LOG_NAME = "wire.jsonl"
STATE_NAME = "state.json"
FOLDER_PREFIXES = ("session_", "ses_")  # the second is of sessions that `kimi migrate` made
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp")


@dataclass(frozen=True)
class WireLog(Log):
    def side_file(self, name: str) -> bytes | None:
        """Read a file by its path in the session's folder. The log names a picture without its suffix."""
        folder = session_folder(self.path)
        if folder is None:
            return None
        suffixes = IMAGE_SUFFIXES if name.startswith("media/") else ("",)
        contents = (read_file_inside(folder, f"{name}{suffix}") for suffix in suffixes)
        return next((content for content in contents if content is not None), None)


def session_folder(log: Path) -> Path | None:
    """Return the folder of the session, or None if the log was copied out of it."""
    return log.parents[2] if log.parent.parent.name == "agents" else None


def agent_key(session_id: str, agent_id: str) -> str:
    """Return the key of an agent's session. A subagent's id is unique only within the session."""
    return session_id if agent_id == MAIN_AGENT else f"{session_id}_{agent_id}"


def subagent_starts(folder: Path, agent_id: str) -> dict[str, Json]:
    """Return the line with which an agent first started each of its subagents, by the subagent's id."""
    log = io.BytesIO(read_file_inside(folder, Path("agents", agent_id, LOG_NAME)) or b"")
    starts = list(records_containing(log, b'"subagent.spawned"'))
    return {as_text(start.get("subagentId")): start for start in reversed(starts)}


def find_log(probe: Probe, starts_of: Callable[[Path, str], dict[str, Json]]) -> Log | None:
    """Return the session in a file. Return None if it has no turn, or is a subagent that a fork has only copied.

    `starts_of` is a cached `subagent_starts`, since one agent can have hundreds of subagents.
    """
    folder = session_folder(probe.path)
    state = read_object_inside(folder, STATE_NAME) if folder else {}
    agent_id = probe.path.parent.name if folder else _first_text(probe, "agentId") or MAIN_AGENT
    is_subagent = agent_id != MAIN_AGENT
    forked_at, has_own_turn = _find_fork(probe, may_be_fork=not state or "forkedFrom" in state)
    if not has_own_turn and (is_subagent or not forked_at):
        return None
    session_id = as_text(state.get("id"))
    if not session_id and folder and folder.name.startswith(FOLDER_PREFIXES):
        session_id = folder.name
    facts: Json = {
        "agent": agent_id,
        "session": session_id,
        "cwd": as_text(state.get("cwd")) or as_text(state.get("workDir")),
        "forked_from": as_text(state.get("forkedFrom")),
        "forked_at": forked_at,
    }
    if not is_subagent:
        facts |= _main_facts(state)
    elif folder and session_id:
        parent_id = as_text(dig(state, "agents", agent_id, "parentAgentId")) or MAIN_AGENT
        start = starts_of(folder, parent_id).get(agent_id, {})
        facts["parent"] = agent_key(session_id, parent_id)
        facts["call"] = as_text(start.get("parentToolCallId"))
        facts["title"] = as_text(start.get("description"))
    key = agent_key(session_id or f"session_{forked_at or _start_time(probe)}", agent_id)
    return WireLog(probe.path, key, facts=known_facts(facts))


def _main_facts(state: Json) -> Json:
    has_title = state.get("titleKind") in ("custom", "generated") or state.get("isCustomTitle") is True
    return {
        "title": as_text(state.get("title")) if has_title else "",  # any other only repeats the first prompt
        "is_imported": bool(dig(state, "custom", "imported_from")),
    }


def _find_fork(probe: Probe, *, may_be_fork: bool) -> tuple[int | None, bool]:
    """Return when the log was last forked, and whether a turn follows that."""
    forked_at = None
    has_own_turn = False
    with probe.open() as file:
        for record in records_containing(file, b'"forked"', b'"turn.prompt"', b'"step.begin"'):
            if record.get("type") == "forked":
                forked_at, has_own_turn = as_time(record.get("time")), False
            elif may_be_fork:
                has_own_turn = True
            else:
                return None, True
    return forked_at, has_own_turn


def _first_text(probe: Probe, field: str) -> str:
    return next(filter(None, (as_text(record.get(field)) for record in probe.records)), "")


def _start_time(probe: Probe) -> int:
    times = (as_time(record.get("created_at") or record.get("time")) for record in probe.records)
    return next(filter(None, times), 0)
