"""Find the messages that are copies from another session, and those that the user undid with /rewind."""

from sessions_app.lib.json_values import as_text, as_time, dig
from sessions_app.recorder import Recorder, put_bounded
from sessions_app.transcript import Json, Relation

MAX_SKIPPED_PARENTS = 32


class Lineage:
    """Follows the links between messages. Call `before_message` and `after_message` around each message."""

    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.before_first_message = True
        self.has_early_title = False  # a title came before any message, so it was made in another session
        self.launched_at: int | None = None
        self.is_marked_copy = False  # the current message says that it is a copy
        # --fork-session marks only replies, so the messages after one count as copies until that is disproved.
        self.in_unmarked_copies = False
        self.previous_had_parent = False  # the previous message had a parent
        self.last_uuid = ""
        self.skipped_parents: list[str] = []  # the parent uuids of the automatic records since the last real message
        # By a message's uuid, the first event of the input that followed it.
        self.first_event_after: dict[str, int] = {}

    @property
    def in_copy(self) -> bool:
        """Whether the current message is a copy from another session."""
        return self.is_marked_copy or self.in_unmarked_copies

    def note_early_record(self, type: str, record: Json) -> None:
        """Note the records before the first message, which can show that the log is a copy."""
        self.has_early_title |= type == "ai-title"
        if type == "queue-operation":
            self.launched_at = self.launched_at or as_time(record.get("timestamp"))

    def before_message(self, record: Json) -> None:
        """Decide whether the next message is a copy, and set the parent session if the message names it."""
        branched_from = as_text(dig(record, "forkedFrom", "sessionId"))
        if record.get("parentUuid") != self.last_uuid:
            self.skipped_parents = []
        parent = branched_from or as_text(record.get("requestSessionId"))
        names_other_session = parent not in ("", record.get("sessionId"))
        self.is_marked_copy = names_other_session and self.out.head.relation != Relation.SUBAGENT
        if self.is_marked_copy:
            self.out.set_parent(parent, Relation.FORK)
            self.in_unmarked_copies = not branched_from
        elif record.get("subtype") == "compact_boundary":
            self.in_unmarked_copies = self.before_first_message  # a copy starts at its original's last compaction
        elif record.get("type") == "assistant" and dig(record, "message", "model") != "<synthetic>":
            self.in_unmarked_copies = False

    def after_message(self, record: Json) -> None:
        """Record the message's key, and mark its events as inherited if it is a copy."""
        out = self.out
        parent = as_text(record.get("parentUuid"))
        self.last_uuid = as_text(record.get("uuid"))
        older_than_launch = (self.launched_at or 0) > (out.time or 0)
        looks_copied = self.before_first_message and (
            self.has_early_title or record.get("sessionKind") == "bg" or older_than_launch
        )
        out.message_key(
            self.last_uuid, secondhand=self.is_marked_copy or looks_copied or out.head.relation == Relation.SUBAGENT
        )
        if self.in_copy:
            out.mark_inherited()
        self.before_first_message = False
        self.previous_had_parent = bool(parent)
        automatic = (
            record.get("type") == "attachment" or record.get("subtype") == "turn_duration" or record.get("isMeta")
        )
        self.skipped_parents = [*self.skipped_parents[-MAX_SKIPPED_PARENTS:], parent] if automatic and parent else []

    def on_prompt(self) -> None:
        """End the unmarked copies, because a prompt that is not marked as a copy is the session's own."""
        if not self.is_marked_copy:
            self.in_unmarked_copies = False

    def on_repeat(self, record: Json) -> None:
        """Note that an old message was written again, so that a prompt after it is not taken for a rewind."""
        self.first_event_after.pop(as_text(record.get("uuid")), None)

    def detect_rewind(self, record: Json) -> None:
        """Undo the earlier input that followed the same message. Call it before recording the user's input.

        A second input after the same message is the only trace that /rewind leaves.
        """
        parent = as_text(record.get("parentUuid"))
        parents = [*self.skipped_parents, parent]
        earlier_inputs = [self.first_event_after[uuid] for uuid in parents if uuid in self.first_event_after]
        if earlier_inputs and (parent or self.previous_had_parent):
            self.out.undo(earlier_inputs[-1])
        for uuid in parents:
            put_bounded(self.first_event_after, uuid, self.out.head.event_count + 1)
