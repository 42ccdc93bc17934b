"""Estimate the waits for the user that a log does not mark, such as a permission prompt inside a call."""

from sessions_app.lib.durations import MINUTE
from sessions_app.recorder.run_times import MIN_ANSWER_MS
from sessions_app.transcript import ToolCall, Turn, Wait

# No model call is silent for this long. The computer slept, or the user came back to an unfinished turn.
MAX_SILENCE_MS = 30 * MINUTE
# Some agents write the results of parallel calls together, when the slowest has ended.
SAME_MOMENT_MS = 500


class WaitEstimator:
    """Adds estimated waits to turns and calls."""

    def __init__(self) -> None:
        # The time of the latest result, decision or end of a retry delay. A call may have been queued until then.
        self.busy_until = 0
        self._latest: tuple[ToolCall, Wait] | None = None  # the latest call that waited, and its wait

    def note_busy(self, turn: Turn | None, start: int | None, end: int | None) -> None:
        """Note a period that the log accounts for, and remove the waits that were estimated for silences in it."""
        if start is None or end is None:
            return
        self.busy_until = max(self.busy_until, end)
        while turn and turn.waits and not turn.waits[-1].in_call and turn.waits[-1].end > start:
            turn.waits.pop()

    def note_silence(self, turn: Turn, event: int, now: int) -> None:
        """Add a wait to the turn if nothing explains the long silence that ends now."""
        since = max(turn.ended_at or now, self.busy_until)
        if now - since > MAX_SILENCE_MS:
            turn.waits.append(Wait(event, since, now, in_call=False))

    def time_after_queue(self, call: ToolCall) -> int:
        """Return how long a finished call took, counted from when the calls before it had ended."""
        if call.started_at is None or call.ended_at is None:
            return 0
        return max(call.ended_at - max(call.started_at, self.busy_until), 0)

    def add_wait(self, turn: Turn, call: ToolCall, own_ms: int, run_ms: int) -> None:
        """Record that a call took `own_ms`, of which it ran for `run_ms` and waited for the rest."""
        assert call.ended_at is not None
        call.started_at = call.ended_at - own_ms
        call.wait_ms = own_ms - run_ms
        call.wait_estimated = True
        wait = Wait(call.id, call.started_at, call.ended_at - run_ms, in_call=True)
        turn.waits.append(wait)
        self._latest = call, wait

    def ran_beside_latest_wait(self, call: ToolCall) -> bool:
        """Return whether this call ran in parallel with the latest call that waited, and both ended together."""
        if not self._latest or call.started_at is None or call.ended_at is None:
            return False
        waiting_call, wait = self._latest
        if waiting_call.parent_id == call.id:  # a script only waits for the call that it made
            return False
        return call.started_at < wait.end and abs(call.ended_at - (waiting_call.ended_at or 0)) <= SAME_MOMENT_MS

    def shorten_latest_wait(self, turn: Turn, latest_end: int) -> ToolCall:
        """End the latest wait at `latest_end`, when another call was already running. Return the call that waited."""
        assert self._latest
        call, wait = self._latest
        wait.end = min(wait.end, latest_end)
        call.wait_ms = wait.end - wait.start
        if call.wait_ms < MIN_ANSWER_MS:
            call.wait_ms = 0
            call.wait_estimated = False
            self._latest = None
            turn.waits = [other for other in turn.waits if other is not wait]
        return call
