"""Pi's entries, on every branch and in file order, as a transcript."""

from typing import Any, ClassVar

from sessions_app.agents.base import Reader
from sessions_app.agents.pi import files, nested, tools
from sessions_app.agents.pi.entries import Injected, as_typed, billing_of, tokens_of, type_of
from sessions_app.agents.pi.tree import Tree
from sessions_app.agents.pi.turns import Turns
from sessions_app.lib.json_values import as_int, as_object, as_objects, as_text, as_time, dig, parse_arguments, text_of
from sessions_app.recorder import Recorder
from sessions_app.transcript import Damage, Json, Kind, Purpose, Relation, Status, ToolCall, ToolKind


class PiReader(Reader):
    NEWEST_VERSION: ClassVar[int] = 3
    # The method for each type, by name so that a subclass can override it. A message's gets the message alone.
    HANDLERS: ClassVar[dict[str, str]] = {
        "message/assistant": "assistant",
        "message/bashExecution": "shell_command",
        "message/custom": "custom_message",
        "message/hookMessage": "custom_message",
        "message/system": "system",
        "message/toolResult": "script_and_result",
        "message/user": "user",
        "branch_summary": "branch_summary",
        "compaction": "compaction",
        "context_edit": "ignore",
        "custom": "ignore",
        "custom_message": "custom_message",
        "label": "bookmark",
        "model_change": "model_change",
        "session": "header",
        "session_info": "rename",
        "thinking_level_change": "thinking_level",
        "usage": "other_usage",
    }

    def __init__(self, out: Recorder, facts: Json) -> None:
        super().__init__(out, facts)
        self.tree = Tree()
        self.turns = Turns(out)
        self.copied_from = ""
        self.forked_at: int | None = None  # set for as long as entries may still be copies
        self.selected = self.selected_provider = ""
        self.answered = False  # once a model has, a mere selection no longer names the session's model

    def feed(self, record: Json) -> None:
        out, type, message = self.out, type_of(record), as_object(record.get("message"))
        out.at(type, as_time(record.get("timestamp")) or as_time(message.get("timestamp")))
        if self.forked_at and out.time:
            if out.time < self.forked_at:
                self.set_parent()
            else:
                self.leave_copies()
        self.follow(record)
        before = out.head.event_count
        try:
            if handler := self.HANDLERS.get(type):
                getattr(self, handler)(message if type.startswith("message/") else record)
            else:
                out.event(Kind.UNKNOWN, label=type)
        finally:
            if out.head.event_count > before:
                self.tree.place = out.head.event_count
            self.tree.add(as_text(record.get("id")))

    def finish(self) -> None:
        if self.forked_at:
            self.leave_copies()
        if self.turns.failure:
            self.turns.close()

    def ignore(self, entry: Json) -> None:
        pass

    # Branches and forks

    def follow(self, entry: Json) -> None:
        if "parentId" in entry:  # version 1 is a plain list
            self.go_to(entry["parentId"])

    def go_to(self, entry_id: Any) -> None:
        out, place = self.out, self.tree.move_for(as_text(entry_id))
        if place is not None:
            if out.turn and place < out.turn.id:
                self.turns.close()
            out.head.undone = self.tree.move(place, out.head.event_count)

    def header(self, header: Json) -> None:
        out, named = self.out, self.parent_named_in(header)
        out.event(Kind.NOTE)
        out.head.cwd = as_text(header.get("cwd"))
        self.select_model(header)  # version 1 names the first model here
        self.copied_from = as_text(self.facts.get("copied_from")) or named
        self.forked_at = out.time if self.copied_from else None
        if named:
            self.set_parent()
        if (version := as_int(header.get("version")) or 1) > self.NEWEST_VERSION:
            out.notice(Damage.NEWER_FORMAT, str(version))
        self.tree.root = out.head.event_count

    def parent_named_in(self, header: Json) -> str:
        return files.id_in_name(files.parent_file(header))

    def set_parent(self) -> None:
        self.out.head.parent_key, self.out.head.relation = self.copied_from, Relation.FORK

    def leave_copies(self) -> None:
        self.forked_at = None
        if self.out.head.event_count > self.tree.root:
            self.turns.close()
            self.out.inherit()

    def branch_summary(self, entry: Json) -> None:
        self.context("branch-summary", as_text(entry.get("summary")))
        self.other_usage(entry)

    # The session

    def rename(self, entry: Json) -> None:
        if not as_text(entry.get("name")).strip():
            self.out.head.title = ""
        self.out.title(entry.get("name"))

    def bookmark(self, entry: Json) -> None:
        self.out.event(Kind.NOTE, as_text(entry.get("label")), "bookmark")

    def select_model(self, entry: Json) -> None:
        self.selected, self.selected_provider = as_text(entry.get("modelId")), as_text(entry.get("provider"))
        if not self.answered:
            self.out.head.model, self.out.head.provider = self.selected, self.selected_provider

    def model_change(self, entry: Json) -> None:
        self.select_model(entry)
        self.out.event(Kind.SETTING, self.selected, "model")

    def thinking_level(self, entry: Json) -> None:
        self.out.event(Kind.SETTING, as_text(entry.get("thinkingLevel")), "thinking level")

    def compaction(self, entry: Json) -> None:
        self.turns.compact()
        self.out.compaction(as_text(entry.get("summary")), tokens=entry.get("tokensBefore"))
        self.usage(entry, Purpose.COMPACTION)

    def other_usage(self, entry: Json) -> None:
        self.usage(entry, Purpose.OTHER)

    def usage(self, record: Json, purpose: Purpose) -> None:
        model, billing = record.get("model") or self.selected, billing_of(record, self.selected_provider)
        self.out.usage(tokens_of(record.get("usage")), purpose, model, billing=billing)

    # Messages

    def user(self, message: Json) -> None:
        self.prompt(message, *as_typed(text_of(message.get("content"))))

    def prompt(self, message: Json, typed: str, injected: Injected) -> None:
        self.turns.hear(as_time(message.get("timestamp")))
        self.out.prompt(typed, self.images(message))
        for label, text in injected:
            self.context(label, text)

    def images(self, message: Json) -> list[str]:
        blocks = (block for block in as_objects(message.get("content")) if block.get("type") == "image")
        return [self.out.inline_image(block["data"]) for block in blocks if block.get("data")]

    def context(self, label: str, text: str) -> None:
        if text:
            self.out.event(Kind.CONTEXT, text, label)

    def system(self, message: Json) -> None:
        parts = [text_of(message.get("content")), *map(as_text, as_object(message.get("sections")).values())]
        self.context("system-prompt", "\n\n".join(filter(None, parts)))

    def custom_message(self, message: Json) -> None:
        self.context(as_text(message.get("customType")), text_of(message.get("content")))

    def shell_command(self, message: Json) -> None:
        self.turns.close()  # Pi holds these back for as long as a turn runs
        sign, code = "!!" if message.get("excludeFromContext") else "!", as_int(message.get("exitCode"))
        self.out.event(Kind.COMMAND, sign + as_text(message.get("command")))
        ending = "[cancelled]" if message.get("cancelled") else f"[exit code {code}]" if code else ""
        if output := "\n".join(filter(None, [as_text(message.get("output")).rstrip(), ending])):
            self.out.event(Kind.COMMAND, output, "output")

    def assistant(self, message: Json) -> None:
        out, stop, started_at = self.out, message.get("stopReason"), as_time(message.get("timestamp"))
        blocks = as_objects(message.get("content"))
        calls = [block for block in blocks if block.get("type") == "toolCall"]
        text, cut_short = text_of(message.get("content")), stop in ("error", "aborted")
        self.turns.attempt(started_at)
        if cut_short and not (text or calls or any(block.get("thinking") for block in blocks)):
            out.step = None  # it is no step, and no part of the one before
            self.usage(message, Purpose.ATTEMPT)
        else:
            out.start_step(started_at)
            self.selected, self.answered = out.replied(message.get("model")).model, True
            out.head.provider = self.selected_provider = as_text(message.get("provider")) or self.selected_provider
            for block in blocks:
                if block.get("type") == "thinking":
                    hidden = bool(block.get("redacted"))
                    thought = "" if hidden else as_text(block.get("thinking"))
                    out.reasoning(thought, encrypted=hidden or bool(block.get("thinkingSignature")))
            out.reply(text, cut_short=cut_short or stop == "length")
            self.usage(message, Purpose.REPLY)
            for block in calls:
                self.call(block.get("id"), as_text(block.get("name")), parse_arguments(block.get("arguments")))
        if stop == "error":
            self.turns.fail(as_text(message.get("errorMessage")) or "error")
        elif stop == "aborted":
            out.end_turn(Status.ABORTED)
        elif not calls and stop != "deferred":
            out.end_turn(Status.COMPLETED)

    # Tools

    def call(self, key: Any, name: str, arguments: Any, parent: str = "") -> None:
        self.out.call(key, name, arguments, tools.describe(name, arguments), parent=parent)

    def script_and_result(self, message: Json) -> None:
        """A result, after the calls that its script made, if it had one."""
        for inner in nested.calls_in(message):
            self.call(inner.key, inner.name, inner.arguments, inner.parent_key)
            if inner.result:
                self.tool_result(inner.result)
        self.tool_result(message)

    def tool_result(self, message: Json) -> None:
        call = self.out.held_call(message.get("toolCallId"))
        self.result(message, call, tools.ending(message, shell=bool(call and call.kind == ToolKind.SHELL)))
        if isinstance(todos := dig(message, "details", "todos"), list) and message.get("toolName") == "todo":
            items = [{**item, "status": "completed" if item.get("done") else "pending"} for item in as_objects(todos)]
            self.out.todos(items, "text")

    def result(self, message: Json, call: ToolCall | None, ending: tools.Ending) -> None:
        writes = call and call.kind in (ToolKind.EDIT, ToolKind.WRITE)
        changes = tools.changes_made(call.subject, message) if call and writes else []
        duration = as_int(message.get("durationMs", dig(message, "details", "durationMs")))
        call = self.out.result(
            message.get("toolCallId"), **ending._asdict(), changes=changes, images=self.images(message), ran_ms=duration
        )
        # The results of one step are written together, so only a tool's own duration leaves out the others'.
        if call and call.started_at and call.ended_at and duration is not None and duration >= 0:
            call.started_at = max(call.started_at, call.ended_at - duration - call.wait_ms)
        if "usage" in message:
            self.other_usage(message)
