"""Stands in for an agent that this release has no reader for, so that its stored sessions can still be shown."""

from pathlib import Path

from sessions_app.agents import SOURCES
from sessions_app.agents.base import LineLabel, Probe, Source
from sessions_app.lib.json_values import as_text
from sessions_app.transcript import Group, Json


class UnknownAgent(Source):
    """Finds no logs, and labels every raw line in the same colour."""

    def folders(self) -> list[Path]:
        return []

    def logs(self, probe: Probe) -> None:
        return None

    def label(self, record: Json) -> LineLabel:
        return LineLabel(as_text(record.get("type")), Group.SESSION)


def source_named(name: str) -> Source:
    """Return the source of a stored session. Another release may have written a name that this one does not know."""
    return SOURCES.get(name, UnknownAgent)()
