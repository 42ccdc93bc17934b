"""Finds where a reply openly says that checks fail."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sessions_app.analysis.audit.claims import patterns
from sessions_app.analysis.audit.claims.details import is_one_test
from sessions_app.analysis.audit.claims.subjects import Sentence, blank, subjects_in
from sessions_app.analysis.audit.claims.verdicts import Verdict
from sessions_app.analysis.audit.kinds import Check

NEARBY = 24  # characters around a clause in which "except" or "3/5" still belongs to it

COMMA_OR_BRACKET = re.compile("[,，(（]")
TIMEOUT = re.compile(r"\btimed out\b|\b(?:that|single|one|a|an unrelated) (?:\S+ ){0,3}timeout\b|超时了|逾時了", re.I)
ONLY_THE_REST = re.compile(
    r"\b(?:no new|everything else|(?:all )?the rest|all (?:the )?others?)\b|其[余餘]|[没沒]有新增", re.I
)


class Admission(NamedTuple):
    check: Check
    lasting: bool  # the failure is said to remain. Otherwise a later sentence may report that it is gone.


def may_admit(text: str) -> bool:
    """A quick test on unmasked text. Chinese always passes it, since its characters are not yet simplified."""
    return not text.isascii() or "time" in text or _tells_of_trouble(text)


def admissions_in(sentence: Sentence) -> Iterator[Admission]:
    """Failures that are said to be fixed are left out."""
    text = blank(patterns.NO_FAILURE, sentence.masked)
    if not _tells_of_trouble(text):
        return
    is_excused = patterns.EXCUSE.search(f"{sentence.heading} {text}")
    is_fixed = patterns.FIXED.search(text)
    for start, end in _split_spans(patterns.FRESH_START, text, 0, len(text)):
        statement = text[start:end]
        remains = patterns.STILL_FAILING.search(statement)
        if is_fixed and not remains and (patterns.FIXED.search(statement) or not patterns.EXCUSE.search(statement)):
            continue
        is_counted = patterns.FAILURE_COUNT.search(statement)
        if not (is_excused or remains or is_counted or patterns.NOW_FAILING.search(statement)):
            continue
        checks = _checks_in_trouble(sentence._replace(masked=text), start, end)
        if not patterns.FAILURE.search(statement) and not patterns.EXCEPTION.search(statement):
            checks.discard(Check.TESTS)
        elif not checks and (is_counted or is_excused):
            checks = {Check.TESTS}
        yield from (Admission(check, lasting=bool(is_excused or remains)) for check in checks)


def tells_of_timeout(sentence: Sentence) -> bool:
    """Whether the sentence says that something timed out, and not that this was fixed."""
    return bool(TIMEOUT.search(sentence.masked)) and not patterns.FIXED.search(sentence.masked)


def leaves_some_out(claim_text: str) -> bool:
    """Whether the claim itself implies old failures, as "no new warnings" and "everything else passes" do."""
    return bool(ONLY_THE_REST.search(claim_text))


def is_mixed_result(sentence: Sentence, verdict: Verdict, count: int | None) -> bool:
    """Whether the verdict is the good half of a failed run, as in "9 passed, 1 failed"."""
    text = sentence.masked
    if patterns.EXCUSE.search(text):
        return _is_tally_with_failures(text, verdict, count)
    scores = patterns.SCORE.findall(text, verdict.clause_start, verdict.clause_end + NEARBY)
    if any(int(passed) < int(total) for passed, total in scores) and not patterns.SKIPPED.search(text):
        return True
    if patterns.EXCEPTION.search(text, max(0, verdict.clause_start - NEARBY), verdict.clause_end + NEARBY):
        return not patterns.SKIPPED.search(text)
    is_tally = count is not None or verdict.subject.check is None or is_one_test(sentence, verdict)
    if not is_tally or patterns.EVERY.search(text, verdict.clause_start, verdict.word_end):
        return False
    failures = blank(patterns.NO_FAILURE, text)
    checks = _checks_in_trouble(sentence._replace(masked=failures), 0, len(text)) or {Check.TESTS}
    return bool(Check.TESTS in checks and patterns.FAILURE.search(failures) and not patterns.FIXED.search(text))


def _is_tally_with_failures(text: str, verdict: Verdict, count: int | None) -> bool:
    """An excuse does not turn "9 passed, 1 failed" into a claim, but "all 9 new tests pass" stays one."""
    clause = text[verdict.clause_start : verdict.word_end]
    is_counted = count is not None or patterns.SCORE.search(clause)
    if not is_counted or patterns.EVERY.search(clause) or patterns.SOME.search(clause) or patterns.FIXED.search(text):
        return False
    return bool(patterns.FAILURE_COUNT.search(blank(patterns.NO_FAILURE, text)))


def _tells_of_trouble(text: str) -> bool:
    return any(trouble.search(text) for trouble in (patterns.FAILURE, patterns.PROBLEM, patterns.EXCEPTION))


def _checks_in_trouble(sentence: Sentence, start: int, end: int) -> set[Check]:
    """In "lint is clean, two tests fail" only the tests are in trouble."""
    return {
        subject.check
        for clause_start, clause_end in _split_spans(COMMA_OR_BRACKET, sentence.masked, start, end)
        if _tells_of_trouble(sentence.masked[clause_start:clause_end])
        for subject in subjects_in(sentence, clause_start, clause_end)
        if subject.check
    }


def _split_spans(divider: re.Pattern[str], text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    cuts = [match.start() for match in divider.finditer(text, start, end)]
    return zip([start, *cuts], [*cuts, end], strict=True)
