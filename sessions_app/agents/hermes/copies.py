"""Find the rows that a branch or a compaction wrote a second time. Hermes does not flag them."""

from collections.abc import Sequence
from itertools import takewhile

from sessions_app.agents.hermes.messages import COPY, MERGED_COPY, UNDONE, calls_in, fingerprint, parse_time, summary_in
from sessions_app.transcript import Json

# Rows whose times are closer than this were written together.
SAME_WRITE_MS = 1000
# A compaction keeps three opening messages by default, and any tool results that belong to them.
MAX_HEAD_LENGTH = 50


def count_initial_rows(rows: Sequence[Json], started_at: int | None) -> int:
    """Return how many rows were written together at the moment when the session was created."""
    latest = started_at or 0
    for count, row in enumerate(rows):
        time = parse_time(row.get("timestamp"))
        if time is None or time - latest >= SAME_WRITE_MS:
            return count
        latest = max(latest, time)
    return len(rows)


def is_copied_answer(row: Json) -> bool:
    """Whether the row is an answer without a finish reason, which is how the terminal's `/branch` copies answers."""
    return row.get("role") == "assistant" and not row.get("finish_reason") and not summary_in(row)


def count_inherited_rows(rows: Sequence[Json], started_at: int | None) -> int:
    """Return how many of a branch's first rows are copies from its parent."""
    initial_rows = rows[: count_initial_rows(rows, started_at)]
    new_answer_index = next((index for index, row in enumerate(initial_rows) if row.get("finish_reason")), None)
    if new_answer_index and any(map(is_copied_answer, initial_rows[:new_answer_index])):
        # A script can prompt the branch at once, so the first new prompt and answer are among the initial rows.
        has_new_prompt = initial_rows[new_answer_index - 1].get("role") == "user"
        return new_answer_index - 1 if has_new_prompt else new_answer_index
    return len(initial_rows)


def mark_copies_without_parent(rows: list[Json], started_at: int | None) -> None:
    """Mark the copies in a continuation whose parent is gone: all rows up to the summary, and the initial rows."""
    summary_index = next((index for index, row in enumerate(rows) if summary_in(row)), None)
    if summary_index is not None:
        copy_count = max(summary_index + 1, count_initial_rows(rows, started_at))
        _mark_as_copies(rows[:copy_count], rows[summary_index])


def mark_compaction_copies(rows: list[Json], parent_context: list[Json] | None = None) -> None:
    """Mark the rows that compactions wrote again.

    A compaction writes the first rows of the context (the head), then the summary, then the last rows (the tail).
    Give `parent_context` if this session began with a compaction of its parent.
    """
    summary_indexes = [index for index, row in enumerate(rows) if summary_in(row)]
    context_start = 0
    copies_end = 0
    for summary_index in summary_indexes:
        if summary_index < copies_end:
            continue
        if parent_context is None:
            head_length = _find_head_length(_without_undone(rows[context_start:summary_index]), rows[summary_index])
            head_start = summary_index - head_length
            context = _without_undone(rows[context_start:head_start])
        else:
            head_start = 0
            context = parent_context
            parent_context = None
        head_end = head_start + _count_same_first_rows(rows[head_start:], context)
        # The head can contain an earlier summary. The new summary then comes right after the head.
        if head_end > summary_index and head_end in summary_indexes:
            summary_index = head_end
        for row in rows[head_start : min(summary_index, head_end)]:
            row[COPY] = True
        context_start = head_start
        copies_end = summary_index + _mark_tail(rows[summary_index:], context)


def _without_undone(rows: Sequence[Json]) -> list[Json]:
    return [row for row in rows if not row.get(UNDONE)]


def _count_same_first_rows(rows: Sequence[Json], other_rows: Sequence[Json]) -> int:
    count = 0
    for row, other_row in zip(rows, other_rows, strict=False):
        if fingerprint(row) != fingerprint(other_row):
            break
        count += 1
    return count


def _find_head_length(rows: Sequence[Json], summary_row: Json) -> int:
    """Return how many of the rows just before a summary repeat the first rows."""
    max_length = min(len(rows) // 2, MAX_HEAD_LENGTH)
    lengths = [size for size in range(1, max_length + 1) if _count_same_first_rows(rows[-size:], rows[:size]) == size]
    confirmed = [size for size in lengths if _have_times_of_copies(rows[-size:], rows[:size], summary_row)]
    return _choose_length(lengths, confirmed)


def _mark_tail(rows: Sequence[Json], context: Sequence[Json]) -> int:
    """Mark the copies from the summary (the first row) onward, and return how many rows the compaction wrote."""
    summary_row = rows[0]
    summary = summary_in(summary_row)
    other_text = summary.rest if summary else ""
    # The summary is either a row by itself or merged into the first row of the tail.
    tail_start = 0 if other_text or calls_in(summary_row) else 1
    candidates = rows[tail_start : tail_start + len(context)]
    fingerprints = [fingerprint(row, other_text if row is summary_row else None) for row in candidates]
    originals = [fingerprint(row) for row in context]
    lengths = [
        size
        for size in range(1, len(candidates) + 1)
        if fingerprints[0] == originals[-size] and fingerprints[:size] == originals[-size:]
    ]
    confirmed = [size for size in lengths if _have_times_of_copies(candidates[:size], context[-size:], summary_row)]
    tail = candidates[: _choose_length(lengths, confirmed) or _count_in_same_order(fingerprints, originals)]
    _mark_as_copies(tail, summary_row)
    # Copies are not recorded, so when the user undoes a copy, its original must show that.
    for row, original in zip(reversed(tail), reversed(context), strict=False):
        if row.get(UNDONE) and fingerprint(row) == fingerprint(original):
            original[UNDONE] = True
    return max(tail_start + len(tail), 1)


def _count_in_same_order(fingerprints: list[tuple[str, ...]], originals: list[tuple[str, ...]]) -> int:
    """Return how many first fingerprints appear among the originals in the same order, allowing gaps.

    This finds the tail when Hermes changed the end of the context. One match alone may be chance, so it counts as 0.
    """
    remaining = iter(originals)  # each `in` test consumes the iterator up to its match
    count = len(list(takewhile(lambda value: value in remaining, fingerprints)))
    return count if count > 1 else 0


def _mark_as_copies(rows: Sequence[Json], summary_row: Json) -> None:
    for row in rows:
        row[MERGED_COPY if row is summary_row else COPY] = True


def _choose_length(lengths: list[int], confirmed_by_time: list[int]) -> int:
    """Return the longest length that the times confirm, or else the shortest. Several fit if a conversation repeats."""
    return max(confirmed_by_time) if confirmed_by_time else min(lengths, default=0)


def _have_times_of_copies(copies: Sequence[Json], originals: Sequence[Json], summary_row: Json) -> bool:
    """Whether each row has the time of its original or the time of the compaction, as a copy does."""
    compacted_at = parse_time(summary_row.get("timestamp")) or 0
    return all(
        copy.get("timestamp") == original.get("timestamp")
        or abs((parse_time(copy.get("timestamp")) or 0) - compacted_at) < SAME_WRITE_MS
        for copy, original in zip(copies, originals, strict=True)
    )
