"""DSH's events, in every format, as a transcript."""

from collections.abc import Callable
from typing import Any

from sessions_app.sources.base import Reader
from sessions_app.sources.dsh import tools
from sessions_app.sources.dsh.events import BOOKKEEPING, SETTINGS, group_of
from sessions_app.sources.dsh.stream import PACKED, Stream
from sessions_app.sources.recording import Recorder, Tokens
from sessions_app.sources.values import (
    as_int,
    as_list,
    as_object,
    as_objects,
    as_text,
    as_time,
    dig,
    dump,
    parse_arguments,
    text_of,
)
from sessions_app.transcript import Damage, Group, Json, Kind, Outcome, Purpose, Relation, Status, ToolKind

NEWEST_FORMAT = 4
ENDINGS = {
    "error": Status.FAILED,
    "blocked": Status.FAILED,
    "aborted": Status.ABORTED,
    "interrupted": Status.INTERRUPTED,
    "forked": Status.INTERRUPTED,
}
OUTCOMES = {
    "allowed-once": Outcome.ALLOWED,
    "allowed-always": Outcome.ALLOWED,
    "rejected": Outcome.DENIED,
    "denied": Outcome.DENIED,
    "unavailable": Outcome.DENIED,
    "cancelled": Outcome.CANCELLED,
}
FROM_AGENTS = {"subagent-settled", "agent-message"}


class DshReader(Reader):
    def __init__(self, out: Recorder, facts: Json) -> None:
        super().__init__(out, facts)
        self.next_seq = 0
        self.last_line = 0
        self.seed_length: int | None = None  # formats 0 and 1 count the inherited events
        self.in_seed = False
        self.stream = Stream()
        self.unstarted: list[Json] = []  # calls that the model asked for and DSH has not begun
        self.delegating = ""
        self.answered = False  # once a model has, a mere request no longer names the session's model
        self.requested = ""
        self.streaming = self.overtaken = ""  # the step of the latest chunk, and one that the next step cut into

    def feed(self, record: Json) -> None:
        out, type, data = self.out, as_text(record.get("type")), as_object(record.get("data"))
        if phase := PACKED.get(type):
            self.locate(type, record.get("time0"), record.get("seq0"))
            self.next_seq += self.stream.add_row(phase, out.time, data) - 1
        elif type == "session":
            out.at(type, as_time(record.get("createdAt")))
            self.header(record)
        else:
            self.locate(type, record.get("time"), record.get("seq"))
            if type == "tool/result" and isinstance(record.get("surfaceOp"), dict):
                out.event(Kind.NOTE, group=Group.TOOL)  # pruning: a shorter copy of a result that we have
            elif handle := HANDLERS.get(type):
                handle(self, data)
            elif type in SETTINGS:
                value = data.get(SETTINGS[type])
                out.event(Kind.SETTING, as_text(value) or dump(value), type)
            elif type.startswith(BOOKKEEPING):
                out.event(Kind.NOTE, group=group_of(type))
            else:
                out.event(Kind.UNKNOWN, label=type)

    def finish(self) -> None:
        if latest := self.stream.latest():
            self.out.at("assistant/chunk", latest, self.out.seq)
        self.abandon_attempt()
        self.start_remaining_calls()
        if self.in_seed:
            self.leave_seed()

    def locate(self, type: str, time: Any, seq: Any) -> None:
        out, seq = self.out, as_int(seq)
        out.at(type, as_time(time), seq)
        if seq is None:
            seq = self.next_seq
        elif seq != self.next_seq and not (out.head.notices and out.head.notices[-1]["line"] > self.last_line):
            out.notice(Damage.SEQUENCE, f"{self.next_seq} → {seq}")
        self.next_seq, self.last_line = seq + 1, out.line
        if self.seed_length is not None and seq >= self.seed_length:
            self.leave_seed()

    # The session

    def header(self, header: Json) -> None:
        out, head = self.out, self.out.head
        head.cwd, head.parent_key = as_text(header.get("cwd")), as_text(header.get("parentSession"))
        if head.parent_key:
            head.relation = Relation.SUBAGENT if header.get("origin") == "subagent" else Relation.FORK
        self.seed_length = as_int(header.get("seedLength")) or None
        self.in_seed = bool(self.seed_length or header.get("isSeeded"))
        out.event(Kind.NOTE)
        if (version := as_int(header.get("version")) or 0) > NEWEST_FORMAT:
            out.notice(Damage.NEWER_FORMAT, str(version))

    def leave_seed(self) -> None:
        self.start_remaining_calls()
        self.seed_length, self.in_seed = None, False
        self.out.head.title = self.out.head.spawn_key = ""
        self.out.inherit()

    def end_seed(self, data: Json) -> None:
        if data.get("inherited") is True:  # without it, the session was merely reopened
            self.leave_seed()
        self.out.event(Kind.NOTE)

    def title(self, data: Json) -> None:
        # A subagent's label says more than the first five words of its task.
        if self.out.head.spawn_key and dig(data, "source", "kind") != "user":
            self.out.event(Kind.TITLE, as_text(data.get("title")))
        else:
            self.out.title(data.get("title"))

    def descriptor(self, data: Json) -> None:
        self.out.head.spawn_key = as_text(data.get("label"))
        self.out.title(data.get("label"))

    def catalog(self, data: Json) -> None:
        call = self.out.held_call(self.delegating)
        if call and call.result_id is None and as_text(data.get("label")) in ("", call.subject):
            call.child_key = as_text(data.get("childId"))
        self.out.event(Kind.NOTE)

    def request_header(self, data: Json) -> None:
        self.request(dig(data, "header", "config", "model"))
        if system := as_text(dig(data, "header", "system")):
            self.out.event(Kind.CONTEXT, system, "system-prompt")

    def request_context(self, data: Json) -> None:
        self.out.context_window = as_int(data.get("contextWindow"))
        self.request(data.get("model"))

    def request(self, model: Any) -> None:
        self.requested = as_text(model) or self.requested
        if not self.answered:
            self.out.head.model = self.requested
        if self.out.step:
            self.out.step.model = self.requested
        self.out.event(Kind.SETTING, self.requested, self.out.type)

    # Turns and steps

    def turn_start(self, data: Json) -> None:
        self.settle_step()
        self.out.start_turn()

    def turn_end(self, data: Json) -> None:
        self.settle_step()
        kind = as_text(dig(data, "reason", "kind"))
        error = _describe(dig(data, "reason", "error")) or {"error": kind, "blocked": kind}.get(kind, "")
        self.out.end_turn(ENDINGS.get(kind, Status.COMPLETED), error)
        if kind == "forked":  # what DSH wrote since the cut only closes the parent's work
            self.out.inherit()

    def step_start(self, data: Json) -> None:
        self.overtaken = self.streaming if self.stream.usage else self.overtaken
        self.settle_step()
        step = self.out.start_step()
        step.model = self.requested or step.model

    def step_end(self, data: Json) -> None:
        self.settle_step()
        self.out.end_step()

    def settle_step(self) -> None:
        self.abandon_attempt()
        self.start_remaining_calls()

    # Messages

    def user_message(self, data: Json) -> None:
        data = as_object(data.get("message")) or data
        kind, blocks = as_text(dig(data, "source", "kind")), as_objects(data.get("content"))
        if kind == "user":
            typed = [
                block
                for block in blocks
                if not as_text(block.get("text")).lstrip().startswith("Your parent agent id is")
            ]
            self.out.prompt(text_of(typed or data.get("content")), self.images(blocks))
        elif kind in FROM_AGENTS:
            self.out.event(Kind.REPORT, text_of(blocks), as_text(dig(data, "source", "senderSessionId")))
        else:
            self.out.event(Kind.CONTEXT, text_of(blocks), as_text(dig(data, "source", "plugin")) or kind)

    def system_message(self, data: Json) -> None:
        text = text_of(dig(data, "message", "content"))
        self.out.event(Kind.CONTEXT if text else Kind.NOTE, text, "system-prompt")

    def images(self, blocks: list[Json]) -> list[str]:
        names = []
        for block in blocks:
            if name := as_text(dig(block, "attachment", "attachmentId")):
                self.out.side_file(name)
                if block.get("type") == "image":
                    names.append(name)
        return names

    def chunk(self, data: Json) -> None:
        self.streaming = _place(data)
        self.stream.add_chunk(self.out.time, as_object(data.get("chunk")))
        if self.stream.failure is not None:
            self.abandon_attempt()

    def attempt(self, data: Json) -> None:
        self.stream.add_items(data.get("stream"))
        self.abandon_attempt()

    def take_stream(self) -> Stream:
        stream, self.stream = self.stream, Stream()
        if (step := self.out.step) and (began := stream.beginnings()):
            step.first_token_at = step.first_token_at or min(began.values())
            step.text_at, step.arguments_at = began.get("text"), began.get("arguments")
        return stream

    def abandon_attempt(self) -> None:
        """Keep what an attempt streamed and cost, though it never became a message."""
        if self.stream.empty:
            return
        out, stream = self.out, self.take_stream()
        out.reasoning(stream.text("reasoning"), pace=stream.pace())
        if text := stream.text("text").strip():
            out.event(Kind.DRAFT, text)
        if stream.usage:
            out.usage(_tokens(stream.usage), Purpose.ATTEMPT, self.requested, self.usage_key(self.streaming))
        # Any other failure is told by the retry or the turn's end that follows.
        if stream.failure and stream.failure.get("code") == "CONTEXT_WINDOW_EXCEEDED":
            out.retry(_describe(stream.failure), label="CONTEXT_WINDOW_EXCEEDED")

    def usage_key(self, place: str) -> str:
        """The message of an overtaken step may yet come, and its figure then replaces the streamed one."""
        return place if place == self.overtaken else ""

    def assistant_message(self, data: Json) -> None:
        out, message = self.out, as_object(data.get("message")) or data
        out.replied(dig(message, "source", "model") or dig(data, "provenance", "model") or self.requested)
        self.answered = True
        self.stream.add_items(data.get("stream"))
        stream, blocks = self.take_stream(), as_objects(message.get("content"))
        thoughts = (as_text(block.get("text")) for block in blocks if block.get("type") == "reasoning")
        out.reasoning("\n\n".join(thoughts), pace=stream.pace())
        out.reply(text_of(blocks), cut_short=data.get("interrupted") is True or stream.out_of_tokens)
        out.usage(_tokens(data.get("usage") or stream.usage), key=self.usage_key(_place(data)))
        self.unstarted += (block for block in blocks if block.get("type") == "tool-call")

    def retry(self, data: Json) -> None:
        self.abandon_attempt()
        self.out.retry(_describe(data.get("failure")), data.get("delayMs"), as_text(dig(data, "failure", "code")))

    def summary(self, data: Json) -> None:
        seqs = [seq for value in as_list(data.get("shadowedSeqs")) for seq in _seqs(value)]
        self.out.compaction(text_of(data.get("summary")), tokens=data.get("shadowedTokenCount"), seqs=seqs)
        self.out.usage(_tokens(data.get("usage")), Purpose.COMPACTION, data.get("model"))

    def compaction_end(self, data: Json) -> None:
        error = as_text(data.get("error")) or _describe(data.get("error"))
        self.out.event(Kind.ERROR if error else Kind.NOTE, error)

    def command(self, data: Json) -> None:
        self.out.event(Kind.COMMAND, f"/{as_text(data.get('name'))}{as_text(data.get('args'))}")

    def command_done(self, data: Json) -> None:
        text = as_text(data.get("text"))
        kind = Kind.ERROR if data.get("kind") == "error" else Kind.COMMAND if text else Kind.NOTE
        self.out.event(kind, text, "output", group=Group.COMMAND)

    def todos(self, data: Json) -> None:
        self.out.todos(data.get("todos"))

    # Tools

    def tool_call(self, data: Json) -> None:
        self.take_unstarted(data.get("callId"))
        self.call(data.get("callId"), data)

    def call(self, key: Any, data: Json, parent: Any = None) -> None:
        name, arguments = as_text(data.get("name")), parse_arguments(data.get("arguments"))
        if (
            self.out.call(key, name, arguments, tools.describe(name, arguments), parent=parent).kind
            == ToolKind.DELEGATE
        ):
            self.delegating = as_text(key)

    def take_unstarted(self, key: Any) -> Json | None:
        found = next((at for at, block in enumerate(self.unstarted) if block.get("id") == key), None)
        return None if found is None else self.unstarted.pop(found)

    def start_remaining_calls(self) -> None:
        while self.unstarted:
            self.never_started(self.unstarted.pop(0))

    def never_started(self, block: Json) -> None:
        self.call(block.get("id"), block)
        if call := self.out.held_call(block.get("id")):
            call.started_at = None

    def tool_result(self, data: Json) -> None:
        message = as_object(data.get("message")) or data
        key = dig(message, "source", "callId") or message.get("toolCallId") or data.get("callId") or ""
        blocks = as_objects(message.get("content"))
        if blocks and blocks[0].get("type") == "tool-result":  # wrapped before format 4
            message = blocks[0]
        call = self.out.held_call(key)
        if (not call or call.result_id) and (block := self.take_unstarted(key)):
            self.never_started(block)
        self.result(key, message, data)

    def result(self, key: Any, message: Json, data: Json) -> None:
        output, error, code = text_of(message.get("content")), bool(message.get("isError") or data.get("error")), None
        if (call := self.out.held_call(key)) and call.kind == ToolKind.SHELL:
            code, error = tools.shell_ending(output, error)
        images = self.images(as_objects(message.get("content")))
        self.out.result(key, output, error=error, exit_code=code, changes=tools.changes_made(data), images=images)

    def dispatch_start(self, data: Json) -> None:
        self.call(data.get("subCallId"), data, parent=data.get("rootCallId") or data.get("parentCallId"))

    def dispatch(self, data: Json) -> None:
        if not self.out.held_call(data.get("subCallId")):
            self.dispatch_start(data)
        self.result(data.get("subCallId"), data, data)

    def asked(self, data: Json) -> None:
        self.out.ask(data.get("id"), data.get("callId"), data.get("toolName"), data.get("reason"))

    def decided(self, data: Json) -> None:
        self.out.decide(data.get("id"), OUTCOMES.get(as_text(data.get("outcome")), Outcome.UNKNOWN))


HANDLERS: dict[str, Callable[[DshReader, Json], None]] = {
    "approval/asked": DshReader.asked,
    "approval/decided": DshReader.decided,
    "assistant/attempt": DshReader.attempt,
    "assistant/chunk": DshReader.chunk,
    "assistant/message": DshReader.assistant_message,
    "command/done": DshReader.command_done,
    "command/run": DshReader.command,
    "compaction/end": DshReader.compaction_end,
    "compaction/summary": DshReader.summary,
    "developer/message": DshReader.system_message,
    "llm/retry": DshReader.retry,
    "request/context": DshReader.request_context,
    "request/header": DshReader.request_header,
    "session/end-seed": DshReader.end_seed,
    "session/title": DshReader.title,
    "steering/message": DshReader.user_message,
    "step/end": DshReader.step_end,
    "step/start": DshReader.step_start,
    "subagent/catalog": DshReader.catalog,
    "subagent/descriptor": DshReader.descriptor,
    "system/message": DshReader.system_message,
    "todo/write": DshReader.todos,
    "tool/call": DshReader.tool_call,
    "tool/code-dispatch": DshReader.dispatch,
    "tool/code-dispatch-start": DshReader.dispatch_start,
    "tool/ptc-dispatch": DshReader.dispatch,
    "tool/ptc-dispatch-start": DshReader.dispatch_start,
    "tool/result": DshReader.tool_result,
    "turn/end": DshReader.turn_end,
    "turn/start": DshReader.turn_start,
    "user/message": DshReader.user_message,
}


def _place(data: Json) -> str:
    return f"{as_int(data.get('turn'))}.{as_int(data.get('step'))}"


def _tokens(usage: Any) -> Tokens:
    names = ("inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens", "reasoningTokens")
    return Tokens(*map(as_object(usage).get, names))


def _describe(failure: Any) -> str:
    message, status = as_text(dig(failure, "message")) or as_text(dig(failure, "code")), as_int(dig(failure, "status"))
    return f"{message} (HTTP {status})" if status and str(status) not in message else message


def _seqs(value: Any) -> list[int]:
    """One seq, or the two ends of a range."""
    return [seq for seq in map(as_int, as_list(value) or [value]) if seq is not None]
