"""Find Copilot CLI's logs, and the sessions in each."""

from collections.abc import Iterable
from pathlib import Path

from sessions_app.agents.base import LineLabel, Log, Match, Probe, Source, folder_from_env
from sessions_app.agents.copilot import workspace
from sessions_app.agents.copilot.reader import CopilotReader
from sessions_app.agents.copilot.subagents import subagent_logs
from sessions_app.lib.json_values import as_text, as_time, dig
from sessions_app.transcript import Group, Json

LOG_NAME = "events.jsonl"
MESSAGE_TYPES = ("user.message", "assistant.message", "assistant.turn_start")
# By a line's whole type, or else by the part before its dot.
GROUPS = {
    "user": Group.USER,
    "assistant": Group.ASSISTANT,
    "assistant.turn_start": Group.STEP,
    "assistant.turn_end": Group.STEP,
    "assistant.reasoning": Group.REASONING,
    "tool": Group.TOOL,
    "tool.user_requested": Group.COMMAND,
    "subagent": Group.TOOL,
    "permission": Group.APPROVAL,
    "system": Group.TEXT,
    "skill": Group.TEXT,
    "abort": Group.TURN,
    "session.error": Group.TURN,
    "session.usage_record": Group.ASSISTANT,
    "session.model_change": Group.CONFIG,
    "session.mode_changed": Group.CONFIG,
}


class Copilot(Source):
    name = "copilot"
    title = "Copilot CLI"
    patterns = ("*.jsonl",)
    reader = CopilotReader
    unrecorded = frozenset({"retries"})
    deletes_undone_turns = True

    def folders(self) -> list[Path]:
        usual = Path.home() / ".copilot"
        old = folder_from_env("XDG_STATE_HOME", Path.home()) / ".copilot"
        homes = dict.fromkeys(folder_from_env("COPILOT_HOME", home) for home in (usual, old))
        return [home / "session-state" for home in homes]

    def match(self, probe: Probe) -> Match:
        if _session_key(probe.first_record):
            return Match.HEADER
        if probe.path.name != LOG_NAME:
            return Match.NONE
        fits = any(record.get("type") in MESSAGE_TYPES and "parentId" in record for record in probe.records)
        return Match.NAME_AND_RECORDS if fits else Match.NONE

    def logs(self, probe: Probe) -> Iterable[Log] | None:
        # If the first line is damaged, the folder's name is the session's id.
        header = probe.first_record if _session_key(probe.first_record) else {}
        key = _session_key(header) or probe.path.parent.name
        return [Log(probe.path, key, facts=workspace.read_name(probe.path, key)), *subagent_logs(probe, key, header)]

    def stamp(self, path: Path) -> str:
        """Return when the file with the session's name changed, since a rename adds no line to the log."""
        try:
            return str(path.with_name(workspace.FILE_NAME).stat().st_mtime_ns)
        except OSError:
            return ""

    def resume_arguments(self, key: str, path: str) -> list[str]:
        return ["copilot", f"--resume={key}"]

    def label(self, record: Json) -> LineLabel:
        type = as_text(record.get("type"))
        group = GROUPS.get(type) or GROUPS.get(type.partition(".")[0], Group.SESSION)
        return LineLabel(type, group, as_time(record.get("timestamp")))


def _session_key(header: Json) -> str:
    """Return the session's id if the record is Copilot CLI's first line, or else an empty string."""
    is_header = header.get("type") == "session.start" and "copilot" in as_text(dig(header, "data", "producer"))
    return as_text(dig(header, "data", "sessionId")) if is_header else ""
