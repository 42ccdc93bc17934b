"""Read Codex's lines, in every generation."""

from collections.abc import Callable
from typing import Any

from sessions_app.agents.base import Reader
from sessions_app.agents.codex import items
from sessions_app.agents.codex.calls import Calls
from sessions_app.agents.codex.messages import Messages
from sessions_app.agents.codex.records import is_bookkeeping, unwrap
from sessions_app.agents.codex.replay import CopiedHistory, copied_history_of
from sessions_app.agents.codex.steps import Steps
from sessions_app.agents.codex.turns import Turns
from sessions_app.lib.json_values import (
    as_int,
    as_object,
    as_objects,
    as_text,
    as_time,
    dig,
    dump,
    parse_arguments,
    text_of,
)
from sessions_app.recorder import Recorder
from sessions_app.transcript import Json, Kind, Relation

USER_EVENTS = ("event_msg/user_message", "item_completed/UserMessage")
SETTINGS = ("model", "effort", "approval_policy", "sandbox_policy", "cwd")


class CodexReader(Reader):
    """Passes each line to its handler in HANDLERS, and itself handles those about the session."""

    def __init__(self, out: Recorder, facts: Json) -> None:
        super().__init__(out, facts)
        self.steps = Steps(out)
        self.turns = Turns(out, self.steps)
        self.messages = Messages(out, self.turns)
        self.calls = Calls(out)
        self.key: str | None = None
        self.bare = False  # the current line has no wrapper around its payload
        self.copied_history: CopiedHistory | None = None  # set while the parent's lines are read
        self.settings: dict[str, str] = {}

    def feed(self, record: Json) -> None:
        out = self.out
        type, payload = unwrap(record)
        out.begin_line(type, as_time(record.get("timestamp")), as_int(record.get("ordinal")))
        self.bare = payload is record
        if self.messages.pending and type not in USER_EVENTS:
            self.messages.record_pending()
        if self.copied_history and self.copied_history.ends_at(payload, out.time, out.seq):
            self.end_copied_history()
        if handle := HANDLERS.get(type):
            handle(self, payload)
        elif type in items.REPORT_PARSERS:
            self.on_tool_report(payload)
        elif not is_bookkeeping(type):
            out.event(Kind.UNKNOWN, label=type)

    def finish(self) -> None:
        """Record whatever is still pending, end the running scripts, and end the turn if it is over."""
        self.messages.record_pending()
        self.calls.scripts.end_all_running()
        self.steps.flush()
        self.turns.close_if_over()
        if self.copied_history:
            self.end_copied_history()

    # The session

    def on_header(self, header: Json) -> None:
        """Handle a header: the session's first, or that of a file which an undo started."""
        if self.key is None and not self.out.turn:
            self.start_session(header)
        elif self.key in (None, header.get("id")) and self.out.seq is not None:
            # A header with another id is only a copy of the parent's, and is ignored.
            self.turns.undo_from_ordinal(as_int(dig(header, "history_base", "end_ordinal_exclusive")) or self.out.seq)

    def start_session(self, header: Json) -> None:
        """Take the session's facts and instructions from its first header."""
        out = self.out
        self.key = as_text(header.get("id"))
        out.set_session(cwd=as_text(header.get("cwd")), provider=as_text(header.get("model_provider")))
        out.set_branch(dig(header, "git", "branch"))
        out.set_session_start(as_time(header.get("timestamp")) or out.time)
        subagent = dig(header, "source", "subagent")
        spawner = dig(subagent, "thread_spawn", "parent_thread_id") or header.get("parent_thread_id")
        relation = Relation.SUBAGENT if spawner or subagent else Relation.FORK
        out.set_parent(as_text(spawner or header.get("forked_from_id")), relation)
        if subagent:
            self.name_subagent(header, subagent)
        # A log that continues another file inherits that file's running total, so only its usage records count.
        self.steps.has_usage_records = bool(header.get("history_base"))
        self.copied_history = copied_history_of(header)
        if not self.copied_history:
            self.record_title()
        system_prompt = as_text(dig(header, "base_instructions", "text"))
        user_instructions = as_text(header.get("instructions"))
        if system_prompt:
            out.event(Kind.CONTEXT, system_prompt, "system-prompt")
        elif self.bare and user_instructions:
            out.event(Kind.CONTEXT, user_instructions, "user_instructions")

    def name_subagent(self, header: Json, subagent: Any) -> None:
        """Set a subagent's nickname and role. One that Codex starts by itself, such as a review, has only a purpose."""
        fields = {**as_object(dig(subagent, "thread_spawn")), **header}
        purpose = as_text(subagent) or as_text(dig(subagent, "other"))
        role = as_text(fields.get("agent_role") or fields.get("agent_type")) or purpose
        self.out.set_session(nickname=as_text(fields.get("agent_nickname")), role=role)

    def record_title(self, logged: str = "") -> None:
        """Record the title from Codex's index, which is the latest, or else the logged one.

        If that adds no event, record an empty note, so that naming a session later changes no event's number.
        """
        events = self.out.head.event_count
        self.out.title(as_text(self.facts.get("title")).strip() or logged)
        if self.out.head.event_count == events:
            self.out.event(Kind.NOTE)

    def on_thread_named(self, event: Json) -> None:
        """Record the session's title, unless the event names another session."""
        if event.get("thread_id") in (None, self.key):  # a fork copies its parent's naming
            self.record_title(as_text(event.get("thread_name")))

    def on_thread_settings(self, event: Json) -> None:
        """Take the provider and the service tier from the settings. No event is recorded."""
        settings = as_object(event.get("thread_settings"))
        if provider := as_text(settings.get("model_provider_id")):
            self.out.set_session(provider=provider)
        self.steps.service_tier = as_text(settings.get("service_tier"))

    def end_copied_history(self) -> None:
        """Mark everything so far as the parent's, and record the fork's own title."""
        self.copied_history = None
        self.turns.close()
        self.out.mark_inherited()
        self.record_title()

    def on_turn_context(self, context: Json) -> None:
        """Record the settings that changed. In batched logs, this line also starts each model call."""
        out = self.out
        steps = self.steps
        if steps.batched:
            steps.on_batched_request()
        for name in SETTINGS:
            given = context.get(name)
            value = as_text(given) or as_text(dig(given, "type") or dig(given, "mode"))
            if value and value != self.settings.get(name):
                self.settings[name] = value
                out.event(Kind.SETTING, value, name)
        steps.model = self.settings.get("model", "")
        steps.service_tier = as_text(context.get("service_tier", steps.service_tier))
        self.calls.may_ask = self.settings.get("approval_policy") != "never"
        folder = self.settings.get("cwd", "")
        self.calls.folder = "" if folder == out.head.cwd else folder
        if not out.head.model:
            out.set_session(model=steps.model)

    def on_task_started(self, event: Json) -> None:
        """End the scripts that still run, and start a turn. Codex calls a turn a task."""
        self.calls.scripts.end_all_running()
        self.turns.start(as_text(event.get("turn_id")))
        self.steps.batched = False
        self.steps.update_context_window(event)

    def on_task_complete(self, event: Json) -> None:
        """End the scripts that still run, and end the turn as completed or failed."""
        self.calls.scripts.end_all_running()
        self.turns.on_completed(event)

    def on_turn_aborted(self, event: Json) -> None:
        """End the scripts that still run, and end the turn as aborted."""
        self.calls.scripts.end_all_running()
        self.turns.on_aborted(event)

    def on_usage_record(self, record: Json) -> None:
        """Record a model call's tokens. In a paginated log, also note that Codex reports the commands of scripts."""
        # A paginated log reports the commands of scripts, unless it was migrated. Then it has no usage records.
        if self.out.seq is not None:
            self.calls.scripts.commands_are_reported = True
        self.steps.on_usage_record(record)

    def on_compacted(self, record: Json) -> None:
        """Record a compaction with its summary and its tokens, and end the step."""
        self.steps.on_compaction()
        self.out.compaction(as_text(record.get("message")))

    # Messages

    def on_message(self, item: Json) -> None:
        """Record a message according to its role."""
        if item.get("role") == "assistant":
            self.begin_model_item(is_final=item.get("phase") != "commentary")
            self.out.reply(text_of(item.get("content")))
        elif item.get("role") == "user":
            self.messages.hold_user_item(item, bare=self.bare, copied=bool(self.copied_history))
        elif item.get("role") in ("developer", "system"):
            self.messages.record_instructions(item)
        else:
            self.out.event(Kind.UNKNOWN, text_of(item.get("content")), as_text(item.get("role")))

    def on_user_message(self, event: Json) -> None:
        """Record a prompt that the user typed. Events of other kinds, such as instructions, are ignored."""
        if event.get("kind") in (None, "plain"):
            self.messages.on_user_event(as_text(event.get("message")) or text_of(dig(event, "item", "content")))

    def on_reasoning(self, item: Json) -> None:
        """Record the model's reasoning, or else its summary, and start a step if one is needed."""
        self.begin_model_item()
        parts = as_objects(item.get("content")) or as_objects(item.get("summary"))
        text = "\n\n".join(as_text(part.get("text")) for part in parts)
        self.out.reasoning(text, encrypted=bool(item.get("encrypted_content")))

    def begin_model_item(self, *, is_final: bool = False) -> None:
        """Prepare the step and the turn for an item from the model. `is_final` says that it can end the turn."""
        self.steps.on_model_item()
        self.turns.ended_with_reply = is_final

    # Tools

    def record_call(self, item: Json, name: str, arguments: Any) -> None:
        """Record a call that the model made, and start a step if one is needed."""
        self.begin_model_item()
        self.calls.record_call(as_text(item.get("call_id") or item.get("id")), name, arguments)

    def on_function_call(self, item: Json) -> None:
        name = as_text(item.get("name"))
        namespace = as_text(item.get("namespace"))
        if namespace.startswith("mcp__"):  # the prefix keeps a server's tool apart from Codex's tool of the same name
            name = f"{namespace.rstrip('_')}__{name}"
        self.record_call(item, name, item["input"] if "input" in item else parse_arguments(item.get("arguments")))

    def on_web_search(self, item: Json) -> None:
        self.record_hosted_call(item, "web_search", item.get("action"), [])

    def on_image_generation(self, item: Json) -> None:
        images = [self.out.inline_image(item["result"])] if item.get("result") else []
        self.record_hosted_call(item, "image_generation", {"prompt": item.get("revised_prompt")}, images)

    def record_hosted_call(self, item: Json, name: str, arguments: Any, images: list[str]) -> None:
        """Record a call that the model's service ran, such as a web search."""
        self.begin_model_item()
        self.calls.record_hosted_call(
            as_text(item.get("id")), name, arguments, failed=item.get("status") == "failed", images=images
        )

    def on_output(self, item: Json) -> None:
        """Record a tool's result, and end the step unless the log is batched."""
        output = dump(item["tools"]) if "tools" in item else item.get("output")
        self.calls.record_output(as_text(item.get("call_id")), output, written_late=self.steps.written_late)
        self.steps.on_tool_output()

    def on_tool_report(self, event: Json) -> None:
        """Handle Codex's own report of what a tool did."""
        item = as_object(event.get("item")) or event
        key = as_text(item.get("call_id") or item.get("id"))
        self.calls.on_report(key, items.REPORT_PARSERS[self.out.type](item), as_time(event.get("started_at_ms")))


HANDLERS: dict[str, Callable[[CodexReader, Json], None]] = {
    "compacted": CodexReader.on_compacted,
    "inter_agent_communication": lambda reader, item: reader.messages.on_agent_message(item, reader.calls.agents),
    "session_meta": CodexReader.on_header,
    "state": lambda reader, _: reader.steps.mark_new_input(),
    "token_usage_record": CodexReader.on_usage_record,
    "turn_context": CodexReader.on_turn_context,
    "event_msg/agent_message": lambda reader, event: reader.steps.on_screen_text(Kind.DRAFT, event.get("message")),
    "event_msg/agent_reasoning": lambda reader, event: reader.steps.on_screen_text(Kind.REASONING, event.get("text")),
    "event_msg/error": lambda reader, event: reader.turns.on_error(event),
    "event_msg/sub_agent_activity": lambda reader, event: reader.calls.on_agent_activity(event),
    "event_msg/task_complete": CodexReader.on_task_complete,
    "event_msg/task_started": CodexReader.on_task_started,
    "event_msg/thread_name_updated": CodexReader.on_thread_named,
    "event_msg/thread_rolled_back": lambda reader, event: reader.turns.on_rolled_back(event),
    "event_msg/thread_settings_applied": CodexReader.on_thread_settings,
    "event_msg/token_count": lambda reader, event: reader.steps.on_token_count(event),
    "event_msg/turn_aborted": CodexReader.on_turn_aborted,
    "event_msg/user_message": CodexReader.on_user_message,
    "item_completed/AgentMessage": lambda reader, event: reader.steps.on_item_streamed(event),
    "item_completed/Reasoning": lambda reader, event: reader.steps.on_item_streamed(event),
    "item_completed/SubAgentActivity": lambda reader, event: reader.calls.on_agent_activity(event["item"]),
    "item_completed/UserMessage": CodexReader.on_user_message,
    "item_completed/WebSearch": lambda reader, event: reader.calls.on_hosted_call_started(event),
    "response_item/agent_message": lambda reader, item: reader.messages.on_agent_message(item, reader.calls.agents),
    "response_item/custom_tool_call": CodexReader.on_function_call,
    "response_item/custom_tool_call_output": CodexReader.on_output,
    "response_item/function_call": CodexReader.on_function_call,
    "response_item/function_call_output": CodexReader.on_output,
    "response_item/image_generation_call": CodexReader.on_image_generation,
    "response_item/local_shell_call": lambda reader, item: reader.record_call(item, "local_shell", item.get("action")),
    "response_item/message": CodexReader.on_message,
    "response_item/reasoning": CodexReader.on_reasoning,
    "response_item/tool_search_call": lambda reader, item: reader.record_call(
        item, "tool_search", item.get("arguments")
    ),
    "response_item/tool_search_output": CodexReader.on_output,
    "response_item/web_search_call": CodexReader.on_web_search,
}
