"""Add to a kept text the records that only another text has. No kept line is changed or left out."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from sessions_app.agents.lines import CHUNK_SIZE, LineChunk
from sessions_app.ingest.worker.outline import Entry, Outline


class Addition(NamedTuple):
    """Entries of the new text, and their place in the kept text."""

    indexes: list[int]  # in the new text's entries
    before: int  # the index of the kept entry that follows them, or the number of entries if they go at the end


def find_additions(kept: Outline, new: Outline, known: list[bool]) -> list[Addition]:
    """Return what the new text adds. `known` says for each of its messages whether the store already has it."""
    known_lines = {message.line for message, is_known in zip(new.messages, known, strict=True) if is_known}
    fresh_lines = {message.line for message, is_known in zip(new.messages, known, strict=True) if not is_known}
    additions: list[Addition] = []
    for indexes, start, end in _find_unshared_runs(kept, new):
        lines = {index: new.entries[index].line for index in indexes}
        # Other records in the place of kept ones, with no new message, are changed or damaged forms of those.
        takes_kept_place = end < len(kept.entries) and any(entry.digest for entry in kept.entries[start:end])
        if takes_kept_place and fresh_lines.isdisjoint(lines.values()):
            continue
        # The records up to a known message belong to work that is already counted.
        last_known = max(known_lines.intersection(lines.values()), default=0)
        wanted = [index for index, line in lines.items() if line > last_known or line in fresh_lines]
        if any(new.entries[index].digest for index in wanted):
            before = start + _place_by_time(kept.entries[start:end], [new.entries[index] for index in wanted])
            additions.append(Addition(wanted, max(before, additions[-1].before if additions else 0)))
    return additions


def merged_text(kept: Outline, new: Outline, additions: list[Addition]) -> Iterator[LineChunk]:
    """Yield the kept lines with the additions among them."""
    return _in_chunks(_merged_lines(kept, new, additions))


def added_text(new: Outline, additions: list[Addition]) -> Iterator[LineChunk]:
    """Yield only the additions."""
    return _in_chunks(line for _, line in _added_lines(new, additions))


def _find_unshared_runs(kept: Outline, new: Outline) -> Iterator[tuple[list[int], int, int]]:
    """Yield each run of entries that only the new text has, with the range of kept entries in the same place."""
    positions = [kept.positions.get(entry.digest) for entry in new.entries]
    for is_unshared, run in groupby(range(len(positions)), lambda index: positions[index] is None):
        if is_unshared:
            indexes = list(run)
            previous = positions[indexes[0] - 1] if indexes[0] else None
            following = positions[indexes[-1] + 1] if indexes[-1] + 1 < len(positions) else None
            start = 0 if previous is None else previous + 1
            yield indexes, start, len(kept.entries) if following is None else max(following, start)


def _place_by_time(kept: list[Entry], run: list[Entry]) -> int:
    """Return how many of the kept entries go before the run. It is all of them, unless the run fits in earlier."""
    times = [entry.time for entry in run if entry.time]
    if times:
        first, last = min(times), max(times)
        for index, entry in enumerate(kept):
            if entry.time and entry.time > first:
                return index if entry.time >= last else len(kept)
    return len(kept)


def _merged_lines(kept: Outline, new: Outline, additions: list[Addition]) -> Iterator[bytes]:
    kept_lines = kept.lines()
    line_count = 0
    for before, added_line in _added_lines(new, additions):
        is_at_end = before == len(kept.entries)
        while (is_at_end or line_count + 1 < kept.entries[before].line) and (line := next(kept_lines, b"")):
            line_count += 1
            yield line
        yield added_line
    yield from kept_lines


def _added_lines(new: Outline, additions: list[Addition]) -> Iterator[tuple[int, bytes]]:
    """Yield the place and the text of each added entry."""
    places = {index: addition.before for addition in additions for index in addition.indexes}
    for index, (_, record, text) in enumerate(new.records()):
        is_unfinished = record is None and index == len(new.entries) - 1
        if index in places and text and not is_unfinished:
            yield places[index], text


def _in_chunks(lines: Iterable[bytes]) -> Iterator[LineChunk]:
    """Join lines into chunks, and end each with a newline."""
    chunk = bytearray()
    for line in lines:
        chunk += line if line.endswith(b"\n") else line + b"\n"
        if len(chunk) >= CHUNK_SIZE:
            yield LineChunk(bytes(chunk))
            chunk.clear()
    if chunk:
        yield LineChunk(bytes(chunk))
