"""Line up two lists, so that items that are alike stand side by side, and fold the stretches that are equal."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import groupby
from typing import TypeVar

from rapidfuzz.distance import Indel

T = TypeVar("T")
Key = Callable[[T], Hashable]  # two items are alike if their keys are equal; None is like nothing
Pair = tuple[T | None, T | None]
# Matching needs one bit of memory for each pair of items, so longer lists are matched piece by piece.
MAX_ITEMS_AT_ONCE = 20_000
CONTEXT_ROWS = 2  # these stay visible at each end of an equal stretch
MIN_FOLDED_ROWS = 3


def align(left: Sequence[T], right: Sequence[T], keys: Sequence[Key[T]]) -> list[Pair[T]]:
    """Return every item of both lists in order, each with its partner or with None.

    The first key pairs as many items as it can. The next key then pairs those that are left between them, and so on.
    """
    if not (left and right and keys):
        return [*((item, None) for item in left), *((None, item) for item in right)]
    pairs: list[Pair[T]] = []
    next_left = next_right = 0
    for left_index, right_index in _matches(left, right, keys[0]):
        if left_index > next_left or right_index > next_right:
            pairs += align(left[next_left:left_index], right[next_right:right_index], keys[1:])
        pairs.append((left[left_index], right[right_index]))
        next_left, next_right = left_index + 1, right_index + 1
    return pairs + align(left[next_left:], right[next_right:], keys[1:])


def _matches(left: Sequence[T], right: Sequence[T], key: Key[T]) -> Iterator[tuple[int, int]]:
    """Yield the positions of the longest series of items that both lists have in the same order."""
    left_keys, right_keys = list(map(key, left)), list(map(key, right))
    # Numbers are much faster to match than texts. An item whose key the other list lacks cannot match at all.
    codes = {shared: code for code, shared in enumerate(set(left_keys).intersection(right_keys) - {None})}
    left_positions = [position for position, value in enumerate(left_keys) if value in codes]
    right_positions = [position for position, value in enumerate(right_keys) if value in codes]
    left_codes = [codes[left_keys[position]] for position in left_positions]
    right_codes = [codes[right_keys[position]] for position in right_positions]
    for left_index, right_index in _common_subsequence(left_codes, right_codes):
        yield left_positions[left_index], right_positions[right_index]


def _common_subsequence(left: list[int], right: list[int]) -> Iterator[tuple[int, int]]:
    for start in range(0, min(len(left), len(right)), MAX_ITEMS_AT_ONCE):
        piece = slice(start, start + MAX_ITEMS_AT_ONCE)
        for block in Indel.editops(left[piece], right[piece]).as_matching_blocks():
            for offset in range(start, start + block.size):
                yield block.a + offset, block.b + offset


def fold_equal_rows(is_equal: Sequence[bool]) -> list[range]:
    """Return the rows' positions as ranges. A range of several rows is the middle of an equal stretch."""
    ranges: list[range] = []
    start = 0
    for equal, stretch in groupby(is_equal):
        end = start + sum(1 for _row in stretch)
        middle = range(start + CONTEXT_ROWS, end - CONTEXT_ROWS)
        if equal and len(middle) >= MIN_FOLDED_ROWS:
            ranges += [*single_rows(start, middle.start), middle, *single_rows(middle.stop, end)]
        else:
            ranges += single_rows(start, end)
        start = end
    return ranges


def single_rows(start: int, end: int) -> list[range]:
    return [range(position, position + 1) for position in range(start, end)]
