"""Finds each tool's lines in an output, and adds them up to one summary."""

import re
from collections import Counter
from functools import cache
from typing import NamedTuple

from sessions_app.analysis.audit.kinds import Check, Verification
from sessions_app.analysis.audit.summaries.counting import counts_of
from sessions_app.analysis.audit.summaries.rows import FAILED, PASSED, UNKNOWN, Role, Sign, Tool
from sessions_app.analysis.audit.summaries.table import signs_to_try
from sessions_app.analysis.audit.summaries.text import bare_lines, is_too_long, plain_ends, quotations

MAX_FAILING = 20
MAX_SHOWN = 200
WORST_FIRST = (FAILED, PASSED, UNKNOWN)  # a package without tests does not spoil a pass
COUNTED_AS = {PASSED: "passed", FAILED: "failed", UNKNOWN: "skipped"}


class Summary(NamedTuple):
    tool: str
    check: Check
    verdict: Verification  # UNKNOWN when no test ran
    passed: int | None
    failed: int | None  # of a check other than tests, its errors
    skipped: int | None
    failing: tuple[str, ...]
    line: str
    distinct: bool  # the text alone proves that the tool ran


class Piece(NamedTuple):
    """A line that matched a sign."""

    position: int
    sign: Sign
    verdict: Verification
    counts: Counter[str] | None
    name: str
    line: str
    distinct: bool


def summaries_in(output: str) -> list[Summary]:
    """One summary for each tool, in the order of the output."""
    plain = plain_ends(output)
    candidates = signs_to_try(plain)
    if not candidates:
        return []
    text = bare_lines(plain)
    quoted = quotations(text)
    pieces: dict[Tool, list[Piece]] = {}
    for tool, sign in candidates:
        for match in _compiled(sign.pattern).finditer(text):
            pieces.setdefault(tool, []).append(_piece(tool, sign, match, quoted))
    found = []
    for tool, own in pieces.items():
        own.sort(key=lambda piece: piece.position)
        deciding = _deciding(own)
        if deciding:
            found.append((deciding[0].position, _summary(tool, deciding, own, is_too_long(output))))
    return [summary for _position, summary in sorted(found, key=lambda pair: pair[0])]


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    # A leading newline is found much faster than `^`. The number is the one that `grep -n` adds.
    return re.compile(rf"\n(?P<numbered>\d+[:-])??(?:{pattern})", re.M)


def _piece(tool: Tool, sign: Sign, match: re.Match[str], quoted: list[range]) -> Piece:
    groups = match.groupdict()
    counts = counts_of(groups)
    verdict = sign.verdict or _verdict_of(counts or Counter(), tool.check)
    if sign.single:
        counts = Counter([COUNTED_AS[verdict]])
    start = match.start("line") if groups.get("line") else match.start() + 1
    line = match.string[start : start + MAX_SHOWN].partition("\n")[0]
    may_be_quoted = bool(groups["numbered"]) or any(start in span for span in quoted)
    name = (groups.get("name") or "").strip()[:MAX_SHOWN]
    return Piece(start, sign, verdict, counts, name, line.strip(), not sign.weak and not may_be_quoted)


def _verdict_of(counts: Counter[str], check: Check) -> Verification:
    if counts["failed"]:
        return FAILED
    return PASSED if counts["passed"] or check != Check.TESTS else UNKNOWN


def _deciding(pieces: list[Piece]) -> list[Piece]:
    """The pieces that give the verdict."""
    results = [piece for piece in pieces if piece.sign.role <= Role.PART]
    return results or [piece for piece in pieces if piece.sign.role == Role.HINT]


def _added_up(pieces: list[Piece], middle_unread: bool) -> Counter[str] | None:
    counted = [piece for piece in pieces if piece.counts is not None and not (piece.sign.single and middle_unread)]
    if not counted:
        return None
    role = min(piece.sign.role for piece in counted)
    total = Counter[str]()
    for piece in counted:
        if piece.sign.role == role:
            total.update(piece.counts)
    return total


def _telling_line(pieces: list[Piece]) -> str:
    """The last of the lines that say most."""
    return max(reversed(pieces), key=lambda piece: (piece.distinct, -piece.sign.role, bool(piece.counts))).line


def _summary(tool: Tool, deciding: list[Piece], pieces: list[Piece], middle_unread: bool) -> Summary:
    verdict = min((piece.verdict for piece in deciding), key=WORST_FIRST.index)
    counts = _added_up(deciding, middle_unread)
    test_counts = counts if tool.check == Check.TESTS else None
    names = dict.fromkeys(piece.name for piece in pieces if piece.name and piece.verdict == verdict == FAILED)
    return Summary(
        tool=tool.name,
        check=tool.check,
        verdict=verdict,
        passed=None if test_counts is None else test_counts["passed"],
        failed=None if counts is None else counts["failed"],
        skipped=None if test_counts is None else test_counts["skipped"],
        failing=tuple(names)[:MAX_FAILING],
        line=_telling_line([piece for piece in deciding if piece.verdict == verdict]),
        distinct=any(piece.distinct for piece in deciding),
    )
