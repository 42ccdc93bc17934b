"""Follow commands that keep running in the background, for agents that refer to them by a process id."""

from typing import Any, NamedTuple

from sessions_app.lib.json_values import as_int
from sessions_app.recorder import Recorder, put_bounded
from sessions_app.recorder.tools import MAX_BACKGROUND_CALLS


class ProcessUpdate(NamedTuple):
    """What a poll or a notification says about one background command."""

    process_id: str
    output: str = ""
    exit_code: int | None = None
    killed: bool = False
    running: bool = False  # also true if it may have ended but the log does not say how


class Processes:
    """Passes news about a background command to the tool call that started it."""

    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.call_keys: dict[str, str] = {}  # by process id

    def start(self, process_id: str, call_key: str) -> None:
        """Remember which call started a process."""
        self.call_keys.pop(process_id, None)  # a reused id must count as the newest entry
        put_bounded(self.call_keys, process_id, call_key, MAX_BACKGROUND_CALLS)

    def full_id(self, prefix: str) -> str:
        """Return the newest process id that starts with this prefix, or ""."""
        return next((process_id for process_id in reversed(self.call_keys) if process_id.startswith(prefix)), "")

    def report(self, updates: list[ProcessUpdate]) -> None:
        """Add updates to the calls that started the processes.

        Call it right after recording the event that has them.
        """
        for update in updates:
            if key := self.call_keys.get(update.process_id):
                self.out.late_result(
                    key, update.output, exit_code=update.exit_code, error=update.killed, running=update.running
                )


def timeout_from_seconds(seconds: Any, default_seconds: int | None = None) -> int | None:
    """Return a timeout in milliseconds from a tool's argument in seconds, or from the default if that is invalid."""
    given = as_int(seconds)
    limit = given if given and given > 0 else default_seconds
    return limit * 1000 if limit else None
