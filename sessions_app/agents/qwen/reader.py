"""Turn the lines of a Qwen Code session, or of a subagent, into a transcript."""

import re
from collections.abc import Callable

from sessions_app.agents.base import Reader
from sessions_app.agents.parts import images_in, parts_of, texts_of
from sessions_app.agents.qwen import inputs
from sessions_app.agents.qwen.calls import Calls, split_results
from sessions_app.agents.qwen.records import BOOKKEEPING, full_type, message_parts
from sessions_app.agents.qwen.steps import Steps
from sessions_app.agents.qwen.subagents import subagent_key
from sessions_app.lib.json_values import as_object, as_objects, as_text, as_time, dig
from sessions_app.recorder import Recorder
from sessions_app.transcript import Json, Kind, Relation, Status

# Only the id of the prompt says whose telemetry it is. The parent's own events can have a `subagent_id` too.
SUBAGENT_PROMPT_ID = re.compile(r"[^#]*#[^#]+#\d+")
COMPACTION_PROMPT_ID = "compress-"
TURN_STATUSES = {"completed": Status.COMPLETED, "cancelled": Status.ABORTED, "error": Status.FAILED}


class QwenReader(Reader):
    def __init__(self, out: Recorder, facts: Json) -> None:
        super().__init__(out, facts)
        self.calls = Calls(out)
        self.steps = Steps(out, self.calls)
        self.session_id = ""
        self.in_copies = False  # a fork starts with copies of its parent's lines

    def feed(self, record: Json) -> None:
        out = self.out
        type = as_text(record.get("type"))
        subtype = as_text(record.get("subtype"))
        out.begin_line(full_type(record), as_time(record.get("timestamp")))
        self.read_session_facts(record)
        self.follow_copies(record)
        if type == "user":
            self.read_user_message(record)
        elif type == "assistant":
            self.steps.read_reply(record)
        elif type == "tool_result":
            self.read_results(record)
        elif subtype == "rewind":
            self.read_rewind(record)
        elif handler := SYSTEM_HANDLERS.get(subtype):
            handler(self, as_object(record.get("systemPayload")))
        elif subtype not in BOOKKEEPING:
            out.event(Kind.UNKNOWN, label=out.type)
        if out.head.relation != Relation.SUBAGENT and (uuid := as_text(record.get("uuid"))):
            out.message_key(uuid, secondhand=self.in_copies)
            out.set_undo_point(uuid)

    def finish(self) -> None:
        if self.in_copies:
            self.end_copies()
        self.steps.end_turn_if_over()

    # The session

    def read_session_facts(self, record: Json) -> None:
        out = self.out
        out.set_branch(record.get("gitBranch"))
        if not out.head.cwd:
            out.set_session(cwd=as_text(record.get("cwd")))
        if self.session_id:
            return
        self.session_id = as_text(record.get("sessionId"))
        if record.get("isSidechain"):
            out.set_parent(as_text(self.facts.get("parent")) or self.session_id, Relation.SUBAGENT)
            out.set_session(
                title=as_text(self.facts.get("description")),
                model=as_text(self.facts.get("model")),
                role=as_text(record.get("agentName")),
                spawn_key=as_text(self.facts.get("call")),
            )

    def read_model_change(self, payload: Json) -> None:
        model = as_text(payload.get("modelId"))
        if model and model != self.out.head.model:
            self.out.set_session(model=model)
            self.out.event(Kind.SETTING, model, "model")

    def read_command(self, payload: Json) -> None:
        self.steps.end_turn_if_over()
        if payload.get("phase") != "result":
            self.out.event(Kind.COMMAND, as_text(payload.get("rawCommand")))
        elif output := "\n".join(texts_of(as_objects(payload.get("outputHistoryItems")))):
            self.out.event(Kind.COMMAND, output, "output")

    def read_compaction(self, payload: Json) -> None:
        """Record the summary, which is the first message of the new history."""
        self.steps.record_compaction_usage()
        first_message = next(iter(as_objects(payload.get("compressedHistory"))), {})
        summary = "\n".join(texts_of(parts_of(first_message.get("parts"))))
        self.out.compaction(summary, tokens=dig(payload, "info", "originalTokenCount"))

    # Forks and rewinds

    def follow_copies(self, record: Json) -> None:
        parent = as_text(dig(record, "forkedFrom", "sessionId"))
        if parent:
            self.in_copies = True
            self.out.set_parent(parent, Relation.FORK)
        elif self.in_copies:
            self.end_copies()

    def end_copies(self) -> None:
        self.in_copies = False
        self.steps.end_turn()
        self.out.mark_inherited()

    def read_rewind(self, record: Json) -> None:
        """Mark what follows the line's parent as undone. With no parent, that is everything."""
        self.steps.end_turn()
        if parent := as_text(record.get("parentUuid")):
            self.out.undo_to(parent)
        else:
            self.out.undo(1)
        self.out.event(Kind.COMMAND, "/rewind")

    # Turns

    def read_user_message(self, record: Json) -> None:
        out = self.out
        if not inputs.is_typed(record):
            self.read_automatic_message(record)
            return
        joins_turn = record.get("subtype") == inputs.MID_TURN or "externalInputKind" in record
        if joins_turn:
            self.steps.end_turn_if_over()
        else:
            self.steps.end_turn()
            # A rewind to this prompt must keep the end of the turn before it, which may have been recorded just now.
            out.set_undo_point(as_text(record.get("parentUuid")))
        typed, added = inputs.split_prompt(record)
        out.prompt(typed, [out.inline_image(image) for image in images_in(message_parts(record))])
        if added:
            out.event(Kind.COMMAND, added, "output")

    def read_automatic_message(self, record: Json) -> None:
        """Record a notification or a scheduled task. It is no prompt, but it wakes the model."""
        out = self.out
        self.steps.end_turn_if_over()
        if not out.open_turn:
            out.start_turn()
        text = "\n".join(texts_of(message_parts(record)))
        notifications = inputs.parse_notifications(text)
        for notification in notifications:
            if notification.update:
                out.event(Kind.CONTEXT, notification.text, "task-notification")
                self.calls.processes.report([notification.update])
            else:
                out.event(Kind.REPORT, notification.text, subagent_key(self.session_id, notification.task_id))
        if not notifications:
            out.event(Kind.CONTEXT, text, as_text(record.get("subtype")))

    def read_results(self, record: Json) -> None:
        """Record tool results. A line's details are those of one call, even if it answers several."""
        details = as_object(record.get("toolCallResult"))
        for number, parts in enumerate(split_results(message_parts(record))):
            key = dig(parts[0], "functionResponse", "id")
            has_details = key == details["callId"] if key and "callId" in details else number == 0
            was_stopped = self.calls.record_result(parts, details if has_details else {}, self.session_id)
            if was_stopped or self.steps.ending:  # the other results of a stopped batch belong to the turn too
                self.steps.expect_end(Status.ABORTED)

    def read_telemetry(self, payload: Json) -> None:
        event = as_object(payload.get("uiEvent"))
        name = as_text(event.get("event.name")).rpartition(".")[2]
        prompt_id = as_text(event.get("prompt_id"))
        if SUBAGENT_PROMPT_ID.fullmatch(prompt_id):
            return
        if prompt_id.startswith(COMPACTION_PROMPT_ID):
            self.steps.end_turn_if_over()
            if name == "api_response":
                self.steps.read_response(event)
                self.steps.record_compaction_usage()
        elif name == "api_response":
            self.steps.read_response(event)
        elif name == "api_error":
            self.steps.read_error(event)
        elif name == "tool_call":
            self.calls.read_telemetry(event)

    def read_turn_result(self, payload: Json) -> None:
        """End the turn as the line says. Only Qwen Code's server writes one."""
        status = TURN_STATUSES.get(as_text(payload.get("state")))
        if status and self.out.open_turn:
            self.steps.expect_end(status, as_text(dig(payload, "error", "message")))
            self.steps.end_turn_if_over()


SYSTEM_HANDLERS: dict[str, Callable[[QwenReader, Json], object]] = {
    "ui_telemetry": QwenReader.read_telemetry,
    "custom_title": lambda reader, payload: reader.out.title(payload.get("customTitle")),
    "session_model": QwenReader.read_model_change,
    "slash_command": QwenReader.read_command,
    "chat_compression": QwenReader.read_compaction,
    "turn_result": QwenReader.read_turn_result,
    "goal_turn_end": lambda reader, payload: reader.read_turn_result({"state": "completed"}),
    "parent_session": lambda reader, payload: reader.out.event(Kind.NOTE, as_text(payload.get("parentSessionId"))),
    "agent_retry": lambda reader, payload: reader.out.event(Kind.NOTE),
}
