"""Identify a subagent's log. Its lines carry the parent's session id, and name no model."""

import io
import re
from pathlib import Path

from sessions_app.agents.base import Log, known_facts, read_file_inside, read_object_inside, records_containing
from sessions_app.agents.qwen.outputs import ChatLog
from sessions_app.lib.json_values import as_text, dig
from sessions_app.transcript import Json

# An agent's id ends with the id of the call that started it. Some providers only count their calls, as in "call_0".
COUNTED_ID = re.compile(r"[_:]\d{1,4}\Z")


def subagent_key(session_id: str, agent_id: str) -> str:
    """Return the agent's id, with the session's before it if other sessions can have the same agent id."""
    return f"{session_id}_{agent_id}" if COUNTED_ID.search(agent_id) else agent_id


def meta_file(log: Path) -> Path:
    return log.with_suffix(".meta.json")


def subagent_log(path: Path, record: Json) -> Log:
    """Return a subagent's log, with a few facts from its meta file. The rest of that file may hold credentials."""
    session_id = as_text(record["sessionId"])
    agent_id = as_text(record["agentId"])
    meta = read_object_inside(path.parent, meta_file(path).name)
    parent_agent_id = as_text(meta.get("parentAgentId"))
    model = as_text(meta.get("model")) or as_text(dig(meta, "persistedCliFlags", "model"))
    facts = {
        "parent": subagent_key(session_id, parent_agent_id) if parent_agent_id else "",
        "call": as_text(meta.get("toolUseId")),
        "description": as_text(meta.get("description")),
        "model": model or _model_in_parent(path, session_id, agent_id),
    }
    return ChatLog(path, subagent_key(session_id, agent_id), facts=known_facts(facts))


def _model_in_parent(path: Path, session_id: str, agent_id: str) -> str:
    """Return the model that the parent's telemetry names for the subagent's calls, or an empty string."""
    chats = path.parent.parent.parent / "chats"
    name = f"{session_id}.jsonl"
    log = read_file_inside(chats, name) or read_file_inside(chats / "archive", name) or b""
    records = records_containing(io.BytesIO(log), f"#{agent_id}#".encode())
    models = (dig(record, "systemPayload", "uiEvent", "model") for record in records)
    return next(filter(None, map(as_text, models)), "")
