"""Where a fork's copy of its parent ends. It is told from the fork alone, since the parent may be gone."""

import re

from sessions_app.lib.json_values import as_int, as_text
from sessions_app.transcript import Json

UUID7 = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}(?=-7)")  # its time, in a form that sorts
PAUSE_MS = 1000


class Replay:
    def __init__(self, header: Json) -> None:
        self.own_ordinal = as_int(header.get("subagent_history_start_ordinal"))
        self.forked_at = _time_in(header.get("id"))
        self.dated = False  # its turns have ids that tell the time
        self.written_at: int | None = None

    def ends_at(self, payload: Json, time: int | None, ordinal: int | None) -> bool:
        if self.own_ordinal is not None and ordinal is not None:
            return ordinal >= self.own_ordinal
        if self.forked_at and (started_at := _time_in(payload.get("turn_id"))):
            self.dated = True
            return started_at >= self.forked_at
        # Failing that: the copy is written in one burst.
        previous, self.written_at = self.written_at, time
        return not self.dated and bool(time and previous and time - previous >= PAUSE_MS)


def replay_in(header: Json) -> Replay | None:
    copies = header.get("forked_from_id") and not header.get("history_base")
    return Replay(header) if copies or header.get("subagent_history_start_ordinal") else None


def _time_in(key: object) -> str:
    return found[0] if (found := UUID7.match(as_text(key))) else ""
