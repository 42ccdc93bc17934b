"""Input that arrives while the agent works. Some releases log it only as operations on a queue."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from sessions_app.lib.json_values import as_text, text_of
from sessions_app.recorder import Recorder
from sessions_app.transcript import Json

MAX_QUEUED = 64
SLASH_COMMAND = re.compile(r"/[\w:-]+(?:\s|$)")


class Entry(NamedTuple):
    text: str
    line: int
    time: int | None


class Queue:
    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.waiting: list[Entry] = []
        self.delivered: list[Entry] = []  # given to the model in the middle of a turn, and not recorded yet

    def operation(self, record: Json) -> None:
        operation, text = record.get("operation"), text_of(record.get("content")).strip()
        if operation == "enqueue":
            self.waiting = [*self.waiting[1 - MAX_QUEUED :], Entry(text, self.out.line, self.out.time)]
        elif operation == "popAll":  # the person took their words back into the editor
            self.waiting = [entry for entry in self.waiting if not _is_typed(entry)]
        elif operation == "dequeue":  # a `user` record follows
            self._take(text)
        elif operation == "remove":
            entry = self._take(text)
            absorbed = as_text(record.get("reason")) in ("", "absorbed_mid_turn")
            if entry and absorbed and not SLASH_COMMAND.match(entry.text):
                self.delivered = [*self.delivered[1 - MAX_QUEUED :], entry._replace(time=self.out.time)]

    def _take(self, text: str) -> Entry | None:
        """Older releases do not say which entry left. The person's words go before notifications."""
        if text:
            candidates = [entry for entry in self.waiting if entry.text == text]
        else:
            candidates = [entry for entry in self.waiting if _is_typed(entry)] or self.waiting
        if not candidates:
            return None
        return self.waiting.pop(self.waiting.index(candidates[0]))

    def attached(self) -> None:
        """A `queued_command` attachment shows that this release writes down what it delivers."""
        self.delivered = []

    def said(self, content: Any) -> None:
        """These words have a `user` record of their own."""
        if self.delivered:
            text = text_of(content).strip()
            self.delivered = [entry for entry in self.delivered if entry.text != text]

    def release(self, *, older_than: float) -> Iterator[str]:
        """The texts that no other record has repeated in time. Each comes at its own line."""
        while self.delivered and (self.delivered[0].time or 0) < older_than:
            entry = self.delivered.pop(0)
            with self.out.back_at((entry.line, "queue-operation", entry.time, None)):
                yield entry.text


def _is_typed(entry: Entry) -> bool:
    return not entry.text.startswith("<task-notification>")
