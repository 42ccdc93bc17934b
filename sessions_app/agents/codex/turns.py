"""Find where turns begin and end, and which of them were undone."""

from dataclasses import dataclass

from sessions_app.agents.codex.steps import Steps
from sessions_app.lib.json_values import as_int, as_text, dig, parse_or_none
from sessions_app.recorder import Recorder
from sessions_app.transcript import Json, Kind, Status

MAX_UNDOABLE_TURNS = 500


@dataclass(slots=True)
class TurnStart:
    """Where a turn began, kept in case it is undone."""

    event: int
    ordinal: int | None
    has_prompt: bool = False


class Turns:
    """Starts and ends turns. Older generations do not log their bounds, so those are inferred."""

    def __init__(self, out: Recorder, steps: Steps) -> None:
        self.out = out
        self.steps = steps
        self.key: str | None = None  # the open turn's id; None if its start was not logged, so its end will not be
        self.undoable: list[TurnStart] = []  # the latest turns that are not undone
        self.has_prompt = False
        self.ended_with_reply = False  # the model's last item was a final reply, and not a tool call
        self.had_error = False

    def start(self, key: str | None) -> None:
        """Start a turn, after closing the open one."""
        self.close()
        self.key = key
        self.has_prompt = self.ended_with_reply = self.had_error = False
        self.undoable.append(TurnStart(self.out.start_turn().id, self.out.seq))
        del self.undoable[:-MAX_UNDOABLE_TURNS]
        self.steps.first_step = None
        self.steps.mark_new_input()

    def record_prompt(self, text: str, images: list[str]) -> None:
        """Record a prompt. It joins the open turn if that turn's start was logged, and otherwise starts one."""
        out = self.out
        if self.key is None or not out.open_turn:
            self.start(None)
        elif out.step:
            out.end_step()
        out.prompt(text, images)
        self.has_prompt = self.undoable[-1].has_prompt = True
        self.ended_with_reply = False
        self.steps.mark_new_input()

    def close(self) -> None:
        """End the open turn, whose end was not logged."""
        self.steps.flush()
        unfinished = Status.FAILED if self.had_error else Status.INTERRUPTED
        self.out.end_turn_at_last_activity(
            Status.COMPLETED if self.key is None and self.ended_with_reply else unfinished
        )
        self.key = None

    def close_if_over(self) -> None:
        """End a turn without logged bounds if its last item was a final reply or an error."""
        if self.key is None and (self.ended_with_reply or self.had_error):
            self.close()

    def on_completed(self, end: Json) -> None:
        """End the turn as completed, or as failed if it has an error or no answer."""
        error = _error_message(dig(end, "error", "message") or end.get("error"))
        # Before pagination, a prompt left without an answer is the only sign of failure.
        unanswered = self.has_prompt and not (end.get("last_agent_message") or self.ended_with_reply)
        failed = end.get("error") or (unanswered and (self.had_error or self.out.seq is None))
        self.end(end, Status.FAILED if failed else Status.COMPLETED, error)

    def on_aborted(self, end: Json) -> None:
        self.end(end, Status.ABORTED)

    def end(self, end: Json, status: Status, error: str = "") -> None:
        """End the open turn, unless the end event belongs to another turn."""
        if self.key and end.get("turn_id") not in (None, self.key):
            return
        self.steps.flush()
        self.steps.set_first_token_from_turn_end(end)
        self.out.end_turn(status, error)
        self.key = None

    def on_error(self, event: Json) -> None:
        """Record an error, and remember it so that the turn can end as failed. The turn stays open."""
        self.out.event(Kind.ERROR, _error_message(event.get("message")))
        self.had_error = True

    def on_rolled_back(self, event: Json) -> None:
        """Undo the last `num_turns` turns that have a prompt, and all turns between and after them."""
        prompted = [start for start in self.undoable if start.has_prompt]
        count = as_int(event.get("num_turns")) or 0
        if count > 0:
            self.undo(prompted[-count:])

    def undo_from_ordinal(self, ordinal: int) -> None:
        """Undo the turns that began at or after the line with this ordinal."""
        self.undo([start for start in self.undoable if start.ordinal is not None and start.ordinal >= ordinal])

    def undo(self, starts: list[TurnStart]) -> None:
        """Close the open turn, and undo everything from the first of these turns on."""
        self.close()
        if starts:
            del self.undoable[self.undoable.index(starts[0]) :]
            self.out.undo(starts[0].event)


def _error_message(error: object) -> str:
    """Return an error's message. Codex passes on the service's own errors as JSON text."""
    text = as_text(error)
    if not text:
        return ""
    return as_text(dig(parse_or_none(text), "error", "message")) or text
