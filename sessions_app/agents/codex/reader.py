"""Codex's rollout lines, in every generation, as a transcript."""

from collections.abc import Callable
from typing import Any

from sessions_app.agents.base import Reader
from sessions_app.agents.codex import items
from sessions_app.agents.codex.calls import Calls
from sessions_app.agents.codex.messages import Messages
from sessions_app.agents.codex.records import is_bookkeeping, unwrap
from sessions_app.agents.codex.replay import Replay, replay_in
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
    def __init__(self, out: Recorder, facts: Json) -> None:
        super().__init__(out, facts)
        self.steps = Steps(out)
        self.turns = Turns(out, self.steps)
        self.messages = Messages(out, self.turns)
        self.calls = Calls(out)
        self.key: str | None = None
        self.bare = False
        self.replay: Replay | None = None
        self.settings: dict[str, str] = {}

    def feed(self, record: Json) -> None:
        out, (type, payload) = self.out, unwrap(record)
        out.at(type, as_time(record.get("timestamp")), as_int(record.get("ordinal")))
        self.bare = payload is record
        if self.messages.held and type not in USER_EVENTS:
            self.messages.release()
        if self.replay and self.replay.ends_at(payload, out.time, out.seq):
            self.leave_replay()
        if handle := HANDLERS.get(type):
            handle(self, payload)
        elif type in items.READERS:
            self.work(payload)
        elif not is_bookkeeping(type):
            out.event(Kind.UNKNOWN, label=type)

    def finish(self) -> None:
        self.messages.release()
        self.calls.scripts.abandon()
        self.steps.settle()
        self.turns.close_if_over()
        if self.replay:
            self.leave_replay()

    # The session

    def session_meta(self, header: Json) -> None:
        if self.key is None and not self.out.turn:
            self.begin(header)
        elif self.key in (None, header.get("id")) and self.out.seq is not None:
            # The file that an undo began. Any other header is the parent's, copied.
            self.turns.rewound(as_int(dig(header, "history_base", "end_ordinal_exclusive")) or self.out.seq)

    def begin(self, header: Json) -> None:
        out, head = self.out, self.out.head
        self.key, head.cwd = as_text(header.get("id")), as_text(header.get("cwd"))
        head.started_at = as_time(header.get("timestamp")) or out.time
        subagent = dig(header, "source", "subagent")
        spawner = dig(subagent, "thread_spawn", "parent_thread_id") or header.get("parent_thread_id")
        head.parent_key = as_text(spawner or header.get("forked_from_id"))
        if head.parent_key:
            head.relation = Relation.SUBAGENT if spawner or subagent else Relation.FORK
        head.provider = as_text(header.get("model_provider"))
        if subagent:
            self.name_subagent(header, subagent)
        # Its running total starts from that of lines in another file.
        self.steps.itemized = bool(header.get("history_base"))
        self.replay = replay_in(header)
        if not self.replay:
            self.record_title()
        if instructions := as_text(dig(header, "base_instructions", "text")):
            out.event(Kind.CONTEXT, instructions, "system-prompt")
        elif self.bare and (instructions := as_text(header.get("instructions"))):
            out.event(Kind.CONTEXT, instructions, "user_instructions")

    def name_subagent(self, header: Json, subagent: Any) -> None:
        """One that Codex starts by itself, such as a review, has only a word for its purpose."""
        given = {**as_object(dig(subagent, "thread_spawn")), **header}
        purpose = as_text(subagent) or as_text(dig(subagent, "other"))
        self.out.head.nickname = as_text(given.get("agent_nickname"))
        self.out.head.role = as_text(given.get("agent_role") or given.get("agent_type")) or purpose

    def record_title(self, logged: str = "") -> None:
        """One event either way, so that naming a session later renumbers nothing. The index has the latest name."""
        events = self.out.head.event_count
        self.out.title(as_text(self.facts.get("title")).strip() or logged)
        if self.out.head.event_count == events:
            self.out.event(Kind.NOTE)

    def thread_named(self, event: Json) -> None:
        if event.get("thread_id") in (None, self.key):  # a fork copies its parent's naming
            self.record_title(as_text(event.get("thread_name")))

    def thread_settings(self, event: Json) -> None:
        settings = as_object(event.get("thread_settings"))
        self.out.head.provider = as_text(settings.get("model_provider_id")) or self.out.head.provider
        self.steps.service_tier = as_text(settings.get("service_tier"))

    def leave_replay(self) -> None:
        self.replay = None
        self.turns.close()
        self.out.inherit()
        self.record_title()

    def turn_context(self, context: Json) -> None:
        out, steps = self.out, self.steps
        if steps.batched:
            steps.announce()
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
            out.head.model = steps.model

    def task_started(self, event: Json) -> None:
        self.calls.scripts.abandon()
        self.turns.start(as_text(event.get("turn_id")))
        self.steps.batched = False
        self.out.context_window = as_int(event.get("model_context_window")) or self.out.context_window

    def task_complete(self, event: Json) -> None:
        self.calls.scripts.abandon()
        self.turns.completed(event)

    def turn_aborted(self, event: Json) -> None:
        self.calls.scripts.abandon()
        self.turns.aborted(event)

    def usage_record(self, record: Json) -> None:
        # A paginated log reports the commands of scripts, unless it was migrated. Then it has no usage records.
        self.calls.scripts.commands_are_reported |= self.out.seq is not None
        self.steps.usage_record(record)

    def compacted(self, record: Json) -> None:
        self.steps.compacted()
        self.out.compaction(as_text(record.get("message")))

    # Messages

    def message(self, item: Json) -> None:
        if item.get("role") == "assistant":
            self.said(concluding=item.get("phase") != "commentary")
            self.out.reply(text_of(item.get("content")))
        elif item.get("role") == "user":
            self.messages.user_item(item, bare=self.bare, replayed=bool(self.replay))
        else:
            self.messages.developer_item(item)

    def user_message(self, event: Json) -> None:
        if event.get("kind") in (None, "plain"):
            self.messages.user_event(as_text(event.get("message")) or text_of(dig(event, "item", "content")))

    def reasoning(self, item: Json) -> None:
        self.said()
        parts = as_objects(item.get("content")) or as_objects(item.get("summary"))
        text = "\n\n".join(as_text(part.get("text")) for part in parts)
        self.out.reasoning(text, encrypted=bool(item.get("encrypted_content")))

    def said(self, *, concluding: bool = False) -> None:
        self.steps.item()
        self.turns.concluded = concluding

    # Tools

    def call(self, item: Json, name: str, arguments: Any) -> None:
        self.said()
        self.calls.call(as_text(item.get("call_id") or item.get("id")), name, arguments)

    def function_call(self, item: Json) -> None:
        name, namespace = as_text(item.get("name")), as_text(item.get("namespace"))
        if namespace.startswith("mcp__"):  # or a server's tool could pass for one of Codex's
            name = f"{namespace.rstrip('_')}__{name}"
        self.call(item, name, item["input"] if "input" in item else parse_arguments(item.get("arguments")))

    def web_search(self, item: Json) -> None:
        self.hosted(item, "web_search", item.get("action"), [])

    def image_generation(self, item: Json) -> None:
        images = [self.out.inline_image(item["result"])] if item.get("result") else []
        self.hosted(item, "image_generation", {"prompt": item.get("revised_prompt")}, images)

    def hosted(self, item: Json, name: str, arguments: Any, images: list[str]) -> None:
        self.said()
        self.calls.hosted(
            as_text(item.get("id")), name, arguments, failed=item.get("status") == "failed", images=images
        )

    def output(self, item: Json) -> None:
        output = dump(item["tools"]) if "tools" in item else item.get("output")
        self.calls.output(as_text(item.get("call_id")), output, written_late=self.steps.written_late)
        self.steps.tool_answered()

    def work(self, event: Json) -> None:
        item = as_object(event.get("item")) or event
        key = as_text(item.get("call_id") or item.get("id"))
        self.calls.report(key, items.READERS[self.out.type](item), as_time(event.get("started_at_ms")))


HANDLERS: dict[str, Callable[[CodexReader, Json], None]] = {
    "compacted": CodexReader.compacted,
    "inter_agent_communication": lambda reader, item: reader.messages.from_agent(item, reader.calls.agents),
    "session_meta": CodexReader.session_meta,
    "state": lambda reader, _: reader.steps.boundary(),
    "token_usage_record": CodexReader.usage_record,
    "turn_context": CodexReader.turn_context,
    "event_msg/agent_message": lambda reader, event: reader.steps.echo(Kind.DRAFT, event.get("message")),
    "event_msg/agent_reasoning": lambda reader, event: reader.steps.echo(Kind.REASONING, event.get("text")),
    "event_msg/error": lambda reader, event: reader.turns.error(event),
    "event_msg/sub_agent_activity": lambda reader, event: reader.calls.agent_activity(event),
    "event_msg/task_complete": CodexReader.task_complete,
    "event_msg/task_started": CodexReader.task_started,
    "event_msg/thread_name_updated": CodexReader.thread_named,
    "event_msg/thread_rolled_back": lambda reader, event: reader.turns.rolled_back(event),
    "event_msg/thread_settings_applied": CodexReader.thread_settings,
    "event_msg/token_count": lambda reader, event: reader.steps.token_count(event),
    "event_msg/turn_aborted": CodexReader.turn_aborted,
    "event_msg/user_message": CodexReader.user_message,
    "item_completed/AgentMessage": lambda reader, event: reader.steps.streamed(event),
    "item_completed/Reasoning": lambda reader, event: reader.steps.streamed(event),
    "item_completed/SubAgentActivity": lambda reader, event: reader.calls.agent_activity(event["item"]),
    "item_completed/UserMessage": CodexReader.user_message,
    "item_completed/WebSearch": lambda reader, event: reader.calls.hosted_started(event),
    "response_item/agent_message": lambda reader, item: reader.messages.from_agent(item, reader.calls.agents),
    "response_item/custom_tool_call": CodexReader.function_call,
    "response_item/custom_tool_call_output": CodexReader.output,
    "response_item/function_call": CodexReader.function_call,
    "response_item/function_call_output": CodexReader.output,
    "response_item/image_generation_call": CodexReader.image_generation,
    "response_item/local_shell_call": lambda reader, item: reader.call(item, "local_shell", item.get("action")),
    "response_item/message": CodexReader.message,
    "response_item/reasoning": CodexReader.reasoning,
    "response_item/tool_search_call": lambda reader, item: reader.call(item, "tool_search", item.get("arguments")),
    "response_item/tool_search_output": CodexReader.output,
    "response_item/web_search_call": CodexReader.web_search,
}
