"""DSH's events, in every format, as a transcript."""

from collections.abc import Callable
from typing import Any

from sessions_app.agents.base import Reader
from sessions_app.agents.dsh import calls, replies, shell
from sessions_app.agents.dsh.events import BOOKKEEPING, SETTINGS, group_of
from sessions_app.agents.dsh.stream import PACKED
from sessions_app.lib.json_values import as_int, as_object, as_objects, as_text, as_time, dig, dump, text_of
from sessions_app.recorder import Recorder
from sessions_app.transcript import Damage, Group, Json, Kind, Relation, Status

NEWEST_FORMAT = 4
ENDINGS = {
    "error": Status.FAILED,
    "blocked": Status.FAILED,
    "aborted": Status.ABORTED,
    "interrupted": Status.INTERRUPTED,
    "forked": Status.INTERRUPTED,
}
PARENT_NOTE = "Your parent agent id is"  # added to a subagent's task
FROM_AGENTS = {"subagent-settled", "subagent-report", "agent-message", "coordinator", "team-message"}


class DshReader(Reader):
    def __init__(self, out: Recorder, facts: Json) -> None:
        super().__init__(out, facts)
        self.next_seq = 0
        self.last_line = 0
        self.seed_length: int | None = None  # formats 0 and 1 count the inherited events
        self.in_seed = False
        self.calls = calls.Calls(out)
        self.replies = replies.Replies(out, self.calls)

    def feed(self, record: Json) -> None:
        out, type, data = self.out, as_text(record.get("type")), as_object(record.get("data"))
        if phase := PACKED.get(type):
            self.locate(type, record.get("time0"), record.get("seq0"))
            self.next_seq += self.replies.stream.add_row(phase, out.time, data) - 1
        elif type == "session":
            out.at(type, as_time(record.get("createdAt")))
            self.header(record)
        else:
            self.locate(type, record.get("time"), record.get("seq"))
            if type == "tool/result" and isinstance(record.get("surfaceOp"), dict):
                out.event(Kind.NOTE, group=Group.TOOL)  # pruning: a shorter copy of a result that we have
            elif handle_reply := replies.HANDLERS.get(type):
                handle_reply(self.replies, data)
            elif handle_call := calls.HANDLERS.get(type):
                handle_call(self.calls, data)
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
        if latest := self.replies.stream.latest():
            self.out.at("assistant/chunk", latest, self.out.seq)
        self.replies.settle_step()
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
        self.set_role(header)
        self.seed_length = as_int(header.get("seedLength")) or None
        self.in_seed = bool(self.seed_length or header.get("isSeeded"))
        out.event(Kind.NOTE)
        if (version := as_int(header.get("version")) or 0) > NEWEST_FORMAT:
            out.notice(Damage.NEWER_FORMAT, str(version))

    def set_role(self, data: Json) -> None:
        if self.out.head.relation == Relation.SUBAGENT:
            self.out.head.role = as_text(data.get("agentPreset"))

    def preset(self, data: Json) -> None:
        self.set_role(data)
        self.out.event(Kind.SETTING, as_text(data.get("agentPreset")), self.out.type)

    def working_directory(self, data: Json) -> None:
        self.calls.folder = as_text(data.get("cwd"))
        self.out.event(Kind.SETTING, self.calls.folder, self.out.type)

    def leave_seed(self) -> None:
        self.calls.record_unstarted()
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

    # Turns

    def turn_start(self, data: Json) -> None:
        self.replies.settle_step()
        self.out.start_turn()

    def turn_end(self, data: Json) -> None:
        self.replies.settle_step()
        kind = as_text(dig(data, "reason", "kind"))
        status = ENDINGS.get(kind, Status.COMPLETED)
        error = replies.failure_text(dig(data, "reason", "error")) or (kind if status is Status.FAILED else "")
        self.out.end_turn(status, error)
        if kind == "forked":  # what DSH wrote since the cut only closes the parent's work
            self.out.inherit()

    # Messages

    def user_message(self, data: Json) -> None:
        data = as_object(data.get("message")) or data
        kind, blocks = as_text(dig(data, "source", "kind")), as_objects(data.get("content"))
        if kind == "user":
            typed = [block for block in blocks if not as_text(block.get("text")).lstrip().startswith(PARENT_NOTE)]
            self.out.prompt(text_of(typed or data.get("content")), calls.attachments(self.out, blocks))
        elif kind in FROM_AGENTS:
            self.out.event(Kind.REPORT, text_of(blocks), as_text(dig(data, "source", "senderSessionId")))
        else:
            text = text_of(blocks)
            self.out.event(Kind.CONTEXT, text, as_text(dig(data, "source", "plugin")) or kind)
            self.calls.jobs.report(shell.notified_updates(text))

    def system_message(self, data: Json) -> None:
        text = text_of(dig(data, "message", "content"))
        self.out.event(Kind.CONTEXT if text else Kind.NOTE, text, "system-prompt")

    def command(self, data: Json) -> None:
        self.out.event(Kind.COMMAND, f"/{as_text(data.get('name'))}{as_text(data.get('args'))}")

    def command_done(self, data: Json) -> None:
        text = as_text(data.get("text"))
        kind = Kind.ERROR if data.get("kind") == "error" else Kind.COMMAND if text else Kind.NOTE
        self.out.event(kind, text, "output", group=Group.COMMAND)


HANDLERS: dict[str, Callable[[DshReader, Json], None]] = {
    "agent-preset/selected": DshReader.preset,
    "command/done": DshReader.command_done,
    "command/run": DshReader.command,
    "developer/message": DshReader.system_message,
    "session/end-seed": DshReader.end_seed,
    "session/title": DshReader.title,
    "steering/message": DshReader.user_message,
    "subagent/descriptor": DshReader.descriptor,
    "system/message": DshReader.system_message,
    "turn/end": DshReader.turn_end,
    "turn/start": DshReader.turn_start,
    "user/message": DshReader.user_message,
    "working-directory/change": DshReader.working_directory,
}
