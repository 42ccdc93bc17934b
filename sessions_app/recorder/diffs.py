"""Turn the agents' descriptions of file changes into unified diffs."""

from typing import Any, NamedTuple

from rapidfuzz.distance import Indel, Postfix, Prefix

from sessions_app.transcript import Operation

CONTEXT_LINES = 3
# Comparing two texts needs one bit for each pair of lines. Above this limit, all lines are shown as replaced.
MAX_LINE_PAIRS = 400_000_000


class Change(NamedTuple):
    """A change to one file."""

    path: str
    diff: str  # hunks only, without the two file header lines
    operation: Operation = Operation.EDIT
    old_path: str = ""  # of a renamed file

    def count(self, sign: str) -> int:
        """Return the number of diff lines that start with this sign, "+" or "-"."""
        return self.diff.count(f"\n{sign}") + self.diff.startswith(sign)


def change_from_texts(path: str, old: str, new: str) -> Change:
    """Return the change from `old` to `new`. They may be only parts of the file, so the hunks have no line numbers."""
    before = _split_lines(old)
    after = _split_lines(new)
    if before == after:
        return Change(path, "")
    # The lines that are the same at the start and at the end cost nothing.
    same_ends = min(Prefix.similarity(before, after) + Postfix.similarity(before, after), len(before), len(after))
    if (len(before) - same_ends) * (len(after) - same_ends) > MAX_LINE_PAIRS:
        return Change(path, "\n".join(["@@", *_with_prefix("-", before), *_with_prefix("+", after)]))
    diff: list[str] = []
    added: list[str] = []  # held back, so that they follow the lines that they replace
    opcodes: list[Any] = Indel.opcodes(before, after).as_list()
    for position, (tag, start, end, new_start, new_end) in enumerate(opcodes):
        if tag == "delete":
            diff += _with_prefix("-", before[start:end])
        elif tag == "insert":
            added += _with_prefix("+", after[new_start:new_end])
        else:
            same = _with_prefix(" ", before[start:end])
            if position == 0:
                same = same[-CONTEXT_LINES:]
            elif position == len(opcodes) - 1:
                same = same[:CONTEXT_LINES]
            elif len(same) > 2 * CONTEXT_LINES:
                same = [*same[:CONTEXT_LINES], "@@", *same[-CONTEXT_LINES:]]
            diff += added + same
            added = []
    return Change(path, "\n".join(["@@", *diff, *added]))


def change_from_diff(path: str, patch: str) -> Change:
    """Return the change for a unified diff of one file. The diff's file header is dropped."""
    first_hunk = 0 if patch.startswith("@@") else patch.find("\n@@") + 1
    return Change(path, patch[first_hunk:].rstrip("\n"))


def _split_lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _with_prefix(sign: str, lines: list[str]) -> list[str]:
    return [sign + line for line in lines]
