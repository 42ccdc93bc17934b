"""Which messages are copies from another session, and which were taken back."""

from sessions_app.lib.json_values import as_text, as_time, dig
from sessions_app.recorder import Recorder, hold
from sessions_app.transcript import Json, Relation


class Lineage:
    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.first = True
        self.titled = False  # before any message, so from another session's messages
        self.launched_at: int | None = None
        self.marked = False  # the current message says that it is a copy
        self.copying = False  # --fork-session marks only replies, so what follows one is a copy until shown otherwise
        self.linked = False  # the previous message had a parent
        self.leaf = ""
        self.approach: list[str] = []  # the parents of the latest run of records that nobody said
        self.branches: dict[str, int] = {}  # by a message that a prompt or command followed, its first event

    @property
    def in_copy(self) -> bool:
        return self.marked or self.copying

    def preamble(self, type: str, record: Json) -> None:
        """What comes before the first message can betray a copy that names no original."""
        self.titled |= type == "ai-title"
        if type == "queue-operation":
            self.launched_at = self.launched_at or as_time(record.get("timestamp"))

    def enter(self, record: Json) -> None:
        head, branched_from = self.out.head, as_text(dig(record, "forkedFrom", "sessionId"))
        if record.get("parentUuid") != self.leaf:
            self.approach = []
        parent = branched_from or as_text(record.get("requestSessionId"))
        self.marked = head.relation != Relation.SUBAGENT and parent not in ("", record.get("sessionId"))
        if self.marked:
            head.parent_key, head.relation, self.copying = parent, Relation.FORK, not branched_from
        elif record.get("subtype") == "compact_boundary":
            self.copying = self.first  # a copy starts at its original's last compaction
        elif record.get("type") == "assistant" and dig(record, "message", "model") != "<synthetic>":
            self.copying = False

    def leave(self, record: Json) -> None:
        out, parent, self.leaf = self.out, as_text(record.get("parentUuid")), as_text(record.get("uuid"))
        suspect = self.first and (
            self.titled or record.get("sessionKind") == "bg" or (self.launched_at or 0) > (out.time or 0)
        )
        secondhand = self.marked or suspect or out.head.relation == Relation.SUBAGENT
        out.message_key(self.leaf, secondhand=secondhand)
        if self.in_copy:
            out.inherit()
        self.first, self.linked = False, bool(parent)
        unsaid = record.get("type") == "attachment" or record.get("subtype") == "turn_duration" or record.get("isMeta")
        self.approach = [*self.approach[-32:], parent] if unsaid and parent else []

    def repeated(self, record: Json) -> None:
        """An old message was written again. A prompt that follows it takes nothing back."""
        self.branches.pop(as_text(record.get("uuid")), None)

    def branch(self, record: Json) -> None:
        """The person's input is about to be recorded. /rewind leaves no trace but a second one at the same place."""
        parent = as_text(record.get("parentUuid"))
        places = [*self.approach, parent]
        taken_back = [self.branches[place] for place in places if place in self.branches]
        if taken_back and (parent or self.linked):
            self.out.undo(taken_back[-1])
        for place in places:
            hold(self.branches, place, self.out.head.event_count + 1)
