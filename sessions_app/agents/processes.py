"""Commands that go on in the background, for agents that refer to them by an id of their own."""

from typing import Any, NamedTuple

from sessions_app.lib.json_values import as_int
from sessions_app.recorder import Recorder, hold
from sessions_app.recorder.tools import MAX_BACKGROUND_CALLS


class Update(NamedTuple):
    """What a poll or a notification tells of one background command."""

    process_id: str
    output: str = ""
    exit_code: int | None = None
    killed: bool = False
    running: bool = False  # also where it may have ended, but the log does not say how


class Processes:
    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.call_keys: dict[str, str] = {}  # by process id

    def start(self, process_id: str, call_key: str) -> None:
        self.call_keys.pop(process_id, None)  # an id that is used again is the newest one
        hold(self.call_keys, process_id, call_key, MAX_BACKGROUND_CALLS)

    def full_id(self, prefix: str) -> str:
        return next((process_id for process_id in reversed(self.call_keys) if process_id.startswith(prefix)), "")

    def report(self, updates: list[Update]) -> None:
        """Call this right after recording the event that holds the updates."""
        for update in updates:
            if key := self.call_keys.get(update.process_id):
                self.out.late_result(
                    key, update.output, exit_code=update.exit_code, error=update.killed, running=update.running
                )


def limit_ms(seconds: Any, default_seconds: int | None = None) -> int | None:
    """A time limit that a tool's arguments give in seconds."""
    given = as_int(seconds)
    limit = given if given and given > 0 else default_seconds
    return limit * 1000 if limit else None
