"""Tell whether a diff wrote a given line of a file. Lines are compared by their text, since their numbers move."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from sessions_app.lib.line_hashes import MIN_DISTINCTIVE_LENGTH, line_hash, plain_lines

NEIGHBOURS = 4  # how many lines on each side are compared, without blank ones
MIN_UNIQUE_LENGTH = 14  # a shorter line, such as `return None`, may have been written for another place


class Effect(StrEnum):
    """What a change did to a line."""

    WROTE = "wrote"
    MOVED = "moved"  # it removed the same text too, so it only moved or indented it


class LineMatch(NamedTuple):
    effect: Effect
    agreeing: int  # how many of the line's neighbours the diff has too


class WantedLine:
    """A line among the lines around it. `lines` is the whole file or any part of it, and `index` counts from 0."""

    def __init__(self, lines: Sequence[str], index: int) -> None:
        plain = plain_lines("\n".join(lines))
        self.text = plain[index]
        self.before = [line for line in reversed(plain[:index]) if line][:NEIGHBOURS]  # the nearest first
        self.after = [line for line in plain[index + 1 :] if line][:NEIGHBOURS]
        self.is_unique = len(self.text) >= MIN_UNIQUE_LENGTH and plain.count(self.text) == 1
        near = {*self.before, *self.after}
        # Only a neighbour that is not in many places of the file shows which of several equal lines is meant.
        self.distinctive_lines = {
            line for line in near if len(line) >= MIN_DISTINCTIVE_LENGTH and plain.count(line) == 1
        }

    @property
    def hashes(self) -> list[str]:
        """A diff that wrote the line has at least one of these hashes."""
        return [line_hash(line) for line in ([self.text] if self.is_unique else self.distinctive_lines)]

    def match(self, diff: str) -> LineMatch | None:
        """Return what the diff did to this line, or None if it did not add it."""
        diff_lines = diff.split("\n")
        signs = [line[:1] for line in diff_lines]
        texts = plain_lines("\n".join(line[1:] for line in diff_lines))
        removed = [text for sign, text in zip(signs, texts, strict=True) if sign == "-"]
        # The start of a hunk stays in the list, as a line that agrees with none.
        new_side = [
            (sign, b"\n" if sign == "@" else text)
            for sign, text in zip(signs, texts, strict=True)
            if sign == "@" or (sign in ("+", " ") and (text or not self.text))
        ]
        new_texts = [text for _, text in new_side]
        places = [place for place, line in enumerate(new_side) if line == ("+", self.text)]
        counts = []
        for place in places:
            agreeing = self._agreeing_neighbours(new_texts, place)
            if self.is_unique or self.distinctive_lines.intersection(agreeing):
                counts.append(len(agreeing))
        if not counts:
            return None
        is_moved = (
            self.text in removed
            if self.is_unique
            else self.distinctive_lines.issubset(removed) and self.text in removed
        )
        return LineMatch(Effect.MOVED if is_moved else Effect.WROTE, max(counts))

    def _agreeing_neighbours(self, texts: list[bytes], place: int) -> list[bytes]:
        """Return the lines on both sides of this place that are the wanted line's neighbours, up to a difference."""
        reach = 3 * NEIGHBOURS
        agreeing = []
        sides = (
            (self.before, texts[max(place - reach, 0) : place][::-1]),
            (self.after, texts[place + 1 : place + reach]),
        )
        for wanted, found in sides:
            for wanted_line, found_line in zip(wanted, filter(None, found), strict=False):
                if wanted_line != found_line:
                    break
                agreeing.append(wanted_line)
        return agreeing
