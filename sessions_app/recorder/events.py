"""Record the flat list of events, and the facts of their session."""

import base64
import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import xxhash

from sessions_app.lib.durations import DAY
from sessions_app.lib.json_values import as_text
from sessions_app.recorder.packed_index import PackedIndex
from sessions_app.recorder.titles import plain_words
from sessions_app.recorder.waits import MAX_SILENCE_MS, WaitEstimator
from sessions_app.transcript import (
    GROUP_BY_KIND,
    CallOutput,
    Checkout,
    Damage,
    Event,
    Group,
    Json,
    Kind,
    MessageKey,
    Record,
    Relation,
    SessionFacts,
    Status,
    Step,
    ToolCall,
    Turn,
)

PREVIEW_LENGTH = 160
MAX_LABEL_LENGTH = 500
MAX_NOTICES = 50
# A time further than this from the lines on both sides of it is wrong.
MAX_CLOCK_ERROR_MS = DAY
# The usual limit on the entries that are kept in case a later line refers to them.
MAX_HELD = 400
# An agent may write these long after its last work, so they do not make a turn or a session longer.
PASSIVE_KINDS = {Kind.TITLE, Kind.NOTE, Kind.SETTING, Kind.CONTEXT, Kind.USAGE, Kind.UNKNOWN, Kind.NOTICE}
T = TypeVar("T")
LinePosition = tuple[int, str, int | None, int | None]  # line, type, time, seq


class Outbox:
    """What was recorded since the last batch was written. It is never pickled."""

    def __init__(self, fetch: Callable[[str], bytes | None]) -> None:
        self.fetch = fetch  # reads a side file by its name
        self.events: list[Event] = []
        self.records: dict[int, Record] = {}
        self.keys: list[MessageKey] = []  # kept apart, because their ids can equal those of records
        self.outputs: list[CallOutput] = []
        self.checkouts: list[Checkout] = []
        self.files: dict[str, bytes] = {}


class EventRecorder:
    """Numbers the events, and gives each the line, time, turn and step that are current."""

    outbox: Outbox

    def __init__(self) -> None:
        self.head = SessionFacts()
        self.line = 0
        self.type = ""
        self._time: int | None = None
        self._true_time: int | None = None  # set while a line with a wrong date is read
        self.seq: int | None = None
        self.context_window: int | None = None
        self.turn: Turn | None = None  # the latest, even when it has ended
        self.open_turn: Turn | None = None
        self.step: Step | None = None  # only while it is open
        # If the store found that this session copies another: that "parent", and the last shared message ("until").
        self.shared: Json | None = None
        self._last_keyed_event = 0
        self._branch = ""  # the latest that the log named
        self._is_branch_new = False
        self._waits = WaitEstimator()
        self._undo_points = PackedIndex()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "outbox"}

    @property
    def time(self) -> int | None:
        return self._time

    @time.setter
    def time(self, time: int | None) -> None:
        self._time = self._correct_time(time)

    def _correct_time(self, time: int | None) -> int | None:
        """Return the time, or the neighbouring line's time if it comes from a line with a wrong date."""
        if self._true_time and time and abs(time - self._true_time) > MAX_CLOCK_ERROR_MS:
            return self._true_time
        return time

    @contextmanager
    def with_corrected_date(self, time: int) -> Iterator[None]:
        """Inside the `with` block, replace the current line's wrong date with `time`."""
        self._true_time = time
        started_at = self.head.started_at
        try:
            yield
        finally:
            if self.head.started_at != started_at:
                self.head.started_at = self._correct_time(self.head.started_at)
            self._true_time = None

    def save_open_records(self) -> None:
        """Add every record that can still change to a new batch.

        This also undoes what `Reader.finish` stored for them.
        """
        for record in (self.turn, self.step):
            if record:
                self.save_record(record)

    def begin_line(self, type: str, time: int | None, seq: int | None = None) -> None:
        """Set the type, time and sequence number of the line that is being read. Call it first for every line."""
        self.type = type
        self.seq = seq
        self._time = self._correct_time(time) if self._true_time else time

    def set_time(self, time: int | None) -> None:
        """Give the following events another time, where one line holds events of several times."""
        self.time = time

    @contextmanager
    def at_time(self, time: int | None) -> Iterator[None]:
        """Give the events inside the `with` block another time, and then go back to the current one."""
        now = self.time
        self.set_time(time)
        try:
            yield
        finally:
            self.set_time(now)

    def current_position(self) -> LinePosition:
        """Return the current line's number, type, time and sequence number, for `at_position`."""
        return self.line, self.type, self.time, self.seq

    @contextmanager
    def at_position(self, position: LinePosition) -> Iterator[None]:
        """Give the events inside the `with` block to an earlier line, whose meaning has only now become clear."""
        current = self.current_position()
        self.line, self.type, self.time, self.seq = position
        try:
            yield
        finally:
            self.line, self.type, self.time, self.seq = current

    def event(
        self,
        kind: Kind,
        text: str = "",
        label: str = "",
        detail: Json | None = None,
        *,
        group: Group | None = None,
        call: ToolCall | None = None,
    ) -> int:
        """Record an event and return its number. For a kind that has its own method, use that method instead."""
        head = self.head
        turn = self.open_turn
        step = self.step
        head.event_count = number = head.event_count + 1
        if head.started_at is None:
            head.started_at = self._time
        if turn:
            turn.last_id = number
        if kind not in PASSIVE_KINDS:
            self.note_activity()
        if self._is_branch_new:
            self._is_branch_new = False
            self.outbox.checkouts.append(Checkout(number, self._branch))
        self.outbox.events.append(
            Event(
                number, kind, group or GROUP_BY_KIND[kind], self.type, self.line, self.seq, self._time,
                turn.id if turn else None, step.id if step else None, call.id if call else None,
                as_text(label)[:MAX_LABEL_LENGTH] if label else "", as_text(text) if text else "", detail,
            )
        )  # fmt: skip
        return number

    def note_activity(self) -> None:
        """Extend the session, the open turn and the open step to the current time, because the agent was working."""
        time = self._time
        if time is None:
            return
        if time > (self.head.updated_at or 0):
            self.head.updated_at = time
        turn = self.open_turn
        if turn and turn.ended_at and time - turn.ended_at > MAX_SILENCE_MS:
            self._waits.note_silence(turn, self.head.event_count, time)
        for record in (turn, self.step):
            if record and time > (record.ended_at or 0):
                record.ended_at = time

    def set_session(
        self,
        *,
        title: str | None = None,
        cwd: str | None = None,
        model: str | None = None,
        provider: str | None = None,
        nickname: str | None = None,
        role: str | None = None,
        spawn_key: str | None = None,
    ) -> None:
        """Set facts of the session without an event. None leaves a fact as it is, and a blank text clears it."""
        head = self.head
        if title is not None:
            head.title = title
        if cwd is not None:
            head.cwd = cwd
        if model is not None:
            head.model = model
        if provider is not None:
            head.provider = provider
        if nickname is not None:
            head.nickname = nickname
        if role is not None:
            head.role = role
        if spawn_key is not None:
            head.spawn_key = spawn_key

    def set_branch(self, name: Any) -> None:
        """Name the Git branch that the session is on from the next event on. It is cheap to call for every line.

        A blank name is ignored, and so is "HEAD", which agents log when no branch is checked out.
        """
        if name != self._branch and isinstance(name, str) and name not in ("", "HEAD"):
            self._branch = as_text(name)[:MAX_LABEL_LENGTH]
            self._is_branch_new = True

    def set_parent(self, key: str, relation: Relation) -> None:
        """Name the session that this one is a fork or a subagent of. A blank key is ignored."""
        if key:
            self.head.parent_key = key
            self.head.relation = relation

    def set_session_start(self, time: int | None) -> None:
        """Set when the session began, where that is not the time of its first event."""
        self.head.started_at = time

    def extend_session_to(self, time: int) -> None:
        """Note that the session was still active at this time, without making its turn or step longer."""
        self.head.updated_at = max(time, self.head.updated_at or 0)

    def set_context_window(self, tokens: int | None) -> None:
        """Set the size of the model's context window for the following model calls."""
        self.context_window = tokens

    def set_undone(self, ranges: list[list[int]]) -> None:
        """Replace all ranges of undone events, for logs in which the user can return to an undone branch."""
        self.head.undone = ranges

    def title(self, title: Any) -> None:
        """Set the session's title and record an event, unless the title is blank or unchanged."""
        title = plain_words(as_text(title))
        if title and title != self.head.title:
            self.head.title = title
            self.event(Kind.TITLE, title)

    def mark_inherited(self) -> None:
        """Mark all events so far as copies from the parent session. They stay readable but count in no total."""
        head = self.head
        head.own_from = head.event_count + 1
        head.inherited_prompt = head.inherited_prompt or head.first_prompt
        head.first_prompt = ""
        head.answer_number = None
        head.updated_at = None
        head.status = Status.EMPTY

    def message_key(self, key: str, *, secondhand: bool = False) -> None:
        """Record a message's key, after its events. Use it if forks copy messages with their keys and times.

        The store finds such forks by these keys, even if nothing else shows them. `secondhand` says that the message
        looks like a copy, which helps to tell the fork from the parent.
        """
        head = self.head
        if not key or head.event_count == self._last_keyed_event:
            return
        if head.own_from > self._last_keyed_event > 0:  # a fork starts with the first message after the copies
            head.started_at = self.time or head.started_at
        self._last_keyed_event = head.event_count
        digest = xxhash.xxh3_64_intdigest(f"{key} {self.time}".encode()) >> 1  # SQLite's integers are signed
        self.outbox.keys.append(MessageKey(head.event_count, digest, self.time, secondhand))
        if self.shared and self.shared["until"] == digest:
            head.parent_key = head.parent_key or self.shared["parent"]
            head.relation = head.relation or Relation.FORK
            self.shared = None
            self.mark_inherited()

    def undo(self, first: int) -> None:
        """Mark the events from number `first` until now as undone. They still count in the totals."""
        if first <= self.head.event_count:
            kept = [[start, min(end, first - 1)] for start, end in self.head.undone if start < first]
            self.head.undone = [*kept, [first, self.head.event_count]]

    def set_undo_point(self, key: str) -> None:
        """Remember the current place under a key, such as the id of the line that was just read, for `undo_to`."""
        self._undo_points.add(key, self.head.event_count)

    def undo_to(self, key: str) -> None:
        """Mark the events since an undo point as undone. An unknown key is ignored."""
        last_kept = self._undo_points.get(key)
        if last_kept is not None:
            self.undo(last_kept + 1)

    def notice(self, damage: Damage, detail: str = "") -> None:
        """Record damage at the current line. Past MAX_NOTICES, further damage is only counted."""
        notices = self.head.notices
        if len(notices) < MAX_NOTICES:
            number = self.event(Kind.NOTICE, detail[:PREVIEW_LENGTH], damage)
            notices.append({"code": damage, "line": self.line, "event": number, "detail": detail[:PREVIEW_LENGTH]})
        else:
            notices[-1]["more"] = notices[-1].get("more", 0) + 1

    def side_file(self, name: str) -> bytes | None:
        """Read a file that the log refers to, and have the store keep a copy.

        A missing file gives a notice and None.
        """
        data = self.outbox.fetch(name)
        if data is None:
            self.notice(Damage.MISSING_FILE, name)
        else:
            self.outbox.files[name] = data
        return data

    def inline_image(self, encoded: Any) -> str:
        """Store a picture given as base64 or as a data URI, and return the name to pass in `images`."""
        try:
            data = base64.b64decode(as_text(encoded).rpartition(",")[2])
        except ValueError:
            data = b""
        name = f"sha256:{hashlib.sha256(data).hexdigest()}"
        self.outbox.files[name] = data
        return name

    def save_record(self, record: Record) -> None:
        """Add a record to the batch. It is stored with the values that it has when the batch ends."""
        self.outbox.records[record.id] = record


def preview(text: str) -> str:
    """Return the start of a text, on one line."""
    return " ".join(text[: 4 * PREVIEW_LENGTH].split())[:PREVIEW_LENGTH]


def put_bounded(entries: dict[str, T], key: str, value: T, max_size: int = MAX_HELD) -> None:
    """Set a key in a dict, and drop the oldest key if the dict is too large. This keeps a reader's state small."""
    entries[key] = value
    if len(entries) > max_size:
        del entries[next(iter(entries))]
