"""Hold each request for approval until its tool call, which the log has only after the answer."""

from dataclasses import dataclass

from sessions_app.lib.json_values import as_object, as_text, dig
from sessions_app.recorder import LinePosition, Recorder, put_bounded
from sessions_app.transcript import Json, Outcome

OUTCOMES = {"approved": Outcome.ALLOWED, "rejected": Outcome.DENIED, "cancelled": Outcome.CANCELLED}


@dataclass(slots=True)
class Request:
    id: str
    tool: str
    reason: str
    position: LinePosition
    asked_at: int | None  # None if the log has only the answer
    answer: tuple[Outcome, LinePosition] | None = None


class Approvals:
    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.requests: dict[str, Request] = {}  # by the key of the call

    def read_request(self, record: Json) -> None:
        if record.get("kind") == "approval":  # the other kinds are the model's questions
            self.hold(record, as_object(record.get("request")), self.out.time)

    def read_answer(self, record: Json) -> None:
        for request in self.requests.values():
            if request.id == record.get("id"):
                self.set_answer(request, dig(record, "response", "decision") or "cancelled")

    def read_summary(self, record: Json) -> None:
        """Read the line that repeats an answer. Older logs have only this one."""
        request = self.requests.get(as_text(record.get("toolCallId"))) or self.hold(record, record, None)
        if not request.answer:
            self.set_answer(request, dig(record, "result", "decision"))

    def hold(self, record: Json, details: Json, asked_at: int | None) -> Request:
        key = as_text(record.get("toolCallId"))
        self.record(key)  # a call can be asked about twice
        tool = as_text(details.get("toolName"))
        reason = as_text(details.get("action"))
        request = Request(as_text(record.get("id")), tool, reason, self.out.current_position(), asked_at)
        put_bounded(self.requests, key, request)
        return request

    def set_answer(self, request: Request, decision: object) -> None:
        request.answer = OUTCOMES.get(as_text(decision), Outcome.UNKNOWN), self.out.current_position()

    def asked_at(self, key: str) -> int | None:
        return self.requests[key].asked_at if key in self.requests else None

    def record(self, key: str) -> None:
        """Record the request that is held for a call, with its answer."""
        out = self.out
        request = self.requests.pop(key, None)
        if not request:
            return
        with out.at_position(request.position):
            out.ask(key, key, request.tool, request.reason, timed=request.asked_at is not None)
        if request.answer:
            outcome, position = request.answer
            with out.at_position(position):
                out.decide(key, outcome)

    def record_all(self) -> None:
        """Record the requests whose calls have not come."""
        for key in list(self.requests):
            self.record(key)

    def cancel_open(self) -> None:
        for request in self.requests.values():
            if not request.answer:
                self.set_answer(request, "cancelled")
