"""Claude Code's records as a transcript."""

from collections.abc import Callable
from math import inf
from typing import Any

from sessions_app.agents.base import Reader
from sessions_app.agents.claude.calls import Calls, images
from sessions_app.agents.claude.incidents import HOOK_FAILURES, Incidents
from sessions_app.agents.claude.lineage import Lineage
from sessions_app.agents.claude.order import EarlyResults, SeenMessages
from sessions_app.agents.claude.queued import Queue
from sessions_app.agents.claude.records import BOOKKEEPING, SYSTEM_NOTES, blocks_of, name_of, results_of
from sessions_app.agents.claude.replies import Replies
from sessions_app.agents.claude.subagents import InlineSubagents
from sessions_app.agents.claude.texts import NOTIFICATIONS, Said, classify, split_injected
from sessions_app.agents.claude.titles import Titles
from sessions_app.lib.json_values import as_object, as_objects, as_text, as_time, dig, text_of
from sessions_app.recorder import Recorder
from sessions_app.transcript import Json, Kind, Relation, Status

CONVERSATION = frozenset({"user", "assistant", "system", "attachment"})
# Some commands run while the agent works. After this much silence, it was no longer working.
SILENCE_MS = 30 * 60_000


class ClaudeReader(Reader):
    def __init__(self, out: Recorder, facts: Json) -> None:
        super().__init__(out, facts)
        self.lineage = Lineage(out)
        self.calls = Calls(out)
        self.replies = Replies(out, self.calls)
        self.seen = SeenMessages()
        self.titles = Titles(out, self.seen)
        self.early_results = EarlyResults(out)
        self.queue = Queue(out)
        self.subagents = InlineSubagents(out, self.calls)
        self.incidents = Incidents(out)
        self.settings = {"mode": "normal", "permission-mode": "default"}
        self.compacted: Json | None = None  # a boundary that awaits its summary
        if parent := facts.get("parent"):
            head = out.head
            head.parent_key, head.relation = parent, Relation.SUBAGENT
            head.nickname, head.role = facts.get("name", ""), facts.get("agentType", "")
            head.spawn_key, head.title = facts.get("toolUseId") or head.nickname, facts.get("description", "")

    def feed(self, record: Json) -> None:
        out, type = self.out, as_text(record.get("type"))
        if self.lineage.first:
            self.lineage.preamble(type, record)
        if type in BOOKKEEPING:
            out.at(type, None)
            return
        out.at(name_of(record, type), as_time(record.get("timestamp")))
        if type in CONVERSATION:
            self.conversation(type, record)
        elif handle := HANDLERS.get(type):
            handle(self, record)
        else:
            out.event(Kind.UNKNOWN, label=type)

    def finish(self) -> None:
        self.catch_up(inf)
        self.compaction()
        self.replies.settle()

    def conversation(self, type: str, record: Json) -> None:
        """Record each message once, and in the order in which things happened."""
        if self.seen.is_repeat(record):
            self.lineage.repeated(record)
        elif self.out.head.relation != Relation.SUBAGENT and self.subagents.is_sidechain(record):
            self.subagents.sidechain(record)
        elif type == "assistant":
            self.catch_up(self.out.time or inf)
            self.message(type, record)
            for result in self.early_results.release():
                self.message("user", result)
        elif results_of(record):
            if not self.early_results.hold_back(record):
                self.message(type, record)
        else:
            if type == "user":
                self.queue.said(dig(record, "message", "content"))
            if (type == "user" and not record.get("isMeta")) or record.get("subtype") == "turn_duration":
                self.catch_up(self.out.time or inf)
            self.message(type, record)

    def catch_up(self, time: float) -> None:
        """The conversation has reached this time, so whatever is older and still held back can wait no longer."""
        for result in self.early_results.release(older_than=time):
            self.message("user", result)
        for text in self.queue.release(older_than=time):
            self.words(text, {"type": "queued_command"})

    def message(self, type: str, record: Json) -> None:
        head = self.out.head
        if record.get("teamName"):
            head.nickname = head.nickname or as_text(record.get("agentName"))
        if head.relation == Relation.SUBAGENT:
            head.role = head.role or as_text(record.get("attributionAgent"))
        head.cwd = head.cwd or as_text(record.get("cwd"))
        self.lineage.enter(record)
        if type in ("user", "assistant") and not record.get("isCompactSummary"):
            self.compaction()
        HANDLERS[type](self, record)
        self.replies.waited()
        self.lineage.leave(record)
        self.titles.reached(self.lineage.leaf)

    # The session

    def setting(self, name: str, value: Any) -> None:
        if (value := as_text(value)) and value != self.settings[name]:
            self.settings[name] = value
            self.out.event(Kind.SETTING, value, name)

    def compaction(self, summary: str = "") -> None:
        if summary or self.compacted is not None:
            self.out.compaction(summary, tokens=dig(self.compacted, "preTokens"))
            self.compacted = None

    # The conversation

    def assistant(self, record: Json) -> None:
        self.replies.add(record, copied=self.lineage.in_copy)

    def user(self, record: Json) -> None:
        content = dig(record, "message", "content")
        self.replies.got_input = True
        if results := results_of(record):
            for result in results:
                self.calls.result(result, record)
            if text := text_of(content):
                said = classify(text, record)
                self.say(said if said.kind is Kind.TURN_END else Said(Kind.CONTEXT, text, "tool-result"), record)
        elif record.get("isCompactSummary"):
            self.compaction(text_of(content))
        else:
            self.setting("permission-mode", record.get("permissionMode"))
            self.words(content, record)

    def words(self, content: Any, record: Json) -> None:
        context, texts, blocks = [], [], blocks_of(content)
        verbatim = isinstance(content, str) and record.get("promptSource") == "typed"
        for block in blocks:
            text = as_text(block.get("text"))
            injected, text = ([], text) if verbatim else split_injected(text)
            context += injected
            texts.append(text)
        text, pictures = "\n".join(filter(str.strip, texts)), images(self.out, blocks)
        if text or pictures:
            said = classify(text, record)
            if said.summary and not self.out.turn:
                said = self.first_task(said)
            if said.kind is Kind.PROMPT:
                self.prompt(said.text, pictures, record)
            else:
                self.say(said, record)
            if said.kind is not Kind.PROMPT and text.lstrip().startswith(NOTIFICATIONS):
                self.calls.background.notified(text)
        for said in context:
            self.say(said, record)

    def first_task(self, said: Said) -> Said:
        """A teammate's work starts with a message from the lead."""
        if not self.out.head.title:
            self.titles.generated(said.summary)
        return said._replace(kind=Kind.PROMPT) if self.out.head.relation == Relation.SUBAGENT else said

    def awaits_first_reply(self) -> bool:
        turn = self.out.open_turn
        return turn is not None and not turn.steps

    def prompt(self, text: str, pictures: list[str], record: Json) -> None:
        self.lineage.copying &= self.lineage.marked
        if record.get("type") != "queued_command":
            self.replies.settle(Status.INTERRUPTED)
            self.lineage.branch(record)
        self.replies.expect()
        self.out.prompt(text, pictures)

    def say(self, said: Said, record: Json) -> None:
        out, replies, queued = self.out, self.replies, record.get("type") == "queued_command"
        silent = (out.time or 0) - replies.ready_at > SILENCE_MS
        if said.kind in (Kind.TURN_END, Kind.ERROR):
            out.end_turn(Status.ABORTED, said.text if said.kind is Kind.ERROR else "")
            return
        if said.kind is Kind.COMMAND and not queued:
            replies.settle(Status.INTERRUPTED if record.get("type") == "user" or silent else None)
            if not said.label and not out.open_turn:
                self.lineage.branch(record)
                replies.command = said.text
        elif said.kind is Kind.REPORT:
            if not queued and (silent or not self.awaits_first_reply()):  # several can arrive together
                replies.settle(Status.INTERRUPTED)
            replies.expect()
        elif said.kind is Kind.CONTEXT and not queued and (silent or said.label == "task-notification"):
            replies.settle()  # the time since the model's last word was idle
        if said.text:
            out.event(said.kind, said.text, said.label)

    def attachment(self, record: Json) -> None:
        out, attachment = self.out, as_object(record.get("attachment"))
        type = as_text(attachment.get("type"))
        if type == "queued_command":
            self.queue.attached()
            self.words(attachment.get("prompt"), attachment)
            return
        if type in HOOK_FAILURES:
            self.incidents.hook_attachment(attachment)
            return
        if type == "model":
            out.head.model = out.head.model or as_text(dig(attachment, "identity", "modelId"))
        shown = "\n".join(text_of(part.get("content")) for part in as_objects(record.get("rendered")))
        if text := shown or text_of(attachment.get("content")):
            text = text.removeprefix("<system-reminder>").removesuffix("</system-reminder>")
            out.event(Kind.CONTEXT, text.strip(), type)

    def system(self, record: Json) -> None:
        out, subtype, content = self.out, as_text(record.get("subtype")), as_text(record.get("content"))
        if subtype == "turn_duration":
            out.end_turn(Status.COMPLETED)
        elif subtype == "compact_boundary":
            self.compaction()
            self.replies.settle()
            self.compacted = as_object(record.get("compactMetadata"))
            out.event(Kind.NOTE, content)
        elif subtype == "local_command":
            said = classify(content, record)
            self.say(said if said.kind is Kind.COMMAND else Said(Kind.COMMAND, content, "output"), record)
        elif subtype == "api_error":
            self.incidents.retry(record)
        elif subtype == "stop_hook_summary":
            self.incidents.stop_hooks(record)
        elif subtype in SYSTEM_NOTES:
            out.event(Kind.NOTE, content, subtype)
        else:
            out.event(Kind.UNKNOWN, content, out.type)

    def progress(self, record: Json) -> None:
        key, data = as_text(record.get("parentToolUseID")), as_object(record.get("data"))
        self.calls.progress(key, data)
        # A subagent's messages here are copies, which count only where its own log is absent.
        has_own_log = self.facts.get("has_subagent_logs") or self.out.head.relation == Relation.SUBAGENT
        message = as_object(data.get("message"))
        if message and not has_own_log and not self.seen.is_repeat(message):
            self.subagents.record_calls(message, key)


HANDLERS: dict[str, Callable[[ClaudeReader, Json], None]] = {
    "ai-title": lambda reader, record: reader.titles.generated(record.get("aiTitle")),
    "api-request": lambda reader, record: reader.replies.requested(),
    "assistant": ClaudeReader.assistant,
    "attachment": ClaudeReader.attachment,
    "call-started": lambda reader, record: reader.calls.started(record),
    "custom-title": lambda reader, record: reader.titles.custom(record),
    "mode": lambda reader, record: reader.setting("mode", record.get("mode")),
    "permission-mode": lambda reader, record: reader.setting("permission-mode", record.get("permissionMode")),
    "progress": ClaudeReader.progress,
    "queue-operation": lambda reader, record: reader.queue.operation(record),
    "summary": lambda reader, record: reader.titles.summary(record),
    "system": ClaudeReader.system,
    "user": ClaudeReader.user,
}
