"""Handle messages that Claude Code writes twice, and results that it writes before their call."""

from collections.abc import Iterator

import xxhash

from sessions_app.agents.claude.records import results_of
from sessions_app.lib.json_values import as_text, as_time
from sessions_app.recorder import LinePosition, Recorder
from sessions_app.transcript import Json

MAX_SEEN = 50_000
MAX_EARLY_RESULTS = 32


class SeenMessages:
    """Recognises at least the latest MAX_SEEN messages, because a compaction can append old messages again."""

    def __init__(self) -> None:
        # The time of each message, by a digest of its uuid.
        self.newer: dict[int, int | None] = {}
        self.older: dict[int, int | None] = {}

    def has(self, uuid: str) -> bool:
        """Return whether a message with this uuid was seen."""
        digest = _digest(uuid)
        return digest in self.newer or digest in self.older

    def is_repeat(self, record: Json) -> bool:
        """Return whether this message was seen before, and remember it if not.

        The time must be equal too, so that a log whose uuids were masked loses nothing.
        """
        uuid = as_text(record.get("uuid"))
        if not uuid:
            return False
        digest = _digest(uuid)
        time = as_time(record.get("timestamp"))
        for times in (self.newer, self.older):
            if digest in times and times[digest] == time:
                return True
        if len(self.newer) == MAX_SEEN:
            self.older = self.newer
            self.newer = {}
        self.newer[digest] = time
        return False


class EarlyResults:
    """Holds back a quick tool's result that was written before its call, until the call is recorded."""

    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.waiting: list[tuple[LinePosition, Json]] = []

    def hold_back(self, record: Json) -> bool:
        """Keep a record for later if its call is missing, and return whether it was kept."""
        if len(self.waiting) == MAX_EARLY_RESULTS or not self._lacks_call(record):
            return False
        self.waiting.append((self.out.current_position(), record))
        return True

    def release(self, *, older_than: float = 0) -> Iterator[Json]:
        """Yield the results whose call has come, and those older than the given time.

        While the caller handles one, the recorder is at that result's own line.
        """
        waiting = self.waiting
        self.waiting = []
        for position, record in waiting:
            _line, _type, time, _seq = position
            if (time or 0) >= older_than and self._lacks_call(record):
                self.waiting.append((position, record))
            else:
                with self.out.at_position(position):
                    yield record

    def _lacks_call(self, record: Json) -> bool:
        """Return whether the record has a result whose call is not recorded yet."""
        return any(not self.out.find_call(result.get("tool_use_id")) for result in results_of(record))


def _digest(uuid: str) -> int:
    """Return a hash of a uuid, which takes less memory than the uuid."""
    return xxhash.xxh3_64_intdigest(uuid.encode())
