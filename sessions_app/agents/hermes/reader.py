"""Hermes's messages as a transcript. They have no markers for turns, so those are told from the roles."""

from typing import Any

from sessions_app.agents.base import Reader
from sessions_app.agents.hermes import background, messages, tools, totals
from sessions_app.agents.hermes.messages import time_of
from sessions_app.agents.processes import Processes
from sessions_app.lib.json_values import as_int, as_object, as_objects, as_text, parse_arguments, text_of
from sessions_app.recorder import Recorder
from sessions_app.transcript import Json, Kind, Outcome, Purpose, Relation, Status, ToolKind

# No model answers this fast, so such an answer was stamped together with its prompt when the turn had ended.
FASTEST_ANSWER_MS = 30
# What Hermes itself writes in the model's place.
STOPPED = "Operation interrupted"
GAVE_UP = ("I apologize, but I encountered repeated errors", "I apologize, but I encountered an error")
FAILED_FINISHES = ("error", "content_filter")


class HermesReader(Reader):
    late_facts = ("session", "usage", "snapshot")

    def __init__(self, out: Recorder, facts: Json) -> None:
        super().__init__(out, facts)
        self.whole_turns = False
        self.timed = True  # whether this turn's stamps say when things happened
        self.previous: int | None = None  # the time of the message before
        self.inheriting = False
        self.undone_from = 0
        self.stopped = False  # the person interrupted a tool, and the model has said nothing since
        self.nudged = False  # Hermes told the model to go on
        self.steps_by_model: dict[str, int] = {}
        self.processes = Processes(out)

    def feed(self, record: Json) -> None:
        out, role = self.out, as_text(record.get("role"))
        out.at(role, time_of(record.get("timestamp", record.get("started_at"))), as_int(record.get("id")))
        if role in ("session", "session_meta"):
            self.header(record)
        elif role == "system":
            if text := messages.text_in(record):
                out.head.cwd = messages.directory_in(text) or out.head.cwd
                out.event(Kind.CONTEXT, text, "system prompt")
        elif role not in ("user", "assistant", "tool"):
            out.event(Kind.UNKNOWN, label=role)
        elif not record.get(messages.COPY):
            self.message(role, record)

    def finish(self) -> None:
        out, head = self.out, self.out.head
        session, snapshot = as_object(self.facts.get("session")), as_object(self.facts.get("snapshot"))
        usage = as_objects(self.facts.get("usage"))
        out.at("session", self.previous)
        if self.inheriting:
            self.leave_parent()
        self.settle_last_turn(session)
        # A snapshot's messages have no times, so its own is the only sign of their age.
        written_at = time_of(snapshot.get("last_updated")) if self.previous is None else None
        if written_at and (out.open_turn or head.updated_at is None):
            head.updated_at = max(written_at, head.updated_at or 0)
        out.turn = out.open_turn = out.step = None  # what follows is of the whole session, even while a turn is open
        head.cwd = as_text(session.get("cwd")) or head.cwd
        latest = totals.latest_row(usage)
        head.model = as_text(latest.get("model")) or as_text(snapshot.get("model")) or head.model
        out.title(session.get("title"))
        busiest = max(self.steps_by_model, key=self.steps_by_model.__getitem__, default="")
        for total in totals.sums(session, usage):
            out.at("session", total.time or head.updated_at or head.started_at)
            out.usage(total.tokens, Purpose.TOTAL, total.model or busiest, billing=total.billing)
        # Set last, so that a sum which names no provider is not given this one.
        head.provider = as_text(latest.get("billing_provider") or session.get("billing_provider"))

    def header(self, record: Json) -> None:
        head = self.out.head
        head.model = as_text(record.get("model")) or head.model
        self.whole_turns = bool(record.get(messages.WHOLE_TURNS)) or self.out.type == "session_meta"
        if parent := as_text(record.get("parent_session_id")):
            head.parent_key = parent
            head.relation = Relation.SUBAGENT if record.get(messages.RELATION) == "subagent" else Relation.FORK
        self.out.event(Kind.NOTE)

    def message(self, role: str, record: Json) -> None:
        out = self.out
        if self.inheriting and not record.get(messages.INHERITED):
            self.leave_parent()
        self.inheriting = bool(record.get(messages.INHERITED))
        content = messages.content_of(record)
        text = text_of(content)
        if summary := messages.summary_in(record):
            out.compaction(summary.text)
            text = summary.rest
            if record.get(messages.MERGED_COPY) or not (text or record.get("tool_calls")):
                # The time spent on compacting is not the next step's.
                self.previous = max(self.previous or 0, out.time or 0) or None
                return
        if role == "user" and self.stopped:
            self.end_earlier_turn(Status.ABORTED)
        self.undone_from = (self.undone_from or out.head.event_count + 1) if record.get(messages.UNDONE) else 0
        if role == "user":
            self.user(record, text, self.images(content))
        elif role == "assistant":
            self.assistant(record, text)
        else:
            self.result(record.get("tool_call_id"), tools.read_result(text), self.images(content))
        if self.undone_from:
            out.undo(self.undone_from)
        self.previous = out.time

    def images(self, content: Any) -> list[str]:
        return [self.out.inline_image(address) for address in messages.images_in(content)]

    # Turns

    def start_turn(self, started_at: int | None) -> None:
        self.timed = not (self.whole_turns or self.inheriting or started_at is None)
        self.stopped = self.nudged = False
        self.out.start_turn().started_at = started_at if self.timed else None
        if self.timed and started_at:  # the gateway's first message arrives before its session is created
            self.out.head.started_at = min(started_at, self.out.head.started_at or started_at)

    def end_earlier_turn(self, status: Status) -> None:
        now, self.out.time = self.out.time, self.previous
        self.out.end_turn(status)
        self.out.time, self.stopped = now, False

    def leave_parent(self) -> None:
        self.end_earlier_turn(Status.INTERRUPTED)
        self.out.inherit()
        self.steps_by_model.clear()

    def settle_last_turn(self, session: Json) -> None:
        # An end that is older than the last message is from before the session was resumed.
        closed = (time_of(session.get("ended_at")) or 0) >= (self.previous or self.out.head.updated_at or 1)
        if self.stopped:
            self.out.end_turn(Status.ABORTED)
        elif closed and session.get("end_reason") == "compression":
            self.out.end_turn(Status.COMPLETED)  # its work goes on in the continuation
        elif closed or (self.previous and not self.timed):
            self.out.end_turn(Status.INTERRUPTED)

    # Messages

    def user(self, record: Json, text: str, images: list[str]) -> None:
        out = self.out
        if text.startswith(messages.REPORT):
            if not out.open_turn:
                self.start_turn(out.time)
            out.event(Kind.REPORT, text, as_text(record.get(messages.CHILD)))
            return
        injected, typed = messages.split_prompt(text)
        skill = messages.SKILL.match(injected[-1][1]) if injected else None
        if typed or images or skill:
            self.start_turn(out.time)
        else:
            self.nudged = any(name == messages.NUDGE for name, _ in injected)
        for note in (as_text(record.get("api_content")), *(note for _, note in injected)):
            if (switch := messages.MODEL_SWITCH.match(note)) and switch[1] != out.head.model:
                out.head.model = switch[1]
                out.event(Kind.SETTING, switch[1], "model")
        if skill and skill[1]:
            out.event(Kind.COMMAND, f"/{skill[1]}")
        for name, note in injected:
            out.event(Kind.CONTEXT, note, name)
            self.processes.report(background.notified_updates(note))
        if typed or images:
            out.prompt(typed, images)

    def assistant(self, record: Json, text: str) -> None:
        out, calls, finish = self.out, messages.calls_in(record), record.get("finish_reason")
        if not finish and not calls and text.startswith((STOPPED, *GAVE_UP)):
            gave_up, self.stopped = text.startswith(GAVE_UP), False
            out.end_turn(Status.FAILED if gave_up else Status.ABORTED, text if gave_up else "")
            return
        self.start_step()
        reasoning = as_text(record.get("reasoning")) or as_text(record.get("reasoning_content"))
        sealed = record.get("codex_reasoning_items") or record.get("reasoning_details")
        out.reasoning(reasoning, encrypted=bool(sealed))
        # The last words that Hermes asks for at its iteration limit have no finish reason either.
        interrupted = self.timed and not (finish or calls or self.nudged)
        out.reply(text, cut_short=interrupted or finish == "length")
        self.stopped = self.nudged = False
        for call in calls:
            function = as_object(call.get("function")) or call
            name, arguments = as_text(function.get("name")), parse_arguments(function.get("arguments"))
            made = out.call(call.get("id"), name, arguments, tools.describe(name, arguments))
            made.started_at = made.started_at if self.timed else None
        if finish in FAILED_FINISHES and not calls:
            out.end_turn(Status.FAILED, f"The model stopped with: {finish}")
        elif not calls and finish != "incomplete":
            out.end_turn(Status.ABORTED if interrupted else Status.COMPLETED)

    def start_step(self) -> None:
        out = self.out
        if self.nudged and out.turn and not out.open_turn:
            out.reopen_turn()
        elif not out.open_turn:
            self.start_turn(self.previous)
        turn, waited = out.open_turn, (out.time or 0) - (self.previous or 0)
        if turn and not turn.steps and waited < FASTEST_ANSWER_MS:
            self.timed, turn.started_at = False, None
        step = out.start_step(self.previous)
        step.started_at = self.previous if self.timed else None
        out.replied()
        self.steps_by_model[step.model] = self.steps_by_model.get(step.model, 0) + 1

    def result(self, key: Any, result: tools.Result, images: list[str]) -> None:
        out = self.out
        if approval := tools.approval(result):
            outcome, reason = approval
            out.ask(key, key, reason=reason, timed=False)
            if outcome is not Outcome.PENDING:
                out.decide(key, outcome)
        asked = out.held_call(key)
        polls = bool(asked and asked.name == "process")  # its exit code is that of another call
        process_id = background.started_id(result.fields) if asked and asked.kind == ToolKind.SHELL else ""
        call = out.result(
            key,
            result.text,
            error=tools.failed(result),
            rejected=tools.refused(result),
            exit_code=None if polls else tools.exit_code(result),
            changes=tools.changes_made(result) if asked and asked.kind == ToolKind.EDIT else (),
            images=images,
            running=bool(process_id),
        )
        if call and process_id:
            self.processes.start(process_id, call.key)
        elif call and polls:
            self.processes.report(background.polled_updates(call.subject, result.fields))
        if call and call.kind == ToolKind.TODO and "todos" in result.fields:
            out.todos(result.fields["todos"])
        if result.hint:
            out.event(Kind.CONTEXT, result.hint, "tool hint")
        self.stopped = self.stopped or (tools.interrupted(result) and not (polls and result.fields))
