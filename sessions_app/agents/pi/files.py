"""Identify the session in a file of Pi's format, and whether Pi or OpenClaw wrote it."""

import re
from contextlib import suppress
from pathlib import Path

from sessions_app.agents.base import Match, Probe, read_file_inside
from sessions_app.lib.json_values import as_text, as_time, dig
from sessions_app.transcript import Json

PI = "pi"
OPENCLAW = "openclaw"
OPENCLAW_INDEX = "sessions.json"
GATEWAY_MODELS = ("delivery-mirror", "gateway-injected")  # OpenClaw uses these for messages that no model wrote
TIME_PREFIX = re.compile(r"\A\d{4}-\d\d-\d\dT[\d-]+Z_")
PROJECT_FOLDER = re.compile(r"--.*--")


def find_header(records: list[Json]) -> Json | None:
    """Return the header. Return an empty dict if it is damaged, and None if the file has another format."""
    for record in records:
        type = record.get("type")
        if type == "session":
            # DSH's header has the same type, with `createdAt` in place of `timestamp`.
            is_pi_header = (
                "timestamp" in record and "createdAt" not in record and ("cwd" in record or "version" in record)
            )
            return record if is_pi_header else None
        if type == "message" and "parentId" in record and dig(record, "message", "role"):
            return {}
    return None


def match_format(probe: Probe) -> Match:
    """Return how well a file fits the format that Pi and OpenClaw share."""
    header = find_header(probe.records)
    if header is None:
        return Match.NONE
    return Match.HEADER if header else Match.RECORDS


def session_id(probe: Probe) -> str:
    """Return the id in the file's header, or else the one in its name."""
    return as_text(dig(find_header(probe.records), "id")) or id_from_file_name(probe.path.name)


def start_time(probe: Probe) -> int | None:
    return as_time(dig(find_header(probe.records), "timestamp"))


def parent_file(header: Json) -> str:
    """Return the path of the parent's file that a fork's header names, or ""."""
    return as_text(header.get("parentSession") or header.get("branchedFrom"))


def id_from_file_name(path: str) -> str:
    return TIME_PREFIX.sub("", base_name(path)).partition(".jsonl")[0]


def base_name(path: str) -> str:
    """Return the last part of a Windows or POSIX path."""
    return path.replace("\\", "/").rpartition("/")[2]


def fork_facts(probe: Probe) -> Json:
    """Return {"copied_from": id} with the id in the parent's file, or {} if no such file lies beside this one."""
    if name := base_name(parent_file(find_header(probe.records) or {})):
        with suppress(OSError, ValueError):
            parent = probe.path.with_name(name)
            if parent.is_file():
                return {"copied_from": session_id(Probe(parent))}
    return {}


def identify_agent(probe: Probe) -> str | None:
    """Return "pi", "openclaw" or None. Both sources use this function, so they never accept the same file."""
    if find_header(probe.records) is None:
        return None
    # The strongest evidence is checked first.
    path = probe.path
    if probe.read_as in (PI, OPENCLAW):
        return probe.read_as
    if PROJECT_FOLDER.fullmatch(path.parent.name):
        return PI
    if any(map(_is_openclaw_entry, probe.records)) or _has_openclaw_location(path, session_id(probe)):
        return OPENCLAW
    return OPENCLAW if probe.expected == OPENCLAW and not _has_pi_entry(probe.records) else PI


def in_agent_folder(path: Path) -> bool:
    """Return whether the file lies in `agents/<name>/sessions/`, as OpenClaw's transcripts do."""
    return path.match("agents/*/sessions/*")


def _is_openclaw_entry(entry: Json) -> bool:
    """Whether the entry has something that Pi never writes."""
    return (
        entry.get("type") in ("leaf", "reset")
        or as_text(entry.get("customType")).startswith(("model-snapshot", "openclaw"))
        or dig(entry, "message", "__openclaw") is not None
        or dig(entry, "message", "usage", "reasoningTokens") is not None
        or dig(entry, "message", "model") in GATEWAY_MODELS
        or dig(entry, "message", "toolName") in ("exec", "sessions_spawn")
    )


def _has_pi_entry(entries: list[Json]) -> bool:
    """Whether any entry has something that OpenClaw never writes."""
    return any(dig(entry, "message", "sections") or dig(entry, "message", "toolName") == "bash" for entry in entries)


def _has_openclaw_location(path: Path, key: str) -> bool:
    """Whether the file's name, its folder or an index beside it shows that it is OpenClaw's."""
    if ".jsonl.reset." in path.name or ".jsonl.deleted." in path.name:
        return True
    if in_agent_folder(path) and not TIME_PREFIX.match(path.name):
        return True
    return f'"{key}"'.encode() in (read_file_inside(path.parent, OPENCLAW_INDEX) or b"")
