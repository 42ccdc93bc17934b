"""What a row of the table is made of, and the parts of patterns that many rows share."""

from enum import IntEnum
from typing import NamedTuple

from sessions_app.analysis.audit.kinds import Check, Verification

PASSED, FAILED, UNKNOWN = Verification.PASSED, Verification.FAILED, Verification.UNKNOWN

NUMBER = r"\d{1,9}"
DECIMAL = r"\d{1,9}(?:[.,]\d{1,9})?"
DURATION = rf"{DECIMAL} ?(?:[nµμum]?s|m|h)"
PATH = r"(?:[A-Za-z]:)?[^\s:\"'`]+"
LINE_AND_COLUMN = r":\d+:\d+"
COLON = r" ?[:：] ?"
# A tick or a cross, also as a Windows console garbles it, which may swallow the space.
MARK = r"(?:[^\x00-\x7f]|\?){1,3} ?"
ERROR = r"(?:error|错误|錯誤)"
ERROR_CLUE = "error:|错误|錯誤"

N_PASSED = rf"(?P<passed>{NUMBER})"
N_FAILED = rf"(?P<failed>{NUMBER})"
N_SKIPPED = rf"(?P<skipped>{NUMBER})"
N_TOTAL = rf"(?P<total>{NUMBER})"


def counts(words: str, separator: str = ", ") -> str:
    """A pattern for a list such as `2 failed, 10 passed`."""
    one = rf"{NUMBER} (?:{words})"
    return rf"(?P<counts>{one}(?:{separator}{one})*)"


class Role(IntEnum):
    """How much a line says about the whole run."""

    TOTAL = 0  # the result of a run, or of one of its packages; several add up
    PART = 1  # counts for the verdict, but its numbers are already in a total, if there is one
    HINT = 2  # used when the lines above were cut off; it cannot overrule them, as a retry may have passed
    EXTRA = 3  # too common to show that the tool ran; it only names what failed


class Sign(NamedTuple):
    """One kind of line that a tool prints.

    The pattern is matched from the start of a line. Its groups `passed`, `failed`, `skipped` and `total` hold numbers,
    `counts` holds numbers with their words, and `name` is what failed. `out_of` is a total of which the rest failed.
    """

    clue: str  # the output must hold this text, with its words whole; `|` separates alternatives
    pattern: str
    verdict: Verification | None = None  # None leaves it to the numbers
    role: Role = Role.TOTAL
    weak: bool = False  # other programs may print the same
    single: bool = False  # the line stands for one test or one error
    unless: tuple[str, ...] = ()  # texts which show that the line is another tool's


class Tool:
    """A row. A fallback is dropped when another tool reports on the same kind of check."""

    def __init__(self, name: str, check: Check, *signs: Sign, fallback: bool = False) -> None:
        self.fallback = fallback
        self.name = name
        self.check = check
        self.signs = signs


def diagnostic(clue: str, pattern: str, *, weak: bool = False, unless: tuple[str, ...] = ()) -> Sign:
    """Return the sign for a line that is one error of a compiler or linter. It fails the run, and is counted."""
    return Sign(clue, pattern, FAILED, Role.PART, weak=weak, single=True, unless=unless)


def failure(clue: str, pattern: str, *, weak: bool = False, unless: tuple[str, ...] = ()) -> Sign:
    """Return the sign for a line that fails the run whatever the totals say."""
    return Sign(clue, pattern, FAILED, Role.PART, weak=weak, unless=unless)


def failing_test(clue: str, pattern: str, *, weak: bool = False) -> Sign:
    """Return the sign for a failed test's line. It decides the verdict only if the totals were cut off."""
    return Sign(clue, pattern, FAILED, Role.HINT, weak=weak)


def failing_name(clue: str, pattern: str) -> Sign:
    """Return the sign for a line that only gives the name of a failed test, and never decides the verdict."""
    return Sign(clue, pattern, FAILED, Role.EXTRA, weak=True)
