"""Reduce a log's text to a few numbers for each record and message, so that two texts can be compared by content."""

import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import orjson

from sessions_app.agents import SOURCES
from sessions_app.agents.base import Source
from sessions_app.agents.lines import BLANK_BYTES
from sessions_app.ingest.worker.feeder import LineFeeder
from sessions_app.ingest.worker.splices import split_records
from sessions_app.lib.json_values import parse_or_none
from sessions_app.recorder import Outbox, Recorder
from sessions_app.recorder.branches import MESSAGE_KINDS
from sessions_app.transcript import Json, Kind, ToolCall


class Entry(NamedTuple):
    """One record of a log, or one piece of damage."""

    line: int
    digest: int | None  # None for damage
    time: int | None


class Message(NamedTuple):
    """A prompt, a reply or a tool call."""

    line: int
    kind: str
    digest: int  # of its kind and its text
    time: int | None
    call_key: str


class Outline:
    """What one text holds. `read` gives the text in pieces, and is called again for each part that is needed."""

    def __init__(self, source: str, facts: Json, read: Callable[[], Iterable[bytes]]) -> None:
        self.source = source
        self.facts = facts
        self.read = read

    @cached_property
    def entries(self) -> list[Entry]:
        """The records in order. A record's digest does not depend on line ends, spaces or the order of its keys."""
        source = SOURCES[self.source]()
        entries = []
        repeats: Counter[int] = Counter()
        last_dated = 0
        for line, record, _ in self.records():
            if record is None:
                entries.append(Entry(line, None, None))
                continue
            time = source.time_of(record)
            digest = _digest_record(record)
            # Records without a time often repeat, so they are told apart by the dated record before them.
            if time:
                last_dated = digest
            else:
                digest = hash((digest, last_dated))
            repeats[digest] += 1
            entries.append(Entry(line, hash((digest, repeats[digest])), time))
        return entries

    @cached_property
    def positions(self) -> dict[int | None, int]:
        """Each record's index in `entries`, by its digest."""
        return {entry.digest: index for index, entry in enumerate(self.entries) if entry.digest is not None}

    @property
    def is_damaged(self) -> bool:
        """Whether there is damage before the last entry. The last one may only be unfinished."""
        return any(entry.digest is None for entry in self.entries[:-1])

    @property
    def messages(self) -> list[Message]:
        return self._messages_and_result_count[0]

    @property
    def result_count(self) -> int:
        return self._messages_and_result_count[1]

    def message_keys(self, *, with_times: bool) -> list[int]:
        """Return a number for each message, which is the same for that message in another text."""
        repeats: Counter[int] = Counter()
        keys = []
        for message in self.messages:
            # A call that a cut log never started gets a later time, so its own key is the better sign.
            key = hash((message.digest, message.call_key or message.time)) if with_times else message.digest
            repeats[key] += 1
            keys.append(hash((key, repeats[key])))
        return keys

    def lines(self) -> Iterator[bytes]:
        for text in self.read():
            yield from io.BytesIO(text)

    def records(self) -> Iterator[tuple[int, Json | None, bytes]]:
        """Yield the line number, the record and the text of each entry."""
        source = SOURCES[self.source]()
        for number, line in enumerate(self.lines(), 1):
            for record, text in _records_in(line, source):
                yield number, record, text

    @cached_property
    def _messages_and_result_count(self) -> tuple[list[Message], int]:
        messages = []
        result_count = 0
        for outbox in self._run_reader():
            for event in outbox.events:
                if event.kind in MESSAGE_KINDS:
                    call = outbox.records.get(event.id)
                    call_key = call.key if isinstance(call, ToolCall) else ""
                    digest = hash((event.kind, event.text))
                    messages.append(Message(event.line, event.kind, digest, event.time, call_key))
                result_count += event.kind == Kind.RESULT
        return messages, result_count

    def _run_reader(self) -> Iterator[Outbox]:
        """Give the text to the agent's reader, and yield what it records for each piece."""
        recorder = Recorder()
        recorder.outbox = Outbox(lambda name: None)
        feeder = LineFeeder(self.source, SOURCES[self.source].reader(recorder, self.facts), "")
        unfinished_line = b""
        for text in self.read():
            unfinished_line = feeder.feed(unfinished_line + text)
            yield recorder.outbox
            recorder.outbox = Outbox(recorder.outbox.fetch)
        feeder.finish(unfinished_line, torn=False)
        yield recorder.outbox


def _records_in(line: bytes, source: Source) -> Iterator[tuple[Json | None, bytes]]:
    """Yield the records of a line with their text. Damage is yielded as None, before the records that follow it."""
    record = parse_or_none(line)
    if isinstance(record, dict):
        yield record, line
    elif line.strip(BLANK_BYTES):
        records, is_damaged = split_records(line, source)
        if is_damaged:
            yield None, b"" if records else line
        yield from records


def _digest_record(record: Json) -> int:
    try:
        return hash(orjson.dumps(record, option=orjson.OPT_SORT_KEYS))
    except orjson.JSONEncodeError:  # orjson cannot write very deep values or very large numbers
        return hash(repr(record))
