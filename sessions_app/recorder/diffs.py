"""File changes as unified diffs, however an agent describes them."""

from typing import Any, NamedTuple

from rapidfuzz.distance import Indel

from sessions_app.transcript import Operation

CONTEXT = 3
# Aligning takes a bit for each pair of lines. Beyond this the text is shown as replaced whole.
MOST_PAIRS = 400_000_000


class Change(NamedTuple):
    path: str
    diff: str  # hunks only, without the two file header lines
    operation: Operation = Operation.EDIT
    old_path: str = ""  # of a renamed file

    def count(self, sign: str) -> int:
        return self.diff.count(f"\n{sign}") + self.diff.startswith(sign)


def replacement(path: str, old: str, new: str) -> Change:
    """A change from `old` to `new`. They may be mere excerpts, so its hunks carry no line numbers."""
    before, after = _lines(old), _lines(new)
    if before == after:
        return Change(path, "")
    if len(before) * len(after) > MOST_PAIRS:
        return Change(path, "\n".join(["@@", *_signed("-", before), *_signed("+", after)]))
    out: list[str] = []
    added: list[str] = []
    steps: list[Any] = Indel.opcodes(before, after).as_list()
    for position, (tag, start, end, new_start, new_end) in enumerate(steps):
        if tag == "delete":
            out += _signed("-", before[start:end])
        elif tag == "insert":
            added += _signed("+", after[new_start:new_end])
        else:
            same = _signed(" ", before[start:end])
            if position == 0:
                same = same[-CONTEXT:]
            elif position == len(steps) - 1:
                same = same[:CONTEXT]
            elif len(same) > 2 * CONTEXT:
                same = [*same[:CONTEXT], "@@", *same[-CONTEXT:]]
            out += added + same
            added = []
    return Change(path, "\n".join(["@@", *out, *added]))


def unified(path: str, patch: str) -> Change:
    """A change that the agent gives as a unified diff of one file."""
    first_hunk = 0 if patch.startswith("@@") else patch.find("\n@@") + 1
    return Change(path, patch[first_hunk:].rstrip("\n"))


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _signed(sign: str, lines: list[str]) -> list[str]:
    return [sign + line for line in lines]
