"""Claude Code's records as a transcript."""

from collections.abc import Callable
from typing import Any

from sessions_app.sources.base import Reader
from sessions_app.sources.claude.calls import Calls, images
from sessions_app.sources.claude.lineage import Lineage
from sessions_app.sources.claude.records import BOOKKEEPING, blocks_of, name_of
from sessions_app.sources.claude.replies import Replies
from sessions_app.sources.claude.texts import Said, classify, split_injected
from sessions_app.sources.recording import Recorder, hold
from sessions_app.sources.values import as_object, as_objects, as_text, as_time, dig, text_of
from sessions_app.transcript import Json, Kind, Relation, Status

CONVERSATION = frozenset({"user", "assistant", "system", "attachment"})
SYSTEM_NOTES = {"away_summary", "bridge_status", "informational", "microcompact_boundary", "stop_hook_summary"}
# Some commands run while the agent works. After this much silence, it was no longer working.
SILENCE_MS = 30 * 60_000


class ClaudeReader(Reader):
    def __init__(self, out: Recorder, facts: Json) -> None:
        super().__init__(out, facts)
        self.lineage = Lineage(out)
        self.calls = Calls(out)
        self.replies = Replies(out, self.calls)
        self.settings = {"mode": "normal", "permission-mode": "default"}
        self.renamed = False
        self.summaries: dict[str, str] = {}  # titles, by the last message of the conversation that they are for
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
            self.message(type, record)
        elif handle := HANDLERS.get(type):
            handle(self, record)
        else:
            out.event(Kind.UNKNOWN, label=type)

    def finish(self) -> None:
        self.compaction()
        self.replies.settle()

    def message(self, type: str, record: Json) -> None:
        head = self.out.head
        head.cwd = head.cwd or as_text(record.get("cwd"))
        self.lineage.enter(record)
        if type in ("user", "assistant") and not record.get("isCompactSummary"):
            self.compaction()
        HANDLERS[type](self, record)
        self.replies.waited()
        self.lineage.leave(record)
        if title := self.summaries.pop(self.lineage.leaf, ""):
            self.generated_title(title)

    # The session

    def custom_title(self, record: Json) -> None:
        self.renamed = bool(as_text(record.get("customTitle")).strip())
        self.out.title(record.get("customTitle"))

    def generated_title(self, title: Any) -> None:
        if not self.renamed:
            self.out.title(title)

    def summary(self, record: Json) -> None:
        leaf, title = as_text(record.get("leafUuid")), as_text(record.get("summary"))
        if leaf and (leaf == self.lineage.leaf or leaf in self.lineage.branches):
            self.generated_title(title)
        elif leaf:
            hold(self.summaries, leaf, title)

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
        blocks = blocks_of(content)
        if results := [block for block in blocks if block.get("type") == "tool_result"]:
            for result in results:
                self.calls.result(result, record)
            if text := text_of(blocks):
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
            if said.kind is Kind.PROMPT:
                self.prompt(said.text, pictures, record)
            else:
                self.say(said, record)
        for said in context:
            self.say(said, record)

    def prompt(self, text: str, pictures: list[str], record: Json) -> None:
        self.lineage.copying &= self.lineage.marked
        if record.get("type") != "queued_command":
            self.replies.settle(Status.INTERRUPTED)
            self.lineage.branch(record)
        self.replies.expect()
        self.out.prompt(text, pictures)

    def say(self, said: Said, record: Json) -> None:
        out, replies, queued = self.out, self.replies, record.get("type") == "queued_command"
        if said.kind is Kind.TURN_END:
            out.end_turn(Status.ABORTED)
            return
        if said.kind is Kind.COMMAND and not queued:
            silent = (out.time or 0) - replies.ready_at > SILENCE_MS
            replies.settle(Status.INTERRUPTED if record.get("type") == "user" or silent else None)
            if not said.label and not out.open_turn:
                self.lineage.branch(record)
                replies.command = said.text
        elif said.kind is Kind.REPORT:
            if not queued:
                replies.settle(Status.INTERRUPTED)
            replies.expect()
        if said.text:
            out.event(said.kind, said.text, said.label)

    def attachment(self, record: Json) -> None:
        out, attachment = self.out, as_object(record.get("attachment"))
        type = as_text(attachment.get("type"))
        if type == "queued_command":
            self.words(attachment.get("prompt"), attachment)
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
        elif subtype in SYSTEM_NOTES:
            out.event(Kind.NOTE, content, subtype)
        else:
            out.event(Kind.UNKNOWN, content, out.type)


HANDLERS: dict[str, Callable[[ClaudeReader, Json], None]] = {
    "ai-title": lambda reader, record: reader.generated_title(record.get("aiTitle")),
    "api-request": lambda reader, record: reader.replies.requested(),
    "assistant": ClaudeReader.assistant,
    "attachment": ClaudeReader.attachment,
    "call-started": lambda reader, record: reader.calls.started(record),
    "custom-title": ClaudeReader.custom_title,
    "mode": lambda reader, record: reader.setting("mode", record.get("mode")),
    "permission-mode": lambda reader, record: reader.setting("permission-mode", record.get("permissionMode")),
    "progress": lambda reader, record: reader.calls.progress(record),
    "summary": ClaudeReader.summary,
    "system": ClaudeReader.system,
    "user": ClaudeReader.user,
}
