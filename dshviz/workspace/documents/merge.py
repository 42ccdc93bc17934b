"""Combine two edits of one text, such as an unsaved draft and a file that has changed meanwhile."""

from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein


class LineChange(NamedTuple):
    start: int
    end: int
    new_lines: tuple[str, ...]


def merge(base: str, ours: str, theirs: str) -> str | None:
    """Return the base with the changes of both other texts, or None if they changed the same or neighbouring lines."""
    lines = base.split("\n")
    changes = sorted({*_changes(lines, ours), *_changes(lines, theirs)})
    if any(first.end >= second.start for first, second in pairwise(changes)):
        return None
    for change in reversed(changes):
        lines[change.start : change.end] = change.new_lines
    return "\n".join(lines)


def _changes(old_lines: list[str], new: str) -> list[LineChange]:
    new_lines = new.split("\n")
    changes = []
    old_start = new_start = 0
    # The last block is an empty one at the end of both texts.
    for same in Levenshtein.opcodes(old_lines, new_lines).as_matching_blocks():
        if (old_start, new_start) != (same.a, same.b):
            changes.append(LineChange(old_start, same.a, tuple(new_lines[new_start : same.b])))
        old_start, new_start = same.a + same.size, same.b + same.size
    return changes
