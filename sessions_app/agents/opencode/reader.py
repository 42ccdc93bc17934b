"""Turn the lines of an OpenCode session into a transcript."""

import re

from sessions_app.agents.base import Reader
from sessions_app.agents.opencode.lines import HEADER
from sessions_app.agents.opencode.replies import ModelCall, Summary, UserCommand, error_message
from sessions_app.agents.opencode.tools import store_images
from sessions_app.lib.json_values import as_objects, as_text, as_time, dump
from sessions_app.recorder import Recorder
from sessions_app.transcript import Json, Kind, Relation, Status

PLACEHOLDER_TITLE = re.compile(r"(?:New|Child) session - \d{4}-\d\d-\d\dT\S+")
SUBAGENT_TITLE = re.compile(r"\(@(\S+) subagent\)$")
USER_COMMAND = "The following tool was executed by the user"
MINOR_PARTS = ("patch", "snapshot", "agent", "file")


class OpenCodeReader(Reader):
    late_facts = ("title", "reverted")

    def __init__(self, out: Recorder, facts: Json) -> None:
        super().__init__(out, facts)
        self.version = ""
        self.created_at: int | None = None
        self.in_copies = False  # a fork starts with copies of its parent's messages
        self.last_message_id = ""
        self.expects_user_command = False
        self.reply = ModelCall(out, {}, "")

    def feed(self, record: Json) -> None:
        out = self.out
        type = as_text(record.get("type"))
        out.begin_line(type, as_time(record.get("time")))
        if type == HEADER:
            self.read_header(record)
        elif type == "user":
            self.read_user_message(record)
        elif type == "assistant":
            self.start_reply(record)
        elif type in ("text", "reasoning"):
            self.reply.read_text(record)
        elif type == "tool":
            self.reply.read_call(record)
        elif type == "tool-result":
            self.reply.read_result(record)
        elif type == "assistant-end":
            self.end_reply(record)
        elif type == "retry":
            out.retry(error_message(record))
        elif type not in MINOR_PARTS:
            out.event(Kind.UNKNOWN, label=type)

    def finish(self) -> None:
        """Apply what can change without a new line: the title, and an undo whose messages are not deleted yet."""
        out = self.out
        if self.in_copies:
            self.end_copies()
        if reverted_id := as_text(self.facts.get("reverted")):
            out.undo_to(f"before {reverted_id}")
        if out.head.own_from > 1 and self.created_at:
            out.set_session_start(self.created_at)
        title = as_text(self.facts.get("title"))
        if not PLACEHOLDER_TITLE.fullmatch(title):
            out.set_session(title=title)
        if subagent := SUBAGENT_TITLE.search(title):
            out.set_session(role=subagent[1])

    def read_header(self, header: Json) -> None:
        out = self.out
        self.version = as_text(header.get("version"))
        self.created_at = out.time
        out.set_session(cwd=as_text(header.get("directory")))
        out.set_parent(as_text(header.get("parentID")), Relation.SUBAGENT)
        out.event(Kind.NOTE)

    def begin_message(self, message: Json) -> None:
        """Find out whether a message is a fork's copy, and remember its place for an undo."""
        out = self.out
        is_copy = bool(out.time and self.created_at and out.time < self.created_at)
        if not self.last_message_id:
            self.in_copies = is_copy
        elif self.in_copies and not is_copy:
            self.end_copies()
        out.set_undo_point(f"after {self.last_message_id}")
        self.last_message_id = as_text(message.get("id"))
        out.set_undo_point(f"before {self.last_message_id}")

    def end_copies(self) -> None:
        self.in_copies = False
        self.out.end_turn_at_last_activity(Status.INTERRUPTED)
        self.out.mark_inherited()

    def read_user_message(self, message: Json) -> None:
        """Record the prompt and the context that OpenCode added. A message with only context starts no turn."""
        out = self.out
        previous_id = message.get("previousID")
        if isinstance(previous_id, str) and previous_id != self.last_message_id:
            # OpenCode has deleted the messages in between, and only the store still has them.
            out.end_turn_at_last_activity(Status.INTERRUPTED)
            out.undo_to(f"after {previous_id}")
        self.begin_message(message)
        parts = as_objects(message.get("parts"))
        typed = "\n".join(filter(None, map(_typed_text, parts)))
        images = store_images(out, parts)
        if typed or images:
            turn = out.open_turn
            was_sent_during_turn = turn and out.time and out.time < (turn.ended_at or 0)
            if not was_sent_during_turn:
                out.start_turn()
            out.prompt(typed, images)
        added = [as_text(part.get("text")) for part in parts if part.get("synthetic")]
        self.expects_user_command = added == [USER_COMMAND]
        if any(added) and not self.expects_user_command:
            out.event(Kind.CONTEXT, "\n\n".join(added), "context")
        for part in parts:
            if part.get("ignored"):  # a plugin's note to the user, which the model never sees
                out.event(Kind.NOTE, as_text(part.get("text")))

    def start_reply(self, start: Json) -> None:
        self.begin_message(start)
        if start.get("summary") is True:
            self.reply = Summary(self.out, start, self.version)
        elif self.expects_user_command:
            self.reply = UserCommand(self.out, start, self.version)
        else:
            self.reply = ModelCall(self.out, start, self.version)
        self.expects_user_command = False

    def end_reply(self, end: Json) -> None:
        """End a message, and record the key by which the store finds the parent of a fork."""
        self.reply.read_end(end)
        # A copy gets a new id, but keeps its times and tokens. Parallel subagents can be alike in those by chance.
        if self.out.head.relation != Relation.SUBAGENT:
            self.out.message_key(f"{self.reply.started_at} {dump(end.get('tokens'))}", secondhand=self.in_copies)


def _typed_text(part: Json) -> str:
    """Return a part's text if it comes from the user. A slash command that starts a subagent holds its task."""
    if part.get("type") == "subtask":
        return as_text(part.get("prompt"))
    is_typed = part.get("type") == "text" and not part.get("synthetic") and not part.get("ignored")
    return as_text(part.get("text")) if is_typed else ""
