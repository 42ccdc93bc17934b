"""Finds each tool's lines in an output, and adds them up to one summary."""

import re
from collections import Counter
from functools import cache
from typing import NamedTuple

from sessions_app.analysis.audit.kinds import Check, Verification
from sessions_app.analysis.audit.summaries.counting import counts_of
from sessions_app.analysis.audit.summaries.rows import FAILED, PASSED, UNKNOWN, Role, Sign, Tool
from sessions_app.analysis.audit.summaries.table import signs_to_try
from sessions_app.analysis.audit.summaries.text import bare_lines, ends_without_colours, is_too_long, quotations

MAX_FAILING = 20
MAX_SHOWN = 200
WORST_FIRST = (FAILED, PASSED, UNKNOWN)  # a package without tests does not spoil a pass
COUNTED_AS = {PASSED: "passed", FAILED: "failed", UNKNOWN: "skipped"}
SAYS_FAILED = re.compile(r"(?<!\b0 )(?:fail|error|失|错|錯)", re.I)
SAYS_PASSED = re.compile(r"pass|success|通|^Ran ", re.I)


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
    plain = ends_without_colours(output)
    candidates = signs_to_try(plain)
    if not candidates:
        return []
    text = bare_lines(plain)
    pieces = _pieces_by_tool([(tool, sign) for tool, sign in candidates if not tool.fallback], plain, text)
    reported = {tool.check for tool in pieces}
    fallbacks = [(tool, sign) for tool, sign in candidates if tool.fallback and tool.check not in reported]
    pieces |= _pieces_by_tool(fallbacks, plain, text)
    tools = sorted(pieces, key=lambda tool: _deciding_pieces(pieces[tool])[0].position)
    return [_summary(tool, pieces[tool], is_too_long(output)) for tool in tools]


def _pieces_by_tool(signs: list[tuple[Tool, Sign]], plain: str, text: str) -> dict[Tool, list[Piece]]:
    """Return the lines of `text` that match these signs, for each tool whose lines give a verdict."""
    matches = [(tool, sign, match) for tool, sign in signs for match in _compiled(sign.pattern).finditer(text)]
    if not matches:
        return {}
    quoted = quotations(plain, text)
    pieces: dict[Tool, list[Piece]] = {}
    for tool, sign, match in sorted(matches, key=lambda found: found[2].start()):
        pieces.setdefault(tool, []).append(_piece(tool, sign, match, quoted))
    return {tool: found for tool, found in pieces.items() if _deciding_pieces(found)}


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """Compile a sign's pattern so that it matches from the start of a line, also after a line number."""
    # A leading newline is found much faster than `^`. The number is the one that `grep -n` adds.
    return re.compile(rf"\n(?P<numbered>\d+[:-])??(?:{pattern})", re.M)


def _piece(tool: Tool, sign: Sign, match: re.Match[str], quoted: list[range]) -> Piece:
    """Return what one matched line says. `quoted` holds the ranges of the text that only quote a tool."""
    groups = match.groupdict()
    counts = counts_of(groups)
    verdict = sign.verdict or _verdict_of(counts or Counter(), tool.check)
    if sign.single:
        counts = Counter([COUNTED_AS[verdict]])
    may_be_quoted = bool(groups["numbered"]) or any(match.start() in span for span in quoted)
    name = (groups.get("name") or "").strip()[:MAX_SHOWN]
    distinct = not sign.weak and not may_be_quoted
    return Piece(match.start(), sign, verdict, counts, name, _line_of(match, verdict), distinct)


def _line_of(match: re.Match[str], verdict: Verification) -> str:
    """Of the matched lines, the first that names the verdict, or else the last."""
    rest = match.string[match.end() : match.end() + MAX_SHOWN].partition("\n")[0]
    lines = (match[0] + rest).strip().split("\n")
    word = SAYS_FAILED if verdict == FAILED else SAYS_PASSED
    return next(filter(word.search, lines), lines[-1]).strip("= \t")[:MAX_SHOWN]


def _verdict_of(counts: Counter[str], check: Check) -> Verification:
    """Return FAILED if anything failed, UNKNOWN for tests of which none passed, and otherwise PASSED."""
    if counts["failed"]:
        return FAILED
    return PASSED if counts["passed"] or check != Check.TESTS else UNKNOWN


def _deciding_pieces(pieces: list[Piece]) -> list[Piece]:
    """Return the pieces that give the verdict: the totals and parts, or the hints if there are none of those."""
    results = [piece for piece in pieces if piece.sign.role <= Role.PART]
    return results or [piece for piece in pieces if piece.sign.role == Role.HINT]


def _added_up(pieces: list[Piece], middle_unread: bool) -> Counter[str] | None:
    """Return the sum of the counts in the pieces of the strongest role, or None if no piece has counts.

    Lines that stand for one test or error are not counted if the middle of the output was not read.
    """
    counted = [piece for piece in pieces if piece.counts is not None and not (piece.sign.single and middle_unread)]
    if not counted:
        return None
    role = min(piece.sign.role for piece in counted)
    total = Counter[str]()
    for piece in counted:
        if piece.sign.role == role:
            total.update(piece.counts)
    return total


def _best_line(pieces: list[Piece]) -> str:
    """Return the line to show for a summary. The strongest role wins, and among equals the last line."""
    return max(reversed(pieces), key=lambda piece: (-piece.sign.role, piece.distinct, bool(piece.counts))).line


def _summary(tool: Tool, pieces: list[Piece], middle_unread: bool) -> Summary:
    """Combine one tool's matched lines into its summary. `middle_unread` says that the output was read only in part."""
    deciding = _deciding_pieces(pieces)
    verdict = min((piece.verdict for piece in deciding), key=WORST_FIRST.index)
    counts = _added_up(deciding, middle_unread)
    test_counts = counts if tool.check == Check.TESTS else None
    # Some runners report success when every test was skipped.
    if verdict == PASSED and test_counts is not None and not test_counts["passed"]:
        verdict = UNKNOWN
    names = dict.fromkeys(piece.name for piece in pieces if piece.name and piece.verdict == verdict == FAILED)
    return Summary(
        tool=tool.name,
        check=tool.check,
        verdict=verdict,
        passed=None if test_counts is None else test_counts["passed"],
        failed=None if counts is None else counts["failed"],
        skipped=None if test_counts is None else test_counts["skipped"],
        failing=tuple(names)[:MAX_FAILING],
        line=_best_line([piece for piece in deciding if piece.verdict == verdict] or deciding),
        distinct=any(piece.distinct for piece in deciding),
    )
