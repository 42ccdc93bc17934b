"""Estimate the waits for the user that a log does not mark, such as a permission prompt inside a call."""

from sessions_app.recorder.run_times import MIN_ANSWER_MS, MINUTE
from sessions_app.transcript import ToolCall, Turn, Wait

# No model call is silent for this long. The computer slept, or the user came back to an unfinished turn.
MAX_SILENCE_MS = 30 * MINUTE
# Some agents write the results of parallel calls together, when the slowest has ended.
SAME_MOMENT_MS = 500


class WaitEstimator:
    def __init__(self) -> None:
        # The latest result, decision or end of a retry delay. Until then, a call may have stood in a queue.
        self.busy_until = 0
        self._latest: tuple[ToolCall, Wait] | None = None

    def explain(self, turn: Turn | None, start: int | None, end: int | None) -> None:
        """The log tells what happened in this time, so a silence in it needs no estimate."""
        if start is None or end is None:
            return
        self.busy_until = max(self.busy_until, end)
        while turn and turn.waits and not turn.waits[-1].in_call and turn.waits[-1].end > start:
            turn.waits.pop()

    def note_silence(self, turn: Turn, event: int, now: int) -> None:
        """The turn shows its first sign of life in a long time."""
        since = max(turn.ended_at or now, self.busy_until)
        if now - since > MAX_SILENCE_MS:
            turn.waits.append(Wait(event, since, now, in_call=False))

    def free_time(self, call: ToolCall) -> int:
        """How long an answered call took after those before it had ended."""
        if call.started_at is None or call.ended_at is None:
            return 0
        return max(call.ended_at - max(call.started_at, self.busy_until), 0)

    def add_wait(self, turn: Turn, call: ToolCall, free_ms: int, run_ms: int) -> None:
        """The call waited for all of its free time that it did not run."""
        assert call.ended_at is not None
        call.started_at = call.ended_at - free_ms
        call.wait_ms, call.wait_estimated = free_ms - run_ms, True
        wait = Wait(call.id, call.started_at, call.ended_at - run_ms, in_call=True)
        turn.waits.append(wait)
        self._latest = call, wait

    def ended_with_latest(self, call: ToolCall) -> bool:
        """Whether this call ran beside the latest one that waited, and their results were written together."""
        if not self._latest or call.started_at is None or call.ended_at is None:
            return False
        waiter, wait = self._latest
        if waiter.parent_id == call.id:  # a script only waits for the call that it made
            return False
        return call.started_at < wait.end and abs(call.ended_at - (waiter.ended_at or 0)) <= SAME_MOMENT_MS

    def shorten_latest(self, turn: Turn, latest_end: int) -> ToolCall:
        """Another call was at work from `latest_end` on. Returns the call whose wait has changed."""
        assert self._latest
        call, wait = self._latest
        wait.end = min(wait.end, latest_end)
        call.wait_ms = wait.end - wait.start
        if call.wait_ms < MIN_ANSWER_MS:
            call.wait_ms, call.wait_estimated, self._latest = 0, False, None
            turn.waits = [other for other in turn.waits if other is not wait]
        return call
