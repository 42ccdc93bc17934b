"""Turn the lines of a Kimi Code CLI session, or of a subagent, into a transcript."""

from collections.abc import Callable
from typing import NamedTuple

from sessions_app.agents.base import Reader
from sessions_app.agents.kimi.calls import Calls
from sessions_app.agents.kimi.folder import MAIN_AGENT, agent_key
from sessions_app.agents.kimi.inputs import Inputs, is_typed, typed_command
from sessions_app.agents.kimi.records import MINOR_FAMILIES, time_of, unwrap
from sessions_app.agents.kimi.steps import Steps
from sessions_app.lib.json_values import as_int, as_object, as_objects, as_text, dig, text_of
from sessions_app.recorder import Recorder
from sessions_app.recorder.events import MAX_HELD
from sessions_app.transcript import Json, Kind, Relation, Status

TURN_STATUSES = {"completed": Status.COMPLETED, "cancelled": Status.ABORTED}


class TurnStart(NamedTuple):
    """A turn that the user can still take back."""

    id: int | None  # the log's own number
    event: int
    is_typed: bool


class KimiReader(Reader):
    late_facts = ("title",)

    def __init__(self, out: Recorder, facts: Json) -> None:
        super().__init__(out, facts)
        self.calls = Calls(out, as_text(facts.get("agent")) or MAIN_AGENT)
        self.steps = Steps(out)
        self.inputs = Inputs(out, self.calls)
        self.turn_starts: list[TurnStart] = []
        self.previous_type = ""
        self.has_system_prompt = False
        self.has_message_key = False
        # Messages that were imported from another agent all have the time at which the log was created.
        self.imported_at: int | None = None
        out.set_session(cwd=as_text(facts.get("cwd")), spawn_key=as_text(facts.get("call")))
        if self.is_subagent:
            out.set_parent(as_text(facts.get("parent")), Relation.SUBAGENT)
        else:
            out.set_parent(as_text(facts.get("forked_from")), Relation.FORK)

    @property
    def is_subagent(self) -> bool:
        return self.calls.agent_id != MAIN_AGENT

    def feed(self, record: Json) -> None:
        out = self.out
        event = unwrap(record)
        type = as_text(event.get("type"))
        out.begin_line(type, time_of(record) or out.time)
        if self.imported_at and out.time != self.imported_at:
            self.end_copies()
        if handler := HANDLERS.get(type):
            handler(self, event)
        elif type.partition(".")[0] not in MINOR_FAMILIES:
            out.event(Kind.UNKNOWN, label=type)
        self.previous_type = type

    def finish(self) -> None:
        if self.imported_at:
            self.end_copies()
        self.steps.record_held_usage()
        self.calls.approvals.record_all()
        self.out.set_session(title=as_text(self.facts.get("title")))

    # The session

    def read_header(self, header: Json) -> None:
        self.out.event(Kind.NOTE, as_text(header.get("protocol_version")), "protocol")
        if self.facts.get("is_imported"):
            self.imported_at = self.out.time

    def read_settings(self, record: Json) -> None:
        out = self.out
        cwd = as_text(dig(record, "environmentDisclosure", "cwd")) or as_text(record.get("cwd"))
        out.set_session(cwd=out.head.cwd or cwd)
        if self.is_subagent:
            out.set_session(role=as_text(record.get("profileName")) or None)
        alias = as_text(record.get("modelAlias"))
        if alias and alias != self.steps.alias:
            self.steps.use_alias(alias)
            out.event(Kind.SETTING, alias, "model")
        system_prompt = as_text(record.get("systemPrompt"))
        if system_prompt and not self.has_system_prompt:
            self.has_system_prompt = True
            out.event(Kind.CONTEXT, system_prompt, "system-prompt")

    def read_store(self, record: Json) -> None:
        if record.get("key") == "todo":
            items = as_objects(record.get("value"))
            done = {"status": "completed"}
            self.out.todos([item | done if item.get("status") == "done" else item for item in items], "title")

    def read_compaction_state(self, record: Json) -> None:
        self.steps.is_compacting = record.get("type") == "full_compaction.begin"

    def read_compaction(self, record: Json) -> None:
        """Record the summary, which older logs hold as a message."""
        summary = record.get("summary") or record.get("contextSummary")
        self.out.compaction(as_text(summary) or text_of(dig(summary, "content")), tokens=record.get("tokensBefore"))

    def read_subagent_start(self, record: Json) -> None:
        """Link a call to its subagent. If a fork has copied the call, the subagent is the parent session's."""
        call = self.out.find_call(record.get("parentToolCallId"))
        session_id = as_text(self.facts.get("forked_from" if self.is_copy else "session"))
        agent_id = as_text(record.get("subagentId"))
        if call and session_id and agent_id and not call.child_key:
            self.out.set_call_child(call, agent_key(session_id, agent_id))

    # Forks and undone turns

    @property
    def is_copy(self) -> bool:
        """Whether a fork has copied the current line."""
        return (self.out.time or 0) <= (as_int(self.facts.get("forked_at")) or -1)

    def end_copies(self) -> None:
        self.imported_at = None
        self.end_unfinished_turn()
        self.out.mark_inherited()
        self.out.set_session_start(self.out.time)

    def record_message_key(self, key: object) -> None:
        """Let the store find the parent of a fork without its state file, and the original of a stray copy."""
        is_stray_log = not self.facts.get("session") and not self.has_message_key
        self.has_message_key = True
        self.out.message_key(as_text(key), secondhand=self.is_copy or is_stray_log)

    def read_old_undo(self, record: Json) -> None:
        """Read the only line that older logs have of an undo. Newer ones have it between two others."""
        if self.previous_type != "agent.switched":
            self.read_undo({"turns": record.get("count")})

    def read_undo(self, record: Json) -> None:
        """Mark the turns from the given one on as undone, or else that number of the user's turns."""
        self.end_unfinished_turn()
        first_id = as_int(record.get("fromTurnId"))
        named = [start for start in self.turn_starts if first_id is not None and start.id == first_id]
        typed = [start for start in self.turn_starts if start.is_typed]
        if undone := named or typed[-(as_int(record.get("turns")) or 1) :]:
            self.out.undo(undone[0].event)
            del self.turn_starts[self.turn_starts.index(undone[0]) :]
        self.out.event(Kind.COMMAND, "/undo")

    # Turns

    def read_prompt(self, record: Json) -> None:
        self.end_unfinished_turn()
        origin = as_object(record.get("origin"))
        is_users = bool(record.get("input")) and (is_typed(origin) or bool(typed_command(origin)))
        start = TurnStart(as_int(record.get("turnId")), self.out.start_turn().id, is_users)
        self.turn_starts = [*self.turn_starts[-MAX_HELD:], start]
        self.inputs.read_prompt(record)
        self.record_message_key(record.get("promptId"))

    def read_turn_end(self, record: Json) -> None:
        self.calls.approvals.cancel_open()
        self.end_step()
        status = TURN_STATUSES.get(as_text(record.get("reason")), Status.FAILED)
        self.out.end_turn(status, as_text(dig(record, "error", "message")) if status is Status.FAILED else "")

    def read_step_end(self, event: Json) -> None:
        self.calls.approvals.cancel_open()
        self.calls.approvals.record_all()
        self.steps.read_end(event)
        self.record_message_key(event.get("uuid"))

    def end_step(self) -> None:
        self.calls.approvals.record_all()
        self.steps.end_step()

    def end_unfinished_turn(self) -> None:
        self.end_step()
        self.out.end_turn_at_last_activity(Status.INTERRUPTED)

    # The model's work

    def read_request(self, record: Json) -> None:
        if self.steps.usage:  # the model has answered, although no line has shown its answer yet
            self.steps.note_reply()
        self.calls.approvals.read_request(record)

    def read_call(self, event: Json) -> None:
        self.steps.note_reply()
        self.calls.record_call(event.get("toolCallId"), event.get("name"), event.get("args"), event.get("display"))

    def read_result(self, event: Json) -> None:
        self.calls.record_result(event.get("toolCallId"), as_object(event.get("result")))

    def read_message(self, record: Json) -> None:
        """Record a whole message. Only a session that was migrated or imported has the model's work in this form."""
        message = as_object(record.get("message"))
        if message.get("role") == "assistant":
            self.read_whole_reply(message)
        elif message.get("role") == "tool":
            result = {"output": message.get("content"), "isError": message.get("isError")}
            self.calls.record_result(message.get("toolCallId"), result, has_status=False)
        else:
            self.inputs.read_message(message)

    def read_whole_reply(self, message: Json) -> None:
        if origin := as_object(message.get("origin")):  # such as a hook's output, logged as the model's message
            self.inputs.record_automatic(text_of(message.get("content")), origin)
            return
        self.end_step()
        self.steps.note_reply()
        for part in as_objects(message.get("content")):
            self.steps.read_part({"part": part})
        for call in as_objects(message.get("toolCalls")):
            function = as_object(call.get("function")) or call  # protocol 1.0 has it one level deeper
            self.calls.record_call(call.get("id"), function.get("name"), function.get("arguments"))


HANDLERS: dict[str, Callable[[KimiReader, Json], object]] = {
    "metadata": KimiReader.read_header,
    "profile.bind": KimiReader.read_settings,
    "config.update": KimiReader.read_settings,
    "permission.set_mode": lambda reader, record: reader.out.event(Kind.SETTING, as_text(record.get("mode")), "mode"),
    "tools.update_store": KimiReader.read_store,
    "full_compaction.begin": KimiReader.read_compaction_state,
    "full_compaction.cancel": KimiReader.read_compaction_state,
    "full_compaction.complete": KimiReader.read_compaction_state,
    "context.apply_compaction": KimiReader.read_compaction,
    "context.clear": lambda reader, record: reader.out.event(Kind.COMMAND, "/clear"),
    "context.undo": KimiReader.read_old_undo,
    "context.undone": KimiReader.read_undo,
    "context.append_message": KimiReader.read_message,
    "forked": lambda reader, record: reader.end_copies(),
    "subagent.spawned": KimiReader.read_subagent_start,
    "task.terminated": lambda reader, record: reader.calls.read_task_end(record),
    "turn.prompt": KimiReader.read_prompt,
    "turn.steer": lambda reader, record: reader.inputs.read_steer(record),
    "turn.cancel": lambda reader, record: reader.steps.read_cancel(record),
    "turn.ended": KimiReader.read_turn_end,
    "usage.record": lambda reader, record: reader.steps.read_usage(record),
    "step.begin": lambda reader, event: reader.steps.read_begin(event),
    "content.part": lambda reader, event: reader.steps.read_part(event),
    "step.end": KimiReader.read_step_end,
    "tool.call": KimiReader.read_call,
    "tool.result": KimiReader.read_result,
    "interaction.request": KimiReader.read_request,
    "interaction.resolved": lambda reader, record: reader.calls.approvals.read_answer(record),
    "permission.record_approval_result": lambda reader, record: reader.calls.approvals.read_summary(record),
}
