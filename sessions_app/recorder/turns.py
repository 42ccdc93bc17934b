"""Record turns, steps, and the spans of time inside them."""

from typing import Any

from sessions_app.lib.json_values import as_text
from sessions_app.recorder.events import EventRecorder, preview
from sessions_app.transcript import Kind, Span, Status, Step, TimePart, Turn


class TurnRecorder(EventRecorder):
    """Adds turns and steps. At most one of each is open at a time."""

    def __init__(self) -> None:
        super().__init__()
        self._step_spans: list[Span] = []  # begun since the last step ended

    def start_turn(self) -> Turn:
        """Start a turn. A turn that is still open counts as interrupted."""
        self._close_turn(Status.INTERRUPTED)
        event_number = self.head.event_count + 1
        turn_number = self.turn.number + 1 if self.turn else 1
        self.turn = self.open_turn = Turn(event_number, event_number, turn_number, self.time, self.time)
        self.head.status = Status.RUNNING
        self.save_record(self.turn)
        self.event(Kind.TURN)
        return self.turn

    def end_turn(self, status: Status, error: str = "") -> None:
        """End the open turn, if there is one. An error is recorded in either case."""
        if error:
            self.event(Kind.ERROR, error)
        if turn := self.open_turn:
            turn.error = preview(as_text(error))
            self.event(Kind.TURN_END, label=status)
            self._close_turn(status)

    def end_turn_at_last_activity(self, status: Status, error: str = "") -> None:
        """End the open turn at the time of its last activity, because a later line shows that it was over."""
        if turn := self.open_turn:
            with self.at_time(turn.ended_at):
                self.end_turn(status, error)

    def reopen_turn(self) -> None:
        """Open the latest turn again, because work went on after what looked like its end."""
        if self.turn:
            self.turn.status = self.head.status = Status.RUNNING
            self.turn.error = ""
            self.open_turn = self.turn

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
        """Close the open turn without an event. Its status becomes the session's, unless the turn is inherited."""
        if turn := self.open_turn:
            turn.status = status
            self.open_turn = self.step = None
            self._step_spans.clear()
            if turn.id >= self.head.own_from:
                self.head.status = status

    def start_step(self, started_at: int | None = None) -> Step:
        """Start a model call. Give `started_at` if the log shows the call only after it was answered."""
        turn = self.open_turn or self.start_turn()
        self._close_step()
        turn.steps += 1
        number = self.head.event_count + 1
        started_at = self._correct_time(started_at) or self.time
        self.step = Step(number, turn.id, turn.steps, self.head.model, self.context_window, started_at, self.time)
        turn.spans[number] = Span(TimePart.MODEL, started_at)
        self.save_record(self.step)
        self.event(Kind.STEP)
        return self.step

    def end_step(self) -> None:
        self.event(Kind.STEP_END)
        self._close_step()

    def end_step_at_last_activity(self) -> None:
        """End the open step, if there is one, at the time of its last activity."""
        if step := self.step:
            with self.at_time(step.ended_at):
                self.end_step()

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
        self.save_record(step)

    def set_text_time(self, step: Step, time: int | None) -> None:
        """Set when the model's reasoning ended and its text began."""
        step.text_at = time
        self.save_record(step)

    def set_arguments_time(self, step: Step, time: int | None) -> None:
        """Set when the model began to write the arguments of its tool calls."""
        step.arguments_at = time
        self.save_record(step)

    def _close_step(self) -> None:
        """Close the open step and its spans, without an event."""
        if self.step and self.step.replied_at is None:
            self._end_span(self.step.id, self.step.ended_at)
        # A call without a result gets no time, or it would cover all later steps.
        for span in self._step_spans:
            span.end = span.end or span.start
        self._step_spans.clear()
        self.step = None

    def replied(self, model: Any = None) -> Step:
        """Note that the model's answer, or one more block of it, has arrived, and return its step."""
        step = self.step or self.start_step()
        self.head.model = step.model = as_text(model) or step.model
        step.replied_at = self.time
        step.context_window = self.context_window
        self._end_span(step.id, self.time)
        self.note_activity()
        return step

    def _start_span(self, number: int, part: TimePart, start: int | None) -> None:
        """Start a span in the open turn. `number` is the event that begins it."""
        if turn := self.open_turn:
            turn.spans[number] = span = Span(part, start)
            self._step_spans.append(span)

    def _end_span(self, number: int, end: int | None) -> None:
        """End the span that began at event `number`. Without a time, the span gets no length."""
        span = self.turn.spans.get(number) if self.turn else None
        if span:
            span.end = end or span.start
