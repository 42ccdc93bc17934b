"""Where turns begin and end, and which of them were taken back."""

from dataclasses import dataclass

from sessions_app.agents.codex.steps import Steps
from sessions_app.lib.json_values import as_int, as_text, dig, parse_or_none
from sessions_app.recorder import Recorder
from sessions_app.transcript import Json, Kind, Status

MOST_UNDONE = 500


@dataclass(slots=True)
class Start:
    event: int
    ordinal: int | None
    prompted: bool = False


class Turns:
    def __init__(self, out: Recorder, steps: Steps) -> None:
        self.out, self.steps = out, steps
        self.key: str | None = None  # None where no line marks the turn's start, and so none will mark its end
        self.standing: list[Start] = []  # the latest turns that are not undone
        self.prompted = False
        self.concluded = False  # the model's last word was a reply, not a tool call
        self.errored = False

    def start(self, key: str | None) -> None:
        self.close()
        self.key, self.prompted, self.concluded, self.errored = key, False, False, False
        self.standing.append(Start(self.out.start_turn().id, self.out.seq))
        del self.standing[:-MOST_UNDONE]
        self.steps.first = None
        self.steps.boundary()

    def prompt(self, text: str, images: list[str]) -> None:
        out = self.out
        if self.key is None or not out.open_turn:
            self.start(None)
        elif out.step:
            out.end_step()
        out.prompt(text, images)
        self.prompted = self.standing[-1].prompted = True
        self.concluded = False
        self.steps.boundary()

    def close(self) -> None:
        """End a turn that has no end of its own."""
        self.steps.settle()
        unfinished = Status.FAILED if self.errored else Status.INTERRUPTED
        self.out.end_turn_in_hindsight(Status.COMPLETED if self.key is None and self.concluded else unfinished)
        self.key = None

    def close_if_over(self) -> None:
        if self.key is None and (self.concluded or self.errored):
            self.close()

    def completed(self, end: Json) -> None:
        error = _message(dig(end, "error", "message") or end.get("error"))
        # Before pagination, a prompt left without an answer is the only sign of failure.
        unanswered = self.prompted and not (end.get("last_agent_message") or self.concluded)
        failed = end.get("error") or (unanswered and (self.errored or self.out.seq is None))
        self.end(end, Status.FAILED if failed else Status.COMPLETED, error)

    def aborted(self, end: Json) -> None:
        self.end(end, Status.ABORTED)

    def end(self, end: Json, status: Status, error: str = "") -> None:
        if self.key and end.get("turn_id") not in (None, self.key):
            return
        self.steps.settle()
        self.steps.time_first_token(end)
        self.out.end_turn(status, error)
        self.key = None

    def error(self, event: Json) -> None:
        self.out.event(Kind.ERROR, _message(event.get("message")))
        self.errored = True

    def rolled_back(self, event: Json) -> None:
        """Only turns with a prompt are counted, and those between them go too."""
        prompted = [start for start in self.standing if start.prompted]
        if (count := as_int(event.get("num_turns")) or 0) > 0:
            self.undo(prompted[-count:])

    def rewound(self, ordinal: int) -> None:
        self.undo([start for start in self.standing if start.ordinal is not None and start.ordinal >= ordinal])

    def undo(self, starts: list[Start]) -> None:
        self.close()
        if starts:
            del self.standing[self.standing.index(starts[0]) :]
            self.out.undo(starts[0].event)


def _message(error: object) -> str:
    """The service's own errors are passed on as JSON."""
    text = as_text(error)
    return as_text(dig(parse_or_none(text), "error", "message")) or text if text else ""
