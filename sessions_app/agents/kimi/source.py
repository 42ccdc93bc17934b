"""Find Kimi Code CLI's logs."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from sessions_app.agents.base import LineLabel, Log, Match, Probe, Source, folder_from_env
from sessions_app.agents.kimi.folder import MAIN_AGENT, STATE_NAME, find_log, session_folder, subagent_starts
from sessions_app.agents.kimi.reader import KimiReader
from sessions_app.agents.kimi.records import GROUPS, is_header, time_of, type_of
from sessions_app.lib.json_values import as_text
from sessions_app.transcript import Group, Json

# These types identify a log whose first line is damaged.
DISTINCTIVE_TYPES = ("profile.bind", "turn.prompt", "context.append_message", "context.append_loop_event")


class Kimi(Source):
    name = "kimi"
    title = "Kimi Code"
    patterns = ("*.jsonl",)
    reader = KimiReader
    unrecorded = frozenset({"retries"})

    def __init__(self) -> None:
        self.starts_of = cache(subagent_starts)

    def folders(self) -> list[Path]:
        return [folder_from_env("KIMI_CODE_HOME", Path.home() / ".kimi-code") / "sessions"]

    def match(self, probe: Probe) -> Match:
        if is_header(probe.first_record):
            return Match.HEADER
        fits = any(as_text(record.get("type")) in DISTINCTIVE_TYPES for record in probe.records)
        return Match.RECORDS if fits else Match.NONE

    def logs(self, probe: Probe) -> Iterable[Log] | None:
        log = find_log(probe, self.starts_of)
        return [log] if log else []

    def stamp(self, path: Path) -> str:
        """Return when the state file changed, since a rename adds no line. A subagent only needs it to exist."""
        folder = session_folder(path)
        try:
            changed_at = (folder / STATE_NAME).stat().st_mtime_ns if folder else ""
        except OSError:
            return ""
        return str(changed_at) if path.parent.name == MAIN_AGENT else "state"

    def resume_arguments(self, key: str, path: str) -> list[str]:
        """Return no command for a log that was copied out of its folder. Its key is made from a time."""
        return [] if key.removeprefix("session_").isdigit() else ["kimi", "--session", key]

    def label(self, record: Json) -> LineLabel:
        type = type_of(record)
        group = GROUPS.get(type) or GROUPS.get(type.partition(".")[0], Group.SESSION)
        return LineLabel(type, group, time_of(record))
