"""Which session a file in Pi's format holds, and whether Pi or OpenClaw wrote it."""

import re
from contextlib import suppress
from pathlib import Path

from sessions_app.agents.base import Probe, read_inside
from sessions_app.lib.json_values import as_text, as_time, dig
from sessions_app.transcript import Json

PI, OPENCLAW = "pi", "openclaw"
OPENCLAW_INDEX = "sessions.json"
ECHO_MODELS = ("delivery-mirror", "gateway-injected")  # OpenClaw names these where no model spoke
START_TIME = re.compile(r"\A\d{4}-\d\d-\d\dT[\d-]+Z_")
PROJECT_FOLDER = re.compile(r"--.*--")


def header_of(records: list[Json]) -> Json | None:
    """Empty where it is damaged, and None for any other format. DSH's has `createdAt` for `timestamp`."""
    for record in records:
        type = record.get("type")
        if type == "session":
            ours = "timestamp" in record and "createdAt" not in record and ("cwd" in record or "version" in record)
            return record if ours else None
        if type == "message" and "parentId" in record and dig(record, "message", "role"):
            return {}
    return None


def session_id(probe: Probe) -> str:
    return as_text(dig(header_of(probe.records), "id")) or id_in_name(probe.path.name)


def start_of(probe: Probe) -> int | None:
    return as_time(dig(header_of(probe.records), "timestamp"))


def parent_file(header: Json) -> str:
    return as_text(header.get("parentSession") or header.get("branchedFrom"))


def id_in_name(path: str) -> str:
    return START_TIME.sub("", base_name(path)).partition(".jsonl")[0]


def base_name(path: str) -> str:
    """Of a path from any system."""
    return path.replace("\\", "/").rpartition("/")[2]


def fork_facts(probe: Probe) -> Json:
    """A fork names its parent's file, whose name need not hold its id. Its header does."""
    if name := base_name(parent_file(header_of(probe.records) or {})):
        with suppress(OSError, ValueError):
            if (parent := probe.path.with_name(name)).is_file():
                return {"copied_from": session_id(Probe(parent))}
    return {}


def writer_of(probe: Probe) -> str | None:
    """Both sources ask here, so that no file is claimed twice. The best evidence comes first."""
    if header_of(probe.records) is None:
        return None
    path = probe.path
    if probe.read_as in (PI, OPENCLAW):
        return probe.read_as
    if PROJECT_FOLDER.fullmatch(path.parent.name):
        return PI
    if any(map(_only_openclaw_writes, probe.records)) or _placed_by_openclaw(path, session_id(probe)):
        return OPENCLAW
    return OPENCLAW if probe.expected == OPENCLAW and not _only_pi_writes(probe.records) else PI


def in_agent_folder(path: Path) -> bool:
    return path.match("agents/*/sessions/*")


def _only_openclaw_writes(entry: Json) -> bool:
    return (
        entry.get("type") in ("leaf", "reset")
        or as_text(entry.get("customType")).startswith(("model-snapshot", "openclaw"))
        or dig(entry, "message", "__openclaw") is not None
        or dig(entry, "message", "usage", "reasoningTokens") is not None
        or dig(entry, "message", "model") in ECHO_MODELS
        or dig(entry, "message", "toolName") in ("exec", "sessions_spawn")
    )


def _only_pi_writes(entries: list[Json]) -> bool:
    return any(dig(entry, "message", "sections") or dig(entry, "message", "toolName") == "bash" for entry in entries)


def _placed_by_openclaw(path: Path, key: str) -> bool:
    if ".jsonl.reset." in path.name or ".jsonl.deleted." in path.name:
        return True
    if in_agent_folder(path) and not START_TIME.match(path.name):
        return True
    return f'"{key}"'.encode() in (read_inside(path.parent, OPENCLAW_INDEX) or b"")
