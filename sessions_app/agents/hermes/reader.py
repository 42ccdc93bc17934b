"""Turn Hermes's messages into a transcript. Turns are not marked, so they are worked out from the roles."""

from typing import Any

from sessions_app.agents.base import Reader
from sessions_app.agents.hermes import background, messages, tools, totals
from sessions_app.agents.hermes.messages import parse_time
from sessions_app.agents.processes import Processes
from sessions_app.lib.json_values import as_int, as_object, as_objects, as_text, parse_arguments, text_of
from sessions_app.recorder import Recorder
from sessions_app.transcript import Json, Kind, Outcome, Purpose, Relation, Status, ToolKind

# No model answers faster than this. A smaller gap means that the whole turn got its times when it ended.
MIN_ANSWER_MS = 30
# Hermes itself writes these as assistant messages.
INTERRUPTED_PREFIX = "Operation interrupted"
GAVE_UP_PREFIXES = ("I apologize, but I encountered repeated errors", "I apologize, but I encountered an error")
FAILED_FINISH_REASONS = ("error", "content_filter")


class HermesReader(Reader):
    late_facts = ("session", "usage", "snapshot")

    def __init__(self, out: Recorder, facts: Json) -> None:
        super().__init__(out, facts)
        self.writes_whole_turns = False
        self.has_real_times = True  # false if this turn's timestamps only say when it was saved
        self.previous_time: int | None = None  # the time of the previous message
        self.in_inherited_messages = False
        self.undone_from = 0  # the first event of the current series of undone messages
        self.is_interrupted = False  # the user interrupted a tool, and the model has said nothing since
        self.was_nudged = False  # Hermes told the model to continue
        self.step_count_by_model: dict[str, int] = {}
        self.processes = Processes(out)

    def feed(self, record: Json) -> None:
        out = self.out
        role = as_text(record.get("role"))
        out.begin_line(role, parse_time(record.get("timestamp", record.get("started_at"))), as_int(record.get("id")))
        if role in ("session", "session_meta"):
            self.read_header(record)
        elif role == "system":
            if text := messages.text_in(record):
                out.set_session(cwd=messages.cwd_in_system_prompt(text) or None)
                out.set_branch(messages.branch_in_system_prompt(text))
                out.event(Kind.CONTEXT, text, "system prompt")
        elif role not in ("user", "assistant", "tool"):
            out.event(Kind.UNKNOWN, label=role)
        elif not record.get(messages.COPY):
            self.read_message(role, record)

    def finish(self) -> None:
        out = self.out
        session = as_object(self.facts.get("session"))
        snapshot = as_object(self.facts.get("snapshot"))
        usage = as_objects(self.facts.get("usage"))
        out.begin_line("session", self.previous_time)
        if self.in_inherited_messages:
            self.end_inherited_messages()
        self.end_last_turn(session)
        # A snapshot's messages have no times, so only its own update time shows how recent they are.
        written_at = parse_time(snapshot.get("last_updated")) if self.previous_time is None else None
        if written_at and (out.open_turn or out.head.updated_at is None):
            out.extend_session_to(written_at)
        out.detach_turn()  # the title and the totals belong to the whole session
        latest = totals.latest_main_row(usage)
        model = as_text(latest.get("model")) or as_text(snapshot.get("model"))
        out.set_session(cwd=as_text(session.get("cwd")) or None, model=model or None)
        out.title(session.get("title"))
        self.record_totals(session, usage)
        # The provider is set last, so that a total that names no provider does not get this one.
        out.set_session(provider=as_text(latest.get("billing_provider") or session.get("billing_provider")))

    def record_totals(self, session: Json, usage: list[Json]) -> None:
        out = self.out
        most_used_model = max(self.step_count_by_model, key=self.step_count_by_model.__getitem__, default="")
        for total in totals.usage_totals(session, usage):
            out.begin_line("session", total.time or out.head.updated_at or out.head.started_at)
            out.usage(total.tokens, Purpose.TOTAL, total.model or most_used_model, billing=total.billing)

    def read_header(self, record: Json) -> None:
        out = self.out
        out.set_session(model=as_text(record.get("model")) or None)
        self.writes_whole_turns = bool(record.get(messages.WHOLE_TURNS)) or out.type == "session_meta"
        relation = Relation.SUBAGENT if record.get(messages.RELATION) == "subagent" else Relation.FORK
        out.set_parent(as_text(record.get("parent_session_id")), relation)
        out.event(Kind.NOTE)

    def read_message(self, role: str, record: Json) -> None:
        out = self.out
        is_inherited = bool(record.get(messages.INHERITED))
        if self.in_inherited_messages and not is_inherited:
            self.end_inherited_messages()
        self.in_inherited_messages = is_inherited
        content = messages.content_of(record)
        text = text_of(content)
        if summary := messages.summary_in(record):
            out.compaction(summary.text)
            text = summary.rest
            if record.get(messages.MERGED_COPY) or not (text or record.get("tool_calls")):
                # The next step starts after the compaction, so its time does not include the compaction.
                self.previous_time = max(self.previous_time or 0, out.time or 0) or None
                return
        if role == "user" and self.is_interrupted:
            self.end_turn_at_previous_message(Status.ABORTED)
        if not record.get(messages.UNDONE):
            self.undone_from = 0
        elif not self.undone_from:
            self.undone_from = out.head.event_count + 1
        if role == "user":
            self.read_user_message(record, text, self.save_images(content))
        elif role == "assistant":
            self.read_assistant_message(record, text)
        else:
            self.read_tool_result(record.get("tool_call_id"), tools.parse_result(text), self.save_images(content))
        if self.undone_from:
            out.undo(self.undone_from)
        self.previous_time = out.time

    def save_images(self, content: Any) -> list[str]:
        """Store the images in a message's content, and return their names."""
        return [self.out.inline_image(url) for url in messages.images_in(content)]

    # Turns

    def start_turn(self, started_at: int | None) -> None:
        self.has_real_times = not (self.writes_whole_turns or self.in_inherited_messages or started_at is None)
        self.is_interrupted = False
        self.was_nudged = False
        out = self.out
        out.start_turn()
        out.set_turn_start(started_at if self.has_real_times else None)
        if self.has_real_times and started_at:  # the gateway's first message arrives before its session is created
            out.set_session_start(min(started_at, out.head.started_at or started_at))

    def end_turn_at_previous_message(self, status: Status) -> None:
        with self.out.at_time(self.previous_time):
            self.out.end_turn(status)
        self.is_interrupted = False

    def end_inherited_messages(self) -> None:
        """Mark all events so far as inherited from the parent session."""
        self.end_turn_at_previous_message(Status.INTERRUPTED)
        self.out.mark_inherited()
        self.step_count_by_model.clear()

    def end_last_turn(self, session: Json) -> None:
        """End a turn that is still open at the end of the log, unless it may still be running."""
        # An end time before the last message is left over from before the session was resumed.
        last_activity = self.previous_time or self.out.head.updated_at or 1
        has_ended = (parse_time(session.get("ended_at")) or 0) >= last_activity
        if self.is_interrupted:
            self.out.end_turn(Status.ABORTED)
        elif has_ended and session.get("end_reason") == "compression":
            self.out.end_turn(Status.COMPLETED)  # its work continues in the next session
        elif has_ended or (self.previous_time and not self.has_real_times):
            self.out.end_turn(Status.INTERRUPTED)

    # Messages

    def read_user_message(self, record: Json, text: str, images: list[str]) -> None:
        out = self.out
        if text.startswith(messages.REPORT_PREFIX):
            if not out.open_turn:
                self.start_turn(out.time)
            out.event(Kind.REPORT, text, as_text(record.get(messages.CHILD)))
            return
        added, typed = messages.split_prompt(text)
        skill = messages.SKILL.match(added[-1][1]) if added else None
        if typed or images or skill:
            self.start_turn(out.time)
        else:
            self.was_nudged = any(name == messages.NUDGE for name, _ in added)
        self.record_model_switches([as_text(record.get("api_content")), *(note for _, note in added)])
        if skill and skill[1]:
            out.event(Kind.COMMAND, f"/{skill[1]}")
        for name, note in added:
            out.event(Kind.CONTEXT, note, name)
            self.processes.report(background.updates_from_notification(note))
        if typed or images:
            out.prompt(typed, images)

    def record_model_switches(self, notes: list[str]) -> None:
        for note in notes:
            switch = messages.MODEL_SWITCH.match(note)
            if switch and switch[1] != self.out.head.model:
                self.out.set_session(model=switch[1])
                self.out.event(Kind.SETTING, switch[1], "model")

    def read_assistant_message(self, record: Json, text: str) -> None:
        out = self.out
        calls = messages.calls_in(record)
        finish_reason = record.get("finish_reason")
        if not finish_reason and not calls and text.startswith((INTERRUPTED_PREFIX, *GAVE_UP_PREFIXES)):
            self.is_interrupted = False
            if text.startswith(GAVE_UP_PREFIXES):
                out.end_turn(Status.FAILED, text)
            else:
                out.end_turn(Status.ABORTED)
            return
        self.start_step()
        reasoning = as_text(record.get("reasoning")) or as_text(record.get("reasoning_content"))
        encrypted = record.get("codex_reasoning_items") or record.get("reasoning_details")
        out.reasoning(reasoning, encrypted=bool(encrypted))
        # An interrupted reply has no finish reason. Neither has the reply to a nudge at the iteration limit.
        interrupted = self.has_real_times and not (finish_reason or calls or self.was_nudged)
        out.reply(text, cut_short=interrupted or finish_reason == "length")
        self.is_interrupted = False
        self.was_nudged = False
        for call in calls:
            function = as_object(call.get("function")) or call
            name = as_text(function.get("name"))
            arguments = parse_arguments(function.get("arguments"))
            tool_call = out.call(call.get("id"), name, arguments, tools.describe(name, arguments))
            if not self.has_real_times:
                out.set_call_start(tool_call, None)
        if finish_reason in FAILED_FINISH_REASONS and not calls:
            out.end_turn(Status.FAILED, f"The model stopped with: {finish_reason}")
        elif not calls and finish_reason != "incomplete":
            out.end_turn(Status.ABORTED if interrupted else Status.COMPLETED)

    def start_step(self) -> None:
        out = self.out
        if self.was_nudged and out.turn and not out.open_turn:
            out.reopen_turn()
        elif not out.open_turn:
            self.start_turn(self.previous_time)
        turn = out.open_turn
        answer_ms = (out.time or 0) - (self.previous_time or 0)
        if turn and not turn.steps and answer_ms < MIN_ANSWER_MS:
            self.has_real_times = False
            out.set_turn_start(None)
        step = out.start_step(self.previous_time)
        out.set_step_start(self.previous_time if self.has_real_times else None)
        out.replied()
        self.step_count_by_model[step.model] = self.step_count_by_model.get(step.model, 0) + 1

    def read_tool_result(self, key: Any, result: tools.ToolResult, images: list[str]) -> None:
        out = self.out
        if approval := tools.find_approval(result):
            outcome, reason = approval
            out.ask(key, key, reason=reason, timed=False)
            if outcome is not Outcome.PENDING:
                out.decide(key, outcome)
        pending_call = out.find_call(key)
        is_poll = bool(pending_call and pending_call.name == "process")  # it reports another call's exit code
        process_id = (
            background.started_process_id(result.fields) if pending_call and pending_call.kind == ToolKind.SHELL else ""
        )
        call = out.result(
            key,
            result.text,
            error=tools.is_failed(result),
            rejected=tools.is_refused(result),
            exit_code=None if is_poll else tools.exit_code(result),
            changes=tools.changes_made(result) if pending_call and pending_call.kind == ToolKind.EDIT else (),
            images=images,
            running=bool(process_id),
        )
        if call and process_id:
            self.processes.start(process_id, call.key)
        elif call and is_poll:
            self.processes.report(background.updates_from_poll(call.subject, result.fields))
        if call and call.kind == ToolKind.TODO and "todos" in result.fields:
            out.todos(result.fields["todos"])
        if result.hint:
            out.event(Kind.CONTEXT, result.hint, "tool hint")
        reports_on_other_call = is_poll and result.fields
        if tools.is_interrupted(result) and not reports_on_other_call:
            self.is_interrupted = True
