"""Work out where turns start and end. The log does not mark them, so the model calls and prompts must show it."""

from dataclasses import dataclass

from sessions_app.recorder import LinePosition, Recorder
from sessions_app.transcript import Status

# A compaction within this time after a failure is automatic. A later one was started by the user.
MAX_RECOVERY_MS = 600_000


@dataclass
class FailedCall:
    """A failed model call. Only the entries after it show whether it was retried or ended the turn."""

    message: str
    log_position: LinePosition
    time: int | None
    compacted: bool = False  # a compaction followed it, and the retry is already recorded


class Turns:
    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.failure: FailedCall | None = None

    def start_turn_unless_steering(self, sent_at: int | None) -> None:
        """Start a turn for a message to the model, unless it was sent while the open turn was still working."""
        turn = self.out.open_turn
        is_steering = turn and sent_at and sent_at <= (turn.ended_at or 0)
        if self.failure or not is_steering:
            self.end()
            self.out.start_turn()

    def start_attempt(self, started_at: int | None) -> None:
        """Prepare for a model call: record an earlier failure as a retry, and make sure that a turn is open."""
        out = self.out
        failure = self.take_failure()
        if failure and not failure.compacted:
            delay_ms = max(started_at - failure.time, 0) if started_at and failure.time else None
            self._record_retry(failure, delay_ms)
        if not out.open_turn:  # an extension started this turn without a prompt
            with out.at_time(started_at or out.time):
                out.start_turn()

    def fail(self, message: str) -> None:
        """Remember a failed model call until the next entries show what came of it."""
        self.failure = FailedCall(message, self.out.current_position(), self.out.time)
        self.out.note_activity()

    def take_failure(self) -> FailedCall | None:
        """Return the remembered failure, and forget it."""
        failure = self.failure
        self.failure = None
        return failure

    def note_compaction(self) -> None:
        """Record a failure just before a compaction as a retry, because Pi compacts in order to try again."""
        failure = self.failure
        if not failure or failure.compacted:
            return
        if (self.out.time or 0) - (failure.time or 0) > MAX_RECOVERY_MS:
            self.end()
        else:
            failure.compacted = True
            self._record_retry(failure, None)

    def end(self, status: Status = Status.INTERRUPTED) -> None:
        """End the open turn: as failed if its last model call failed, and otherwise with `status`."""
        out = self.out
        failure = self.take_failure()
        if failure:
            with out.at_position(failure.log_position):
                out.end_turn_at_last_activity(Status.FAILED, failure.message)
        else:
            out.end_turn_at_last_activity(status)

    def _record_retry(self, failure: FailedCall, delay_ms: int | None) -> None:
        with self.out.at_position(failure.log_position):
            self.out.retry(failure.message, delay_ms)
