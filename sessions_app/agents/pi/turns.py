"""Turns, which the log never marks. They follow from how each model call ended and from what comes after it."""

from dataclasses import dataclass

from sessions_app.recorder import Place, Recorder
from sessions_app.transcript import Status

# A compaction any later than this after a failure is the person's doing, and no recovery.
RECOVERY_MS = 600_000


@dataclass
class Failure:
    """A failed call. Only the entries after it show whether it was retried or ended the turn."""

    message: str
    place: Place
    time: int | None
    compacted: bool = False


class Turns:
    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.failure: Failure | None = None

    def hear(self, sent_at: int | None) -> None:
        """A message for the model. It steers the open turn if it was sent while that was still at work."""
        turn = self.out.open_turn
        if self.failure or not (turn and sent_at and sent_at <= (turn.ended_at or 0)):
            self.close()
            self.out.start_turn()

    def attempt(self, started_at: int | None) -> None:
        """A model call has returned, well or badly."""
        out, failure, self.failure = self.out, self.failure, None
        if failure and not failure.compacted:
            self._retry(failure, max(started_at - failure.time, 0) if started_at and failure.time else None)
        if not out.open_turn:  # an extension set it going
            with out.back_at((out.line, out.type, started_at or out.time, out.seq)):
                out.start_turn()

    def fail(self, message: str) -> None:
        self.failure = Failure(message, self.out.here(), self.out.time)
        self.out.alive()

    def compact(self) -> None:
        """Straight after a failure, this makes room for another attempt."""
        failure = self.failure
        if not failure or failure.compacted:
            return
        if (self.out.time or 0) - (failure.time or 0) > RECOVERY_MS:
            self.close()
        else:
            failure.compacted = True
            self._retry(failure, None)

    def close(self, status: Status = Status.INTERRUPTED) -> None:
        """The open turn turns out to be over. A failure that was not retried is what ended it."""
        out, failure, self.failure = self.out, self.failure, None
        if failure:
            with out.back_at(failure.place):
                out.end_turn_in_hindsight(Status.FAILED, failure.message)
        else:
            out.end_turn_in_hindsight(status)

    def _retry(self, failure: Failure, delay_ms: int | None) -> None:
        with self.out.back_at(failure.place):
            self.out.retry(failure.message, delay_ms)
