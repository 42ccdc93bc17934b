"""Work out where turns end, because the log does not mark it."""

from sessions_app.recorder import Recorder
from sessions_app.transcript import Kind, Status


class Turns:
    """Keeps a turn open until something else begins, because a reply is first written without its tool calls."""

    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.pending_status: Status | None = None  # the turn ends with this status if no more work follows
        self.input_ready_at: int | None = None  # when the model had all the input for its next call

    @property
    def is_working(self) -> bool:
        return bool(self.out.open_turn) and self.pending_status is None

    def end_if_finished(self, otherwise: Status | None = None) -> None:
        """End the turn with its pending status. If it has none, end it with `otherwise`, or leave it open."""
        if status := self.pending_status or otherwise:
            self.out.end_turn_at_last_activity(status)
        self.pending_status = None

    def resume(self) -> None:
        """Note that the work continues, and reopen the last turn if it was ended too early."""
        self.pending_status = None
        turn = self.out.turn
        if turn and not self.out.open_turn and turn.id >= self.out.head.own_from:
            self.out.reopen_turn()

    def cancel(self) -> None:
        """Note that a working turn will end as aborted. It stays open, and a turn that has finished is not changed."""
        if self.is_working:
            self.pending_status = Status.ABORTED
            self.out.note_activity()

    def record_error(self, error: str) -> None:
        """Fail the turn if it is still working. Otherwise end it as it was, and record the error as an event.

        An error after the work has finished comes from a slash command.
        """
        self.end_if_finished()
        if self.out.open_turn:
            self.out.end_turn(Status.FAILED, error)
        else:
            self.out.event(Kind.ERROR, error)
