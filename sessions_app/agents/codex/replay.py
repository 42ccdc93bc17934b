"""Find where a fork's copy of its parent's lines ends. Only the fork is used, since the parent may be deleted."""

import re

from sessions_app.lib.json_values import as_int, as_text
from sessions_app.transcript import Json

UUID7 = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}(?=-7)")  # the start of a version 7 UUID, which sorts by time
PAUSE_MS = 1000


class CopiedHistory:
    """The lines at the start of a fork that are copied from its parent."""

    def __init__(self, header: Json) -> None:
        self.first_own_ordinal = as_int(header.get("subagent_history_start_ordinal"))
        self.forked_at = _time_in(header.get("id"))
        self.has_dated_turns = False  # its turns have ids that tell the time
        self.previous_time: int | None = None

    def ends_at(self, payload: Json, time: int | None, ordinal: int | None) -> bool:
        """Return whether this line is the fork's own. Call it for each line until it is."""
        if self.first_own_ordinal is not None and ordinal is not None:
            return ordinal >= self.first_own_ordinal
        turn_started_at = _time_in(payload.get("turn_id"))
        if self.forked_at and turn_started_at:
            self.has_dated_turns = True
            return turn_started_at >= self.forked_at
        # Without ordinals or dated ids, the first pause ends the copy, because it is written all at once.
        previous = self.previous_time
        self.previous_time = time
        return not self.has_dated_turns and bool(time and previous and time - previous >= PAUSE_MS)


def copied_history_of(header: Json) -> CopiedHistory | None:
    """Return a CopiedHistory if the header says that the log starts with copies, or else None."""
    copies = header.get("forked_from_id") and not header.get("history_base")
    return CopiedHistory(header) if copies or header.get("subagent_history_start_ordinal") else None


def _time_in(key: object) -> str:
    """Return the part of an id that holds its time, or "" if it is not a version 7 UUID."""
    found = UUID7.match(as_text(key))
    return found[0] if found else ""
