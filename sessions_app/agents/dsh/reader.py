"""Read DSH's events, in every format."""

from collections.abc import Callable
from typing import Any

from sessions_app.agents.base import Reader
from sessions_app.agents.dsh import calls, replies, shell
from sessions_app.agents.dsh.events import BOOKKEEPING, SETTINGS, group_of
from sessions_app.agents.dsh.stream import PHASE_BY_RUN_TYPE
from sessions_app.lib.json_values import as_int, as_object, as_objects, as_text, as_time, dig, dump, text_of
from sessions_app.recorder import Recorder
from sessions_app.transcript import Damage, Group, Json, Kind, Relation, Status

NEWEST_FORMAT = 4
STATUS_BY_END_REASON = {
    "error": Status.FAILED,
    "blocked": Status.FAILED,
    "aborted": Status.ABORTED,
    "interrupted": Status.INTERRUPTED,
    "forked": Status.INTERRUPTED,
}
PARENT_NOTE = "Your parent agent id is"  # added to a subagent's task
AGENT_MESSAGE_KINDS = {"subagent-settled", "subagent-report", "agent-message", "coordinator", "team-message"}


class DshReader(Reader):
    """Passes each event to its handler, and itself handles those about the session, turns and prompts.

    The seed is DSH's word for the events that a fork copies from its parent.
    """

    def __init__(self, out: Recorder, facts: Json) -> None:
        super().__init__(out, facts)
        self.next_seq = 0
        self.last_line = 0
        self.seed_length: int | None = None  # formats 0 and 1 count the inherited events
        self.in_seed = False
        self.calls = calls.Calls(out)
        self.replies = replies.Replies(out, self.calls)

    def feed(self, record: Json) -> None:
        out = self.out
        type = as_text(record.get("type"))
        data = as_object(record.get("data"))
        if phase := PHASE_BY_RUN_TYPE.get(type):
            self.begin_event(type, record.get("time0"), record.get("seq0"))
            self.next_seq += self.replies.stream.add_run(phase, out.time, data) - 1
        elif type == "session":
            out.begin_line(type, as_time(record.get("createdAt")))
            self.on_header(record)
        else:
            self.begin_event(type, record.get("time"), record.get("seq"))
            if type == "tool/result" and isinstance(record.get("surfaceOp"), dict):
                out.event(Kind.NOTE, group=Group.TOOL)  # a shortened copy of a result that is already recorded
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
        """Record what the last step left unfinished. If the log ends inside the seed, mark all of it as inherited."""
        if latest := self.replies.stream.latest_time():
            self.out.begin_line("assistant/chunk", latest, self.out.seq)
        self.replies.flush_step()
        if self.in_seed:
            self.leave_seed()

    def begin_event(self, type: str, time: Any, seq: Any) -> None:
        """Start a line: check its sequence number, and end the seed if the line is past it."""
        out = self.out
        seq = as_int(seq)
        out.begin_line(type, as_time(time), seq)
        if seq is None:
            seq = self.next_seq
        elif seq != self.next_seq and not self.follows_damage():
            out.notice(Damage.SEQUENCE, f"{self.next_seq} → {seq}")
        self.next_seq = seq + 1
        self.last_line = out.line
        if self.seed_length is not None and seq >= self.seed_length:
            self.leave_seed()

    def follows_damage(self) -> bool:
        """Return whether damage was reported since the last event, which explains a gap in the sequence."""
        notices = self.out.head.notices
        return bool(notices and notices[-1]["line"] > self.last_line)

    # The session

    def on_header(self, header: Json) -> None:
        """Take the session's folder, parent, role and seed from the header, and report a format that is too new."""
        out = self.out
        out.set_session(cwd=as_text(header.get("cwd")))
        relation = Relation.SUBAGENT if header.get("origin") == "subagent" else Relation.FORK
        out.set_parent(as_text(header.get("parentSession")), relation)
        self.set_role(header)
        self.seed_length = as_int(header.get("seedLength")) or None
        self.in_seed = bool(self.seed_length or header.get("isSeeded"))
        out.event(Kind.NOTE)
        version = as_int(header.get("version")) or 0
        if version > NEWEST_FORMAT:
            out.notice(Damage.NEWER_FORMAT, str(version))

    def set_role(self, data: Json) -> None:
        """Use the agent preset as the role, if the session is a subagent."""
        if self.out.head.relation == Relation.SUBAGENT:
            self.out.set_session(role=as_text(data.get("agentPreset")))

    def on_preset(self, data: Json) -> None:
        """Record the agent preset as a setting. For a subagent it also becomes the role."""
        self.set_role(data)
        self.out.event(Kind.SETTING, as_text(data.get("agentPreset")), self.out.type)

    def on_directory_change(self, data: Json) -> None:
        """Record the new working directory as a setting, and use it for the paths of later calls."""
        self.calls.folder = as_text(data.get("cwd"))
        self.out.event(Kind.SETTING, self.calls.folder, self.out.type)

    def leave_seed(self) -> None:
        """Mark everything so far as the parent's, and drop the title and the label that came with it."""
        self.calls.record_unstarted()
        self.seed_length = None
        self.in_seed = False
        self.out.set_session(title="", spawn_key="")
        self.out.mark_inherited()

    def on_seed_end(self, data: Json) -> None:
        """Record a note. If the seed came from a parent, first mark everything so far as inherited."""
        if data.get("inherited") is True:  # without it, the session was merely reopened
            self.leave_seed()
        self.out.event(Kind.NOTE)

    def on_title(self, data: Json) -> None:
        """Record a title. It replaces a subagent's label as the session's title only if the user chose it."""
        # A subagent's label says more than the first five words of its task.
        if self.out.head.spawn_key and dig(data, "source", "kind") != "user":
            self.out.event(Kind.TITLE, as_text(data.get("title")))
        else:
            self.out.title(data.get("title"))

    def on_subagent_label(self, data: Json) -> None:
        """Use a subagent's label as its title, and as the key that links it to its parent's call."""
        self.out.set_session(spawn_key=as_text(data.get("label")))
        self.out.title(data.get("label"))

    # Turns

    def on_turn_start(self, data: Json) -> None:
        """Record what the last step left unfinished, and start a turn."""
        self.replies.flush_step()
        self.out.start_turn()

    def on_turn_end(self, data: Json) -> None:
        """Record what the last step left unfinished, and end the turn with the status that its reason gives."""
        self.replies.flush_step()
        kind = as_text(dig(data, "reason", "kind"))
        status = STATUS_BY_END_REASON.get(kind, Status.COMPLETED)
        error = replies.failure_text(dig(data, "reason", "error")) or (kind if status is Status.FAILED else "")
        self.out.end_turn(status, error)
        if kind == "forked":  # the events since the fork only close the parent's turn
            self.out.mark_inherited()

    # Messages

    def on_user_message(self, data: Json) -> None:
        """Record a message to the model as a prompt, another agent's report or injected context.

        Context that tells of a background job's end also updates the call that started the job.
        """
        data = as_object(data.get("message")) or data
        kind = as_text(dig(data, "source", "kind"))
        blocks = as_objects(data.get("content"))
        if kind == "user":
            typed = [block for block in blocks if not as_text(block.get("text")).lstrip().startswith(PARENT_NOTE)]
            self.out.prompt(text_of(typed or data.get("content")), calls.save_attachments(self.out, blocks))
        elif kind in AGENT_MESSAGE_KINDS:
            self.out.event(Kind.REPORT, text_of(blocks), as_text(dig(data, "source", "senderSessionId")))
        else:
            text = text_of(blocks)
            self.out.event(Kind.CONTEXT, text, as_text(dig(data, "source", "plugin")) or kind)
            self.calls.jobs.report(shell.notified_updates(text))

    def on_system_message(self, data: Json) -> None:
        """Record a system prompt as context, or a note if it is empty."""
        text = text_of(dig(data, "message", "content"))
        self.out.event(Kind.CONTEXT if text else Kind.NOTE, text, "system-prompt")

    def on_command(self, data: Json) -> None:
        """Record a slash command that the user ran."""
        self.out.event(Kind.COMMAND, f"/{as_text(data.get('name'))}{as_text(data.get('args'))}")

    def on_command_done(self, data: Json) -> None:
        """Record a slash command's output or error, or a note if it has neither."""
        text = as_text(data.get("text"))
        kind = Kind.COMMAND if text else Kind.NOTE
        if data.get("kind") == "error":
            kind = Kind.ERROR
        self.out.event(kind, text, "output", group=Group.COMMAND)


HANDLERS: dict[str, Callable[[DshReader, Json], None]] = {
    "agent-preset/selected": DshReader.on_preset,
    "command/done": DshReader.on_command_done,
    "command/run": DshReader.on_command,
    "developer/message": DshReader.on_system_message,
    "session/end-seed": DshReader.on_seed_end,
    "session/title": DshReader.on_title,
    "steering/message": DshReader.on_user_message,
    "subagent/descriptor": DshReader.on_subagent_label,
    "system/message": DshReader.on_system_message,
    "turn/end": DshReader.on_turn_end,
    "turn/start": DshReader.on_turn_start,
    "user/message": DshReader.on_user_message,
    "working-directory/change": DshReader.on_directory_change,
}
