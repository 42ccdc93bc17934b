"""Record a branch: a log that has the id and the first messages of another log, and then goes its own way."""

from typing import Any

from sessions_app.recorder.tools import Recorder
from sessions_app.transcript import Kind, Relation, Status

# Two logs are compared by the events of these kinds.
MESSAGE_KINDS = frozenset({Kind.PROMPT, Kind.REPLY, Kind.CALL})
OPENING_KINDS = MESSAGE_KINDS | {Kind.TURN, Kind.STEP}


class BranchRecorder(Recorder):
    """Marks the shared messages as inherited, with the results and the tokens that follow the last of them."""

    def __init__(self, parent_key: str, shared_count: int) -> None:
        super().__init__()
        self.branch_parent = parent_key
        self.shared_left = shared_count
        self.in_shared_part = True

    def event(self, kind: Kind, *arguments: Any, **options: Any) -> int:
        if self.in_shared_part:
            if self.shared_left == 0 and kind in OPENING_KINDS:
                self._leave_shared_part()
            elif kind in MESSAGE_KINDS:
                self.shared_left -= 1
        return super().event(kind, *arguments, **options)

    def set_parent(self, key: str, relation: Relation) -> None:
        """Ignore the parent that the log names, since that is the parent of the session that this one left."""

    def message_key(self, key: str, *, secondhand: bool = False) -> None:
        """Skip the keys of shared messages, so that the parent is never taken for a fork of its branch."""
        if not self.in_shared_part:
            super().message_key(key, secondhand=secondhand)

    def _leave_shared_part(self) -> None:
        self.in_shared_part = False
        super().set_parent(self.branch_parent, Relation.FORK)
        self.mark_inherited()
        self.head.started_at = self.time or self.head.started_at
        if self.open_turn:
            self.head.status = Status.RUNNING
