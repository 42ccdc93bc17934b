"""Turn the lines of a Copilot CLI session, or of one of its subagents, into a transcript."""

import re
from collections.abc import Callable

from sessions_app.agents.base import Reader
from sessions_app.agents.copilot.calls import Calls
from sessions_app.agents.copilot.steps import Steps
from sessions_app.agents.copilot.subagents import is_copy, owner_of, start_time
from sessions_app.agents.copilot.usage import parse_tokens
from sessions_app.lib.json_values import as_object, as_text, as_time
from sessions_app.recorder import Recorder, preview
from sessions_app.recorder.titles import plain_words
from sessions_app.transcript import Json, Kind, Purpose, Relation, Status

# The parent is named only in this sentence. The names before the ids are the user's, so the last two ids are taken.
FORKED_FROM = "Forked from "
ID_IN_BRACKETS = re.compile(r"\(([0-9a-f]{8}-[0-9a-f-]{27})\)")
# The lines of these families that have no handler are minor, or repeat other lines.
MINOR_FAMILIES = ("session.", "assistant.", "tool.", "model.", "hook.", "skill.", "subagent.", "permission.")
NAME_PREFIX_LENGTH = 40  # characters; a name that is only the first prompt may be cut after that


class CopilotReader(Reader):
    late_facts = ("name", "user_named")

    def __init__(self, out: Recorder, facts: Json) -> None:
        super().__init__(out, facts)
        self.calls = Calls(out)
        self.steps = Steps(out, self.calls)
        self.agent_id = as_text(facts.get("agent_id"))
        self.created_at: int | None = None
        self.follows_header = False
        self.in_copies = False  # a fork starts with copies of its parent's lines
        self.has_system_prompt = False
        if self.agent_id:
            out.set_parent(as_text(facts.get("parent")), Relation.SUBAGENT)
            out.set_session(cwd=as_text(facts.get("cwd")))

    def feed(self, record: Json) -> None:
        out = self.out
        type = as_text(record.get("type"))
        data = as_object(record.get("data"))
        out.begin_line(type, as_time(record.get("timestamp")))
        self.follow_copies(record)
        if type == "session.start":
            self.read_header(record)
        elif owner_of(record) != self.agent_id:
            self.read_line_of_subagent(data)
        elif type == "session.info" and data.get("infoType") == "rewind":
            self.read_rewind(record)
        elif handler := HANDLERS.get(type):
            handler(self, data)
            if type == "assistant.turn_end" and not self.agent_id:
                out.message_key(as_text(record.get("id")), secondhand=self.in_copies)
        elif not type.startswith(MINOR_FAMILIES):
            out.event(Kind.UNKNOWN, label=type)
        if not self.agent_id:
            out.set_undo_point(as_text(record.get("id")))

    def finish(self) -> None:
        """Use the session's name as its title, unless the name only repeats the first prompt."""
        out = self.out
        if self.in_copies:
            self.end_copies()
        if out.head.own_from > 1 and self.created_at:
            out.set_session_start(self.created_at)
        name = as_text(self.facts.get("name"))
        name_start = preview(plain_words(name))[:NAME_PREFIX_LENGTH].rstrip(".…")
        repeats_prompt = out.head.first_prompt.startswith(name_start) or out.head.inherited_prompt.startswith(
            name_start
        )
        if name and (self.agent_id or self.facts.get("user_named") or not repeats_prompt):
            out.set_session(title=name)

    # The session

    def read_header(self, header: Json) -> None:
        self.created_at = start_time(header)
        self.follows_header = True
        self.read_start_of_run(as_object(header.get("data")))

    def read_start_of_run(self, data: Json) -> None:
        self.end_unfinished_turn()
        self.read_context(as_object(data.get("context")))
        self.out.set_session(model=as_text(data.get("selectedModel")) or None)
        self.out.event(Kind.NOTE)

    def read_context(self, context: Json) -> None:
        self.out.set_session(cwd=self.out.head.cwd or as_text(context.get("cwd")))
        self.out.set_branch(context.get("branch"))

    def read_exit(self, data: Json) -> None:
        self.end_unfinished_turn()
        self.steps.totals.read_exit(data)

    def read_model_change(self, data: Json) -> None:
        if model := as_text(data.get("newModel")):
            self.out.set_session(model=model)
            self.out.event(Kind.SETTING, model, "model")

    def read_info(self, data: Json) -> None:
        message = as_text(data.get("message"))
        ids = ID_IN_BRACKETS.findall(message)
        if data.get("infoType") == "fork" and message.startswith(FORKED_FROM) and len(ids) > 1:
            self.out.set_parent(ids[-2], Relation.FORK)
        self.out.event(Kind.NOTE, message)

    def read_compaction(self, data: Json) -> None:
        """Record the summary, and the tokens of its model call, which has no usage record."""
        if data.get("success") is not False:
            self.out.compaction(as_text(data.get("summaryContent")), tokens=data.get("preCompactionTokens"))
        usage = as_object(data.get("compactionTokensUsed"))
        self.out.usage(parse_tokens(usage), Purpose.COMPACTION, usage.get("model"))

    # Forks and rewinds

    def follow_copies(self, record: Json) -> None:
        if self.follows_header:
            self.follows_header = False
            self.in_copies = is_copy(record, self.created_at)
        elif self.in_copies and self.out.time and not is_copy(record, self.created_at):
            self.end_copies()

    def end_copies(self) -> None:
        self.in_copies = False
        self.end_unfinished_turn()
        self.steps.totals.end_copies()
        self.out.mark_inherited()

    def read_rewind(self, record: Json) -> None:
        """Mark what follows the line's parent as undone. It is cut out of the file, so only the store may have it."""
        self.end_unfinished_turn()
        self.out.undo_to(as_text(record.get("parentId")))
        self.read_info(as_object(record.get("data")))

    # Turns

    def read_user_message(self, data: Json) -> None:
        """Record a prompt, or a text that Copilot CLI sent in the user's name. A subagent's task is its prompt."""
        out = self.out
        text = as_text(data.get("content"))
        source = as_text(data.get("source"))
        is_typed = source in ("", "user") and not data.get("isAutopilotContinuation")
        if is_typed or (self.agent_id and source.startswith("agent-")):
            if data.get("delivery") != "steering":
                self.end_unfinished_turn()
            out.prompt(text, self.calls.images_in(data.get("attachments")))
        elif text:
            out.event(Kind.CONTEXT, text, source or "autopilot")

    def read_system_message(self, data: Json) -> None:
        if not self.has_system_prompt:  # it is written again with many prompts
            self.has_system_prompt = True
            self.out.event(Kind.CONTEXT, as_text(data.get("content")), "system-prompt")

    def end_unfinished_turn(self) -> None:
        status = Status.COMPLETED if self.steps.is_last_of_turn else Status.INTERRUPTED
        self.steps.end_step()
        self.calls.forget_open_calls()
        self.out.end_turn_at_last_activity(status)

    def read_abort(self, _data: Json) -> None:
        self.calls.abort()
        self.end_turn(Status.ABORTED)

    def read_error(self, data: Json) -> None:
        self.end_turn(Status.FAILED, as_text(data.get("message")) or as_text(data.get("error")))

    def end_turn(self, status: Status, error: str = "") -> None:
        self.steps.end_step()
        self.out.end_turn(status, error)

    # Subagents

    def read_subagent_start(self, data: Json) -> None:
        role = as_text(data.get("agentName"))
        nickname = as_text(data.get("agentDisplayName"))
        self.out.set_session(
            model=as_text(data.get("model")),
            role=role,
            nickname="" if nickname == role else nickname,
            spawn_key=as_text(data.get("toolCallId")),
        )
        self.out.event(Kind.NOTE)

    def read_line_of_subagent(self, data: Json) -> None:
        """Skip a line that the subagent's own session reads. The totals must only know that its output is counted."""
        if "outputTokens" in data:
            self.steps.totals.has_output_counts = True


HANDLERS: dict[str, Callable[[CopilotReader, Json], object]] = {
    "session.resume": CopilotReader.read_start_of_run,
    "session.shutdown": CopilotReader.read_exit,
    "session.context_changed": CopilotReader.read_context,
    "session.model_change": CopilotReader.read_model_change,
    "session.mode_changed": lambda reader, data: reader.out.event(Kind.SETTING, as_text(data.get("newMode")), "mode"),
    "session.title_changed": lambda reader, data: reader.out.title(data.get("title")),
    "session.info": CopilotReader.read_info,
    "session.warning": CopilotReader.read_info,
    "session.error": CopilotReader.read_error,
    "session.compaction_complete": CopilotReader.read_compaction,
    "session.usage_record": lambda reader, data: reader.steps.read_usage(data),
    "session.task_complete": lambda reader, data: reader.steps.read_task_complete(data),
    "session.binary_asset": lambda reader, data: reader.calls.read_asset(data),
    "user.message": CopilotReader.read_user_message,
    "system.message": CopilotReader.read_system_message,
    "system.notification": lambda reader, data: reader.calls.read_notification(data),
    "abort": CopilotReader.read_abort,
    "assistant.turn_start": lambda reader, data: reader.steps.read_start(data),
    "assistant.message": lambda reader, data: reader.steps.read_message(data),
    "assistant.turn_end": lambda reader, data: reader.steps.read_end(data),
    "tool.user_requested": lambda reader, data: reader.calls.read_user_command(data),
    "tool.execution_start": lambda reader, data: reader.calls.read_start(data),
    "tool.execution_complete": lambda reader, data: reader.calls.read_result(data),
    "permission.requested": lambda reader, data: reader.calls.read_request(data),
    "permission.completed": lambda reader, data: reader.calls.read_decision(data),
    "subagent.started": CopilotReader.read_subagent_start,
    "subagent.completed": lambda reader, data: reader.end_turn(Status.COMPLETED),
    "subagent.failed": CopilotReader.read_error,
}
