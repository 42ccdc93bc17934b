"""Find input that arrived while the agent was working. Some releases log it only as operations on a queue."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from sessions_app.lib.json_values import as_text, text_of
from sessions_app.recorder import Recorder
from sessions_app.transcript import Json

MAX_QUEUED = 64
SLASH_COMMAND = re.compile(r"/[\w:-]+(?:\s|$)")


class QueuedInput(NamedTuple):
    """One text in the queue, with the line that added it."""

    text: str
    line: int
    time: int | None


class InputQueue:
    """Follows the queue, to find the texts that reached the model but have no record of their own."""

    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.waiting: list[QueuedInput] = []
        self.delivered: list[QueuedInput] = []  # given to the model in the middle of a turn, and not recorded yet

    def on_operation(self, record: Json) -> None:
        """Apply a `queue-operation` record to the queue."""
        operation = record.get("operation")
        text = text_of(record.get("content")).strip()
        if operation == "enqueue":
            self.waiting = [*self.waiting[1 - MAX_QUEUED :], QueuedInput(text, self.out.line, self.out.time)]
        elif operation == "popAll":  # the user moved the queued text back into the editor
            self.waiting = [entry for entry in self.waiting if not _is_typed(entry)]
        elif operation == "dequeue":  # a `user` record follows
            self._pop(text)
        elif operation == "remove":
            entry = self._pop(text)
            absorbed = as_text(record.get("reason")) in ("", "absorbed_mid_turn")
            if entry and absorbed and not SLASH_COMMAND.match(entry.text):
                self.delivered = [*self.delivered[1 - MAX_QUEUED :], entry._replace(time=self.out.time)]

    def _pop(self, text: str) -> QueuedInput | None:
        """Remove and return the entry with this text.

        Older releases give no text. The oldest entry then leaves, and typed ones leave before notifications.
        """
        if text:
            candidates = [entry for entry in self.waiting if entry.text == text]
        else:
            candidates = [entry for entry in self.waiting if _is_typed(entry)] or self.waiting
        if not candidates:
            return None
        return self.waiting.pop(self.waiting.index(candidates[0]))

    def forget_all_delivered(self) -> None:
        """Forget the delivered texts, because a `queued_command` attachment shows that this release records them."""
        self.delivered = []

    def forget_delivered(self, content: Any) -> None:
        """Forget a delivered text, because it has a `user` record of its own."""
        if self.delivered:
            text = text_of(content).strip()
            self.delivered = [entry for entry in self.delivered if entry.text != text]

    def release(self, *, older_than: float) -> Iterator[str]:
        """Yield the delivered texts that are older than the given time and still have no record.

        While the caller handles one, the recorder is at the line that queued it.
        """
        while self.delivered and (self.delivered[0].time or 0) < older_than:
            entry = self.delivered.pop(0)
            with self.out.at_position((entry.line, "queue-operation", entry.time, None)):
                yield entry.text


def _is_typed(entry: QueuedInput) -> bool:
    """Return whether the user typed this entry."""
    return not entry.text.startswith("<task-notification>")
