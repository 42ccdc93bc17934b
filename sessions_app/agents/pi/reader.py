"""Turn Pi's entries into a transcript. Entries of all branches are recorded, in the order of the file."""

from typing import Any, ClassVar

from sessions_app.agents.base import Reader
from sessions_app.agents.pi import files, nested, tools
from sessions_app.agents.pi.entries import AddedTexts, parse_billing, parse_tokens, split_prompt, type_of
from sessions_app.agents.pi.tree import Tree
from sessions_app.agents.pi.turns import Turns
from sessions_app.lib.json_values import as_int, as_object, as_objects, as_text, as_time, dig, parse_arguments, text_of
from sessions_app.recorder import Recorder
from sessions_app.transcript import Damage, Json, Kind, Purpose, Relation, Status, ToolCall, ToolKind


class PiReader(Reader):
    NEWEST_VERSION: ClassVar[int] = 3
    # The method for each entry type. It is given by name so that a subclass can override it.
    # The methods for messages receive the entry's `message`, and the others receive the whole entry.
    HANDLERS: ClassVar[dict[str, str]] = {
        "message/assistant": "read_assistant_message",
        "message/bashExecution": "read_shell_command",
        "message/custom": "read_custom_message",
        "message/hookMessage": "read_custom_message",
        "message/system": "read_system_message",
        "message/toolResult": "read_result_with_nested_calls",
        "message/user": "read_user_message",
        "branch_summary": "read_branch_summary",
        "compaction": "read_compaction",
        "context_edit": "ignore",
        "custom": "ignore",
        "custom_message": "read_custom_message",
        "label": "read_bookmark",
        "model_change": "read_model_change",
        "session": "read_header",
        "session_info": "read_title",
        "thinking_level_change": "read_thinking_level",
        "usage": "read_other_usage",
    }

    def __init__(self, out: Recorder, facts: Json) -> None:
        super().__init__(out, facts)
        self.tree = Tree()
        self.turns = Turns(out)
        self.fork_parent_key = ""
        self.forked_at: int | None = None  # older entries are copies of the parent's; None after the last copy
        self.selected_model = ""
        self.selected_provider = ""
        self.has_model_replied = False  # after that, selecting a model no longer changes the session's model

    def feed(self, record: Json) -> None:
        out = self.out
        type = type_of(record)
        message = as_object(record.get("message"))
        out.begin_line(type, as_time(record.get("timestamp")) or as_time(message.get("timestamp")))
        if self.forked_at and out.time:
            if out.time < self.forked_at:
                self.mark_as_fork()
            else:
                self.end_copied_entries()
        self.follow_parent_link(record)
        earlier_event_count = out.head.event_count
        try:
            if handler := self.HANDLERS.get(type):
                getattr(self, handler)(message if type.startswith("message/") else record)
            else:
                out.event(Kind.UNKNOWN, label=type)
        finally:
            if out.head.event_count > earlier_event_count:
                self.tree.position = out.head.event_count
            self.tree.add(as_text(record.get("id")))

    def finish(self) -> None:
        """Mark any remaining copies as inherited, and fail the turn if its last model call failed."""
        if self.forked_at:
            self.end_copied_entries()
        if self.turns.failure:
            self.turns.end()

    def ignore(self, entry: Json) -> None:
        pass

    # Branches and forks

    def follow_parent_link(self, entry: Json) -> None:
        """Switch to another branch if the entry's parent is not the previous entry."""
        if "parentId" in entry:  # version 1 is a plain list
            self.move_to_entry(entry["parentId"])

    def move_to_entry(self, entry_id: Any) -> None:
        """Make the branch that ends at an entry the active one, and mark the events of other branches as undone."""
        out = self.out
        position = self.tree.find_branch_point(as_text(entry_id))
        if position is None:
            return
        if out.turn and position < out.turn.id:
            self.turns.end()
        out.set_undone(self.tree.move(position, out.head.event_count))

    def read_header(self, header: Json) -> None:
        """Take the folder, the first model and a fork's parent from the header, and report a format that is too new."""
        out = self.out
        parent_id = self.parent_id_in_header(header)
        out.event(Kind.NOTE)
        out.set_session(cwd=as_text(header.get("cwd")))
        self.select_model(header)  # version 1 names the first model here
        self.fork_parent_key = as_text(self.facts.get("copied_from")) or parent_id
        self.forked_at = out.time if self.fork_parent_key else None
        if parent_id:
            self.mark_as_fork()
        version = as_int(header.get("version")) or 1
        if version > self.NEWEST_VERSION:
            out.notice(Damage.NEWER_FORMAT, str(version))
        self.tree.root_position = out.head.event_count

    def parent_id_in_header(self, header: Json) -> str:
        """Return the session id in the name of the parent's file, or "" if the header names none."""
        return files.id_from_file_name(files.parent_file(header))

    def mark_as_fork(self) -> None:
        self.out.set_parent(self.fork_parent_key, Relation.FORK)

    def end_copied_entries(self) -> None:
        """Mark all events so far as inherited from the fork's parent."""
        self.forked_at = None
        if self.out.head.event_count > self.tree.root_position:
            self.turns.end()
            self.out.mark_inherited()

    def read_branch_summary(self, entry: Json) -> None:
        """Record the summary of an abandoned branch as context, and the tokens that it cost."""
        self.record_context("branch-summary", as_text(entry.get("summary")))
        self.read_other_usage(entry)

    # The session

    def read_title(self, entry: Json) -> None:
        """Set the session's title, or remove it if the name is blank."""
        if not as_text(entry.get("name")).strip():
            self.out.set_session(title="")  # the user removed the name
        self.out.title(entry.get("name"))

    def read_bookmark(self, entry: Json) -> None:
        self.out.event(Kind.NOTE, as_text(entry.get("label")), "bookmark")

    def select_model(self, entry: Json) -> None:
        """Remember the chosen model and provider. Until a model has replied, they are the session's too."""
        self.selected_model = as_text(entry.get("modelId"))
        self.selected_provider = as_text(entry.get("provider"))
        if not self.has_model_replied:
            self.out.set_session(model=self.selected_model, provider=self.selected_provider)

    def read_model_change(self, entry: Json) -> None:
        self.select_model(entry)
        self.out.event(Kind.SETTING, self.selected_model, "model")

    def read_thinking_level(self, entry: Json) -> None:
        self.out.event(Kind.SETTING, as_text(entry.get("thinkingLevel")), "thinking level")

    def read_compaction(self, entry: Json) -> None:
        """Record a compaction and its tokens. A failed model call before it becomes a retry, or ends the turn."""
        self.turns.note_compaction()
        self.out.compaction(as_text(entry.get("summary")), tokens=entry.get("tokensBefore"))
        self.record_usage(entry, Purpose.COMPACTION)

    def read_other_usage(self, entry: Json) -> None:
        """Record tokens that belong to no reply, such as those that a tool or a summary used."""
        self.record_usage(entry, Purpose.OTHER)

    def record_usage(self, record: Json, purpose: Purpose) -> None:
        model = record.get("model") or self.selected_model
        billing = parse_billing(record, self.selected_provider)
        self.out.usage(parse_tokens(record.get("usage")), purpose, model, billing=billing)

    # Messages

    def read_user_message(self, message: Json) -> None:
        """Record the typed prompt and what Pi expanded into it. It starts a turn unless it steers the open one."""
        self.record_prompt(message, *split_prompt(text_of(message.get("content"))))

    def record_prompt(self, message: Json, typed: str, added: AddedTexts) -> None:
        """Record a prompt, then the added texts as context. It starts a turn, unless sent while the open one works."""
        self.turns.start_turn_unless_steering(as_time(message.get("timestamp")))
        self.out.prompt(typed, self.save_images(message))
        for label, text in added:
            self.record_context(label, text)

    def save_images(self, message: Json) -> list[str]:
        """Store the message's images, and return their names."""
        blocks = (block for block in as_objects(message.get("content")) if block.get("type") == "image")
        return [self.out.inline_image(block["data"]) for block in blocks if block.get("data")]

    def record_context(self, label: str, text: str) -> None:
        """Record a text as context, unless it is empty."""
        if text:
            self.out.event(Kind.CONTEXT, text, label)

    def read_system_message(self, message: Json) -> None:
        parts = [text_of(message.get("content")), *map(as_text, as_object(message.get("sections")).values())]
        self.record_context("system-prompt", "\n\n".join(filter(None, parts)))

    def read_custom_message(self, message: Json) -> None:
        """Record a message from an extension or a hook as context."""
        self.record_context(as_text(message.get("customType")), text_of(message.get("content")))

    def read_shell_command(self, message: Json) -> None:
        """End any open turn, and record a command that the user ran with "!" or "!!" and its output."""
        self.turns.end()  # Pi writes these only after the running turn has ended
        prefix = "!!" if message.get("excludeFromContext") else "!"
        self.out.event(Kind.COMMAND, prefix + as_text(message.get("command")))
        parts = [as_text(message.get("output")).rstrip()]
        if message.get("cancelled"):
            parts.append("[cancelled]")
        elif exit_code := as_int(message.get("exitCode")):
            parts.append(f"[exit code {exit_code}]")
        if output := "\n".join(filter(None, parts)):
            self.out.event(Kind.COMMAND, output, "output")

    def read_assistant_message(self, message: Json) -> None:
        """Record a model call with its reasoning, text, tokens and tool calls.

        A final or aborted reply ends the turn. An error is only remembered, because a retry may follow.
        """
        out = self.out
        stop_reason = message.get("stopReason")
        started_at = as_time(message.get("timestamp"))
        blocks = as_objects(message.get("content"))
        calls = [block for block in blocks if block.get("type") == "toolCall"]
        text = text_of(message.get("content"))
        has_content = text or calls or any(block.get("thinking") for block in blocks)
        self.turns.start_attempt(started_at)
        if stop_reason in ("error", "aborted") and not has_content:
            out.detach_step()  # an empty attempt is not a step, and does not belong to the previous step
            self.record_usage(message, Purpose.ATTEMPT)
        else:
            self.start_step(message, started_at)
            self.record_reasoning(blocks)
            out.reply(text, cut_short=stop_reason in ("error", "aborted", "length"))
            self.record_usage(message, Purpose.REPLY)
            for call in calls:
                self.record_call(call.get("id"), as_text(call.get("name")), parse_arguments(call.get("arguments")))
        if stop_reason == "error":
            self.turns.fail(as_text(message.get("errorMessage")) or "error")
        elif stop_reason == "aborted":
            out.end_turn(Status.ABORTED)
        elif not calls and stop_reason != "deferred":
            out.end_turn(Status.COMPLETED)

    def start_step(self, message: Json, started_at: int | None) -> None:
        """Start a step, and make the model and provider that answered the current ones."""
        self.out.start_step(started_at)
        self.has_model_replied = True
        self.selected_model = self.out.replied(message.get("model")).model
        self.selected_provider = as_text(message.get("provider")) or self.selected_provider
        self.out.set_session(provider=self.selected_provider)

    def record_reasoning(self, blocks: list[Json]) -> None:
        for block in blocks:
            if block.get("type") == "thinking":
                is_redacted = bool(block.get("redacted"))
                thought = "" if is_redacted else as_text(block.get("thinking"))
                self.out.reasoning(thought, encrypted=is_redacted or bool(block.get("thinkingSignature")))

    # Tools

    def record_call(self, key: Any, name: str, arguments: Any, parent: str = "") -> None:
        self.out.call(key, name, arguments, tools.describe(name, arguments), parent=parent)

    def read_result_with_nested_calls(self, message: Json) -> None:
        """Record a tool result. If the tool ran a script, first record the calls that the script made."""
        for inner in nested.nested_calls(message):
            self.record_call(inner.key, inner.name, inner.arguments, inner.parent_key)
            if inner.result:
                self.read_tool_result(inner.result)
        self.read_tool_result(message)

    def read_tool_result(self, message: Json) -> None:
        """Record a tool's result, and the todo list if it comes from the `todo` tool."""
        call = self.out.find_call(message.get("toolCallId"))
        is_shell = bool(call and call.kind == ToolKind.SHELL)
        self.record_result(message, call, tools.parse_result(message, is_shell=is_shell))
        todos = dig(message, "details", "todos")
        if isinstance(todos, list) and message.get("toolName") == "todo":
            items = [{**item, "status": "completed" if item.get("done") else "pending"} for item in as_objects(todos)]
            self.out.todos(items, "text")

    def record_result(self, message: Json, call: ToolCall | None, result: tools.ToolResult) -> None:
        """Record a result with its file changes, images and tokens, and correct the call's start by its run time."""
        changes_files = call and call.kind in (ToolKind.EDIT, ToolKind.WRITE)
        changes = tools.changes_made(call.subject, message) if call and changes_files else []
        duration = as_int(message.get("durationMs", dig(message, "details", "durationMs")))
        call = self.out.result(
            message.get("toolCallId"),
            **result._asdict(),
            changes=changes,
            images=self.save_images(message),
            ran_ms=duration,
        )
        # Pi writes a step's results together, so the timestamps would include the time of the other tools.
        if call and call.started_at and call.ended_at and duration is not None and duration >= 0:
            self.out.set_call_start(call, max(call.started_at, call.ended_at - duration - call.wait_ms))
        if "usage" in message:
            self.read_other_usage(message)
