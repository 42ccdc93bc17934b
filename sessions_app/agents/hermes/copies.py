"""Find the rows that a branch or a compaction wrote a second time. Hermes does not flag them."""

from collections.abc import Sequence
from itertools import takewhile

from sessions_app.agents.hermes.messages import COPY, MERGED_COPY, UNDONE, calls_in, fingerprint, summary_in, time_of
from sessions_app.transcript import Json

# Rows that are written in one go follow each other within this time.
MOMENT_MS = 1000
# A compaction keeps three opening messages by default, and any tool results that belong to them.
LONGEST_HEAD = 50


def opening_burst(rows: Sequence[Json], started_at: int | None) -> int:
    """How many rows were written as the session was created."""
    latest = started_at or 0
    for count, row in enumerate(rows):
        time = time_of(row.get("timestamp"))
        if time is None or time - latest >= MOMENT_MS:
            return count
        latest = max(latest, time)
    return len(rows)


def is_bare_answer(row: Json) -> bool:
    """The terminal's `/branch` copies answers without their finish reason."""
    return row.get("role") == "assistant" and not row.get("finish_reason") and not summary_in(row)


def branch_length(rows: Sequence[Json], started_at: int | None) -> int:
    burst = rows[: opening_burst(rows, started_at)]
    answered = next((at for at, row in enumerate(burst) if row.get("finish_reason")), None)
    if answered and any(map(is_bare_answer, burst[:answered])):
        # A script can prompt the branch at once.
        return answered - (burst[answered - 1].get("role") == "user")
    return len(burst)


def mark_orphaned_continuation(rows: list[Json], started_at: int | None) -> None:
    """With no parent to compare with, the copies are what precedes the summary and what came with the session."""
    at = next((at for at, row in enumerate(rows) if summary_in(row)), None)
    if at is not None:
        for row in rows[: max(at + 1, opening_burst(rows, started_at))]:
            row[MERGED_COPY if row is rows[at] else COPY] = True


def mark_compactions(rows: list[Json], continued: list[Json] | None = None) -> None:
    """A compaction writes the first rows of the context again, then the summary, then the last rows.

    `continued` is the parent's context, if the first compaction began this session.
    """
    summaries = [at for at, row in enumerate(rows) if summary_in(row)]
    if not summaries:
        return
    start = done = 0  # where the current context begins, and where the copies in it end
    for at in summaries:
        if at < done:
            continue
        if continued is None:
            first = at - _head_length(_live(rows[start:at]), rows[at])
            context = _live(rows[start:first])
        else:
            first, context, continued = 0, continued, None
        # An earlier summary can be among the opening rows. The new one then follows them.
        pairs = zip(rows[first:], context, strict=False)
        shared = first + sum(1 for _ in takewhile(lambda pair: _same(pair[:1], pair[1:]), pairs))
        if shared > at and shared in summaries:
            at = shared
        for row in rows[first : min(at, shared)]:
            row[COPY] = True
        start, done = first, at + _mark_tail(rows[at:], context)


def _live(rows: Sequence[Json]) -> list[Json]:
    return [row for row in rows if not row.get(UNDONE)]


def _same(these: Sequence[Json], those: Sequence[Json]) -> bool:
    return all(fingerprint(this) == fingerprint(that) for this, that in zip(these, those, strict=True))


def _head_length(rows: Sequence[Json], summary: Json) -> int:
    most = min(len(rows) // 2, LONGEST_HEAD)
    fits = [size for size in range(1, most + 1) if _same(rows[-size:], rows[:size])]
    return _likeliest(fits, [size for size in fits if _written_with(summary, rows[-size:], rows[:size])])


def _mark_tail(rows: Sequence[Json], context: Sequence[Json]) -> int:
    """`rows` begin with the summary. Returns how many of them the compaction wrote."""
    holder, summary = rows[0], summary_in(rows[0])
    rest = summary.rest if summary else ""
    skipped = 0 if rest or calls_in(holder) else 1  # a summary of its own repeats nothing
    tail = rows[skipped : skipped + len(context)]
    prints = [fingerprint(row, rest if row is holder else None) for row in tail]
    known = [fingerprint(row) for row in context]
    fits = [size for size in range(1, len(tail) + 1) if prints[0] == known[-size] and prints[:size] == known[-size:]]
    size = _likeliest(fits, [size for size in fits if _written_with(holder, tail[:size], context[-size:])])
    if not size:
        # The end of the context was altered. Rows in their old order are still copies, but one alone is chance.
        remaining = iter(known)
        size = sum(1 for _ in takewhile(lambda mark: mark in remaining, prints))
        size = size if size > 1 else 0
    for row in tail[:size]:
        row[MERGED_COPY if row is holder else COPY] = True
    for row, original in zip(reversed(tail[:size]), reversed(context), strict=False):
        if row.get(UNDONE) and _same([row], [original]):
            original[UNDONE] = True
    return max(skipped + size, 1)


def _likeliest(fits: list[int], fits_in_time: list[int]) -> int:
    """Several lengths fit where a conversation repeats itself."""
    return max(fits_in_time) if fits_in_time else min(fits, default=0)


def _written_with(summary: Json, copies: Sequence[Json], originals: Sequence[Json]) -> bool:
    """A copy has the time of its original or of the compaction."""
    compacted_at = time_of(summary.get("timestamp")) or 0
    return all(
        copy.get("timestamp") == original.get("timestamp")
        or abs((time_of(copy.get("timestamp")) or 0) - compacted_at) < MOMENT_MS
        for copy, original in zip(copies, originals, strict=True)
    )
