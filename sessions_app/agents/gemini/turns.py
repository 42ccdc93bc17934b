"""Where turns end, which the log never says."""

from sessions_app.recorder import Recorder
from sessions_app.transcript import Kind, Status


class Turns:
    """A reply is first written without its tool calls, so a turn stays open until something else begins."""

    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.ending: Status | None = None  # how the turn ends if no more of it follows
        self.ready_at: int | None = None  # when the model had all it needed for its next call

    @property
    def at_work(self) -> bool:
        return bool(self.out.open_turn) and self.ending is None

    def settle(self, otherwise: Status | None = None) -> None:
        """End the turn if it looks over, or else as `otherwise`."""
        if status := self.ending or otherwise:
            self.out.end_turn_in_hindsight(status)
        self.ending = None

    def go_on(self) -> None:
        self.ending = None
        turn = self.out.turn
        if turn and not self.out.open_turn and turn.id >= self.out.head.own_from:
            self.out.reopen_turn()

    def cancel(self) -> None:
        if self.at_work:
            self.ending = Status.ABORTED
            self.out.alive()

    def fail(self, error: str) -> None:
        """Slash commands report errors too, and those are no fault of the turn before them."""
        self.settle()
        if self.out.open_turn:
            self.out.end_turn(Status.FAILED, error)
        else:
            self.out.event(Kind.ERROR, error)
