"""Read Claude Code's records."""

from collections.abc import Callable
from math import inf
from typing import Any

from sessions_app.agents.base import Reader
from sessions_app.agents.claude.calls import Calls, save_images
from sessions_app.agents.claude.incidents import HOOK_FAILURES, Incidents
from sessions_app.agents.claude.lineage import Lineage
from sessions_app.agents.claude.order import EarlyResults, SeenMessages
from sessions_app.agents.claude.queued import InputQueue
from sessions_app.agents.claude.records import BOOKKEEPING, SYSTEM_NOTES, blocks_of, full_type, results_of
from sessions_app.agents.claude.replies import Replies
from sessions_app.agents.claude.subagents import InlineSubagents
from sessions_app.agents.claude.texts import NOTIFICATIONS, UserText, classify, split_injected
from sessions_app.agents.claude.titles import Titles
from sessions_app.lib.durations import MINUTE
from sessions_app.lib.json_values import as_object, as_objects, as_text, as_time, dig, text_of
from sessions_app.recorder import Recorder
from sessions_app.transcript import Json, Kind, Relation, Status

MESSAGE_TYPES = frozenset({"user", "assistant", "system", "attachment"})
# Some commands run while the agent works. After this much silence, the agent is taken to have stopped.
IDLE_AFTER_MS = 30 * MINUTE


class ClaudeReader(Reader):
    """Puts the messages in order, and passes each record to its handler in HANDLERS."""

    def __init__(self, out: Recorder, facts: Json) -> None:
        super().__init__(out, facts)
        self.lineage = Lineage(out)
        self.calls = Calls(out)
        self.replies = Replies(out, self.calls)
        self.seen = SeenMessages()
        self.titles = Titles(out, self.seen)
        self.early_results = EarlyResults(out)
        self.queue = InputQueue(out)
        self.subagents = InlineSubagents(out, self.calls)
        self.incidents = Incidents(out)
        self.settings = {"mode": "normal", "permission-mode": "default"}
        self.pending_compaction: Json | None = None  # the metadata of a compaction whose summary has not come yet
        if parent := facts.get("parent"):
            nickname = facts.get("name", "")
            out.set_parent(parent, Relation.SUBAGENT)
            out.set_session(
                title=facts.get("description", ""),
                nickname=nickname,
                role=facts.get("agentType", ""),
                spawn_key=facts.get("toolUseId") or nickname,
            )

    def feed(self, record: Json) -> None:
        out = self.out
        type = as_text(record.get("type"))
        if self.lineage.before_first_message:
            self.lineage.note_early_record(type, record)
        if type in BOOKKEEPING:
            out.begin_line(type, None)
            return
        out.begin_line(full_type(record, type), as_time(record.get("timestamp")))
        if type in MESSAGE_TYPES:
            self.record_in_order(type, record)
        elif handle := HANDLERS.get(type):
            handle(self, record)
        else:
            out.event(Kind.UNKNOWN, label=type)

    def finish(self) -> None:
        """Record whatever is still held back, and end the turn if its last reply was final."""
        self.release_older_than(inf)
        self.record_compaction()
        self.replies.end_turn_if_over()

    def record_in_order(self, type: str, record: Json) -> None:
        """Record each message once, and in the order in which things happened."""
        if self.seen.is_repeat(record):
            self.lineage.on_repeat(record)
        elif self.out.head.relation != Relation.SUBAGENT and self.subagents.is_sidechain(record):
            self.subagents.record_message(record)
        elif type == "assistant":
            self.release_older_than(self.out.time or inf)
            self.record_message(type, record)
            for result in self.early_results.release():
                self.record_message("user", result)
        elif results_of(record):
            if not self.early_results.hold_back(record):
                self.record_message(type, record)
        else:
            if type == "user":
                self.queue.forget_delivered(dig(record, "message", "content"))
            if (type == "user" and not record.get("isMeta")) or record.get("subtype") == "turn_duration":
                self.release_older_than(self.out.time or inf)
            self.record_message(type, record)

    def release_older_than(self, time: float) -> None:
        """Record the held-back results and queued input that are older than this time."""
        for result in self.early_results.release(older_than=time):
            self.record_message("user", result)
        for text in self.queue.release(older_than=time):
            self.record_input(text, {"type": "queued_command"})

    def record_message(self, type: str, record: Json) -> None:
        """Record one message, with what it shows about the session and about copies."""
        self.fill_session_facts(record)
        self.lineage.before_message(record)
        if type in ("user", "assistant") and not record.get("isCompactSummary"):
            self.record_compaction()
        HANDLERS[type](self, record)
        self.replies.update_ready_time()
        self.lineage.after_message(record)
        self.titles.on_message(self.lineage.last_uuid)

    # The session

    def fill_session_facts(self, record: Json) -> None:
        """Take the branch from a message, and the nickname, role and working directory if they are not known yet."""
        head = self.out.head
        self.out.set_branch(record.get("gitBranch"))
        if not head.nickname and record.get("teamName"):
            self.out.set_session(nickname=as_text(record.get("agentName")))
        if not head.role and head.relation == Relation.SUBAGENT:
            self.out.set_session(role=as_text(record.get("attributionAgent")))
        if not head.cwd:
            self.out.set_session(cwd=as_text(record.get("cwd")))

    def record_setting(self, name: str, value: Any) -> None:
        """Record a setting if its value has changed."""
        value = as_text(value)
        if value and value != self.settings[name]:
            self.settings[name] = value
            self.out.event(Kind.SETTING, value, name)

    def record_compaction(self, summary: str = "") -> None:
        """Record a compaction if one is pending or a summary is given."""
        if summary or self.pending_compaction is not None:
            self.out.compaction(summary, tokens=dig(self.pending_compaction, "preTokens"))
            self.pending_compaction = None

    # The conversation

    def on_assistant(self, record: Json) -> None:
        self.replies.record_line(record, copied=self.lineage.in_copy)

    def on_user(self, record: Json) -> None:
        """Record a `user` record, which holds tool results, a compaction's summary or input."""
        content = dig(record, "message", "content")
        self.replies.got_user_record = True
        if results := results_of(record):
            for result in results:
                self.calls.record_result(result, record)
            if text := text_of(content):
                parsed = classify(text, record)
                self.record_text(
                    parsed if parsed.kind is Kind.TURN_END else UserText(Kind.CONTEXT, text, "tool-result"), record
                )
        elif record.get("isCompactSummary"):
            self.record_compaction(text_of(content))
        else:
            self.record_setting("permission-mode", record.get("permissionMode"))
            self.record_input(content, record)

    def record_input(self, content: Any, record: Json) -> None:
        """Record a `user` record's content or queued input as a prompt, command or report, then its injected context.

        A notification that a background command has ended is also passed to that command's call.
        """
        context = []
        texts = []
        blocks = blocks_of(content)
        verbatim = isinstance(content, str) and record.get("promptSource") == "typed"
        for block in blocks:
            text = as_text(block.get("text"))
            injected, text = ([], text) if verbatim else split_injected(text)
            context += injected
            texts.append(text)
        text = "\n".join(filter(str.strip, texts))
        pictures = save_images(self.out, blocks)
        if text or pictures:
            parsed = classify(text, record)
            if parsed.summary and not self.out.turn:
                parsed = self.as_first_task(parsed)
            if parsed.kind is Kind.PROMPT:
                self.record_prompt(parsed.text, pictures, record)
            else:
                self.record_text(parsed, record)
            if parsed.kind is not Kind.PROMPT and text.lstrip().startswith(NOTIFICATIONS):
                self.calls.background.on_notification(text)
        for parsed in context:
            self.record_text(parsed, record)

    def as_first_task(self, parsed: UserText) -> UserText:
        """Treat the message that starts a teammate's session as its title and, for a subagent, as its prompt."""
        if not self.out.head.title:
            self.titles.set_generated(parsed.summary)
        return parsed._replace(kind=Kind.PROMPT) if self.out.head.relation == Relation.SUBAGENT else parsed

    def awaits_first_reply(self) -> bool:
        """Return whether a turn is open in which the model has not replied yet."""
        turn = self.out.open_turn
        return turn is not None and not turn.steps

    def record_prompt(self, text: str, pictures: list[str], record: Json) -> None:
        """Record a prompt. It starts a new turn, unless it was queued during the open one."""
        self.lineage.on_prompt()
        if record.get("type") != "queued_command":
            self.replies.end_turn_if_over(Status.INTERRUPTED)
            self.lineage.detect_rewind(record)
        self.replies.expect_reply()
        self.out.prompt(text, pictures)

    def record_text(self, parsed: UserText, record: Json) -> None:
        """Record a text that is not a prompt, and end or start a turn where the text implies that."""
        out = self.out
        replies = self.replies
        queued = record.get("type") == "queued_command"
        was_idle = (out.time or 0) - replies.ready_at > IDLE_AFTER_MS
        if parsed.kind in (Kind.TURN_END, Kind.ERROR):
            out.end_turn(Status.ABORTED, parsed.text if parsed.kind is Kind.ERROR else "")
            return
        if parsed.kind is Kind.COMMAND and not queued:
            replies.end_turn_if_over(Status.INTERRUPTED if record.get("type") == "user" or was_idle else None)
            if not parsed.label and not out.open_turn:
                self.lineage.detect_rewind(record)
                replies.pending_command = parsed.text
        elif parsed.kind is Kind.REPORT:
            if not queued and (was_idle or not self.awaits_first_reply()):  # several can arrive together
                replies.end_turn_if_over(Status.INTERRUPTED)
            replies.expect_reply()
        elif parsed.kind is Kind.CONTEXT and not queued and (was_idle or parsed.label == "task-notification"):
            replies.end_turn_if_over()  # the time since the model's last word was idle
        if parsed.text:
            out.event(parsed.kind, parsed.text, parsed.label)

    def on_attachment(self, record: Json) -> None:
        """Record an attachment, which holds queued input, a hook's failure or context for the model."""
        out = self.out
        attachment = as_object(record.get("attachment"))
        type = as_text(attachment.get("type"))
        if type == "queued_command":
            self.queue.forget_all_delivered()
            self.record_input(attachment.get("prompt"), attachment)
            return
        if type in HOOK_FAILURES:
            self.incidents.on_hook_failure(attachment)
            return
        if type == "model" and not out.head.model:
            out.set_session(model=as_text(dig(attachment, "identity", "modelId")))
        shown = "\n".join(text_of(part.get("content")) for part in as_objects(record.get("rendered")))
        if text := shown or text_of(attachment.get("content")):
            text = text.removeprefix("<system-reminder>").removesuffix("</system-reminder>")
            out.event(Kind.CONTEXT, text.strip(), type)

    def on_system(self, record: Json) -> None:
        """Record a `system` record according to its subtype."""
        out = self.out
        subtype = as_text(record.get("subtype"))
        content = as_text(record.get("content"))
        if subtype == "turn_duration":
            out.end_turn(Status.COMPLETED)
        elif subtype == "compact_boundary":
            self.record_compaction()
            self.replies.end_turn_if_over()
            self.pending_compaction = as_object(record.get("compactMetadata"))
            out.event(Kind.NOTE, content)
        elif subtype == "local_command":
            parsed = classify(content, record)
            self.record_text(
                parsed if parsed.kind is Kind.COMMAND else UserText(Kind.COMMAND, content, "output"), record
            )
        elif subtype == "api_error":
            self.incidents.on_api_error(record)
        elif subtype == "stop_hook_summary":
            self.incidents.on_stop_hook_summary(record)
        elif subtype in SYSTEM_NOTES:
            out.event(Kind.NOTE, content, subtype)
        else:
            out.event(Kind.UNKNOWN, content, out.type)

    def on_progress(self, record: Json) -> None:
        """Handle news of a running call, which may include a message of its subagent."""
        key = as_text(record.get("parentToolUseID"))
        data = as_object(record.get("data"))
        self.calls.on_progress(key, data)
        # A subagent's messages here are copies, which count only where its own log is absent.
        has_own_log = self.facts.get("has_subagent_logs") or self.out.head.relation == Relation.SUBAGENT
        message = as_object(data.get("message"))
        if message and not has_own_log and not self.seen.is_repeat(message):
            self.subagents.record_calls(message, key)


HANDLERS: dict[str, Callable[[ClaudeReader, Json], None]] = {
    "ai-title": lambda reader, record: reader.titles.set_generated(record.get("aiTitle")),
    "api-request": lambda reader, record: reader.replies.on_request(),
    "assistant": ClaudeReader.on_assistant,
    "attachment": ClaudeReader.on_attachment,
    "call-started": lambda reader, record: reader.calls.on_call_started(record),
    "custom-title": lambda reader, record: reader.titles.on_custom_title(record),
    "mode": lambda reader, record: reader.record_setting("mode", record.get("mode")),
    "permission-mode": lambda reader, record: reader.record_setting("permission-mode", record.get("permissionMode")),
    "progress": ClaudeReader.on_progress,
    "queue-operation": lambda reader, record: reader.queue.on_operation(record),
    "summary": lambda reader, record: reader.titles.on_summary(record),
    "system": ClaudeReader.on_system,
    "user": ClaudeReader.on_user,
}
