"""Turns, steps, and the spans of time inside them."""

from typing import Any

from sessions_app.lib.json_values import as_text
from sessions_app.recorder.events import EventRecorder, preview
from sessions_app.transcript import Kind, Part, Span, Status, Step, Turn


class TurnRecorder(EventRecorder):
    def __init__(self) -> None:
        super().__init__()
        self._unfinished: list[Span] = []

    def start_turn(self) -> Turn:
        self._close_turn(Status.INTERRUPTED)
        number = self.head.event_count + 1
        self.turn = Turn(number, number, self.turn.number + 1 if self.turn else 1, self.time, self.time)
        self.open_turn, self.head.status = self.turn, Status.RUNNING
        self.amend(self.turn)
        self.event(Kind.TURN)
        return self.turn

    def end_turn(self, status: Status, error: str = "") -> None:
        if error:
            self.event(Kind.ERROR, error)
        if turn := self.open_turn:
            turn.error = preview(as_text(error))
            self.event(Kind.TURN_END, label=status)
            self._close_turn(status)

    def end_turn_in_hindsight(self, status: Status, error: str = "") -> None:
        """The open turn, if any, turns out to be over, and so it ended with its last sign of life."""
        if turn := self.open_turn:
            now, self.time = self.time, turn.ended_at
            self.end_turn(status, error)
            self.time = now

    def reopen_turn(self) -> None:
        """For logs without end markers, when work goes on after what looked like the end."""
        if self.turn:
            self.turn.status = self.head.status = Status.RUNNING
            self.open_turn, self.turn.error = self.turn, ""

    def set_turn_start(self, time: int | None) -> None:
        """Correct when the open turn began. None means that the log does not tell."""
        if self.open_turn:
            self.open_turn.started_at = time

    def set_turn_prompt(self, text: str) -> None:
        """Name the open turn after something other than a prompt, such as a slash command."""
        if self.open_turn:
            self.open_turn.prompt = preview(text)

    def detach_turn(self) -> None:
        """Make the following events belong to no turn, without ending the open one. Only for `Reader.finish`."""
        self.turn = self.open_turn = self.step = None

    def _close_turn(self, status: Status) -> None:
        if turn := self.open_turn:
            self.open_turn, self.step, turn.status = None, None, status
            self._unfinished.clear()
            if turn.id >= self.head.own_from:
                self.head.status = status

    def start_step(self, started_at: int | None = None) -> Step:
        """A model call begins: now, or at `started_at` where a log only shows it once it has answered."""
        turn = self.open_turn or self.start_turn()
        self._leave_step()
        turn.steps += 1
        number, started_at = self.head.event_count + 1, self._corrected(started_at) or self.time
        self.step = Step(number, turn.id, turn.steps, self.head.model, self.context_window, started_at, self.time)
        turn.spans[number] = Span(Part.MODEL, started_at)
        self.amend(self.step)
        self.event(Kind.STEP)
        return self.step

    def end_step(self) -> None:
        self.event(Kind.STEP_END)
        self._leave_step()

    def detach_step(self) -> None:
        """Make the following events belong to no step, without recording an end of the open one."""
        self.step = None

    def set_step_start(self, time: int | None) -> None:
        """Correct when the open step began. None means that the log does not tell."""
        if self.step:
            self.step.started_at = time

    def set_step_model(self, model: str) -> None:
        """Name the model that the open step asks, without making it the session's model."""
        if self.step:
            self.step.model = model

    def set_first_token_time(self, step: Step, time: int | None) -> None:
        """Set when the model began to answer. The step may already have ended."""
        step.first_token_at = time
        self.amend(step)

    def set_text_time(self, step: Step, time: int | None) -> None:
        """Set when the model's reasoning ended and its text began."""
        step.text_at = time
        self.amend(step)

    def set_arguments_time(self, step: Step, time: int | None) -> None:
        """Set when the model began to write the arguments of its tool calls."""
        step.arguments_at = time
        self.amend(step)

    def _leave_step(self) -> None:
        if self.step and self.step.replied_at is None:
            self._end_span(self.step.id, self.step.ended_at)
        # A call that was never answered must not claim the time of the steps after it.
        for span in self._unfinished:
            span.end = span.end or span.start
        self._unfinished.clear()
        self.step = None

    def replied(self, model: Any = None) -> Step:
        """The model's answer, or one more block of it, has arrived. The step returned may be given more times."""
        step = self.step or self.start_step()
        self.head.model = step.model = as_text(model) or step.model
        step.replied_at, step.context_window = self.time, self.context_window
        self._end_span(step.id, self.time)
        self.alive()
        return step

    def _start_span(self, number: int, part: Part, start: int | None) -> None:
        if turn := self.open_turn:
            turn.spans[number] = span = Span(part, start)
            self._unfinished.append(span)

    def _end_span(self, number: int, end: int | None) -> None:
        if self.turn and (span := self.turn.spans.get(number)):
            span.end = end or span.start
