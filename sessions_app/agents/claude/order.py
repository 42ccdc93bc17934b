"""Claude Code writes some messages twice, and some before their time."""

from collections.abc import Iterator

import xxhash

from sessions_app.agents.claude.records import results_of
from sessions_app.lib.json_values import as_text, as_time
from sessions_app.recorder import Place, Recorder
from sessions_app.transcript import Json

MAX_SEEN = 50_000
MAX_EARLY_RESULTS = 32


class SeenMessages:
    """After a compaction, old messages can be appended again. At least the latest MAX_SEEN are recognised."""

    def __init__(self) -> None:
        # The time of each message, by a digest of its uuid.
        self.newer: dict[int, int | None] = {}
        self.older: dict[int, int | None] = {}

    def has(self, uuid: str) -> bool:
        digest = _digest(uuid)
        return digest in self.newer or digest in self.older

    def is_repeat(self, record: Json) -> bool:
        """The time must agree too, so that a log whose uuids were masked loses nothing."""
        uuid = as_text(record.get("uuid"))
        if not uuid:
            return False
        digest, time = _digest(uuid), as_time(record.get("timestamp"))
        for times in (self.newer, self.older):
            if digest in times and times[digest] == time:
                return True
        if len(self.newer) == MAX_SEEN:
            self.older, self.newer = self.newer, {}
        self.newer[digest] = time
        return False


class EarlyResults:
    """A quick tool's result can be written before its call. It waits here until the call has been recorded."""

    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.waiting: list[tuple[Place, Json]] = []

    def hold_back(self, record: Json) -> bool:
        """False if the record need not wait."""
        if len(self.waiting) == MAX_EARLY_RESULTS or not self._lacks_call(record):
            return False
        self.waiting.append((self.out.here(), record))
        return True

    def release(self, *, older_than: float = 0) -> Iterator[Json]:
        """The results that now have their call, and the old ones that never will. Each comes at its own line."""
        waiting, self.waiting = self.waiting, []
        for place, record in waiting:
            _line, _type, time, _seq = place
            if (time or 0) >= older_than and self._lacks_call(record):
                self.waiting.append((place, record))
            else:
                with self.out.back_at(place):
                    yield record

    def _lacks_call(self, record: Json) -> bool:
        return any(not self.out.held_call(result.get("tool_use_id")) for result in results_of(record))


def _digest(uuid: str) -> int:
    return xxhash.xxh3_64_intdigest(uuid.encode())
