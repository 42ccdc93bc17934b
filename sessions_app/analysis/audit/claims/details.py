"""Reads the details of a claim: how many tests, which ones, by which command, and whose run."""

import re

from sessions_app.analysis.audit.claims import patterns
from sessions_app.analysis.audit.claims.english import NUMBER_WORDS
from sessions_app.analysis.audit.claims.language import NUMBER
from sessions_app.analysis.audit.claims.subjects import Sentence, subjects_in
from sessions_app.analysis.audit.claims.verdicts import Verdict
from sessions_app.analysis.audit.kinds import Check

MAX_TEXT = 200
MAX_LABEL = 30

# One test or file, such as `test_total` or `tests/cart.py`. A script such as `./test.sh` is a command.
TEST_NAME = re.compile(r"(?!\.[/\\]|.*\.(?:sh|ps1|bat|cmd)$)(?=\S*(?:[_./\\]|::|[a-z][A-Z]))\S+")
NARROWING_ARGUMENT = re.compile(
    r" (?:-k|-t|-p|-run|-m(?! (?:pytest|unittest))|--filter|--tests?|--grep|--package|--lib|-Dtest|-only-testing)\b"
    r"| (?!\./\.\.\.|\.?/?tests?/?(?: |$))[\w.]*+[/\\]\w"  # a path, but not that of all tests
    r"|::|\.(?:py|[jt]sx?|rb|php)\b"
)
ANY_NUMBER = re.compile(NUMBER, re.ASCII)
BEFORE_A_COUNT = re.compile(r"[ :：,，(（—–-]*+(?:共 ?|with )?(?=\d)")


def text_of(sentence: Sentence, verdict: Verdict) -> str:
    """Return the sentence without backticks. A long one is cut so that the claiming words stay."""
    text = sentence.text
    if len(text) > MAX_TEXT and verdict.word_end >= MAX_TEXT:
        text = "…" + text[max(verdict.clause_start, verdict.word_end - MAX_TEXT + 2) :].lstrip()
    text = text.replace("`", "").removeprefix("[x] ")
    return text if len(text) <= MAX_TEXT else text[: MAX_TEXT - 1] + "…"


def count_of(sentence: Sentence, verdict: Verdict) -> int | None:
    """Return how many tests are said to pass. It is None with no number or several, as in "10 unit and 2 UI tests"."""
    if verdict.subject.check != Check.TESTS:
        return None
    clause = sentence.masked[verdict.clause_start : verdict.word_end].lstrip()
    if ANY_NUMBER.search(clause):
        return _count_in(clause)
    return _count_in(clause) or _count_after(sentence, verdict)


def _count_after(sentence: Sentence, verdict: Verdict) -> int | None:
    """Return the number of tests that follows the verdict, as in "the suite passes (12 tests)", or None."""
    gap = BEFORE_A_COUNT.match(sentence.masked, verdict.word_end)
    if not gap:
        return None
    clause = patterns.CLAUSE_BREAK.split(sentence.masked[gap.end() :], maxsplit=1)[0]
    is_a_part = any(word.search(clause) for word in (patterns.SOME, patterns.SKIPPED, patterns.FAILURE))
    return None if is_a_part else _count_in(clause)


def _count_in(clause: str) -> int | None:
    """Return the number of tests in a clause, or None if it has no number, has several, or counts something else."""
    if patterns.OTHER_UNIT.search(clause) or len(ANY_NUMBER.findall(patterns.BRACKETS.sub("", clause))) > 1:
        return None
    if score := patterns.FULL_SCORE.search(clause):
        return int(score["score"])
    match = patterns.COUNT.search(clause)
    if not match:
        return None
    number = match[match.lastindex or 0].lower().replace(",", "")
    return int(number) if number.isdigit() else NUMBER_WORDS.index(number) + 1


def command_of(sentence: Sentence, verdict: Verdict) -> str:
    """Return the command in backticks that is the subject, or else the sentence's only one of that kind, or ""."""
    named = [verdict.subject] if verdict.subject.code else subjects_in(sentence, 0, len(sentence.text))
    codes = {subject.code for subject in named if subject.check == verdict.subject.check}
    commands = [code for code in codes if code and not TEST_NAME.fullmatch(code)]
    return commands[0] if len(commands) == 1 else ""


def is_partial(sentence: Sentence, verdict: Verdict, command: str) -> bool:
    """Return whether the claim is about only some tests or checks, such as the new ones or those of one file."""
    subject, text = verdict.subject, sentence.masked
    if subject.check is None:
        return bool(patterns.SOME.search(text, verdict.clause_start, verdict.word_end))
    if subject.check != Check.TESTS:
        return False
    names_a_test = any(TEST_NAME.fullmatch(named.code) for named in subjects_in(sentence, subject.start, subject.end))
    if names_a_test or NARROWING_ARGUMENT.search(command, command.find(" ")):
        return True
    phrase = patterns.BRACKETS.sub("", text[subject.start : subject.end])
    if subject.code or patterns.EVERYTHING.search(phrase):
        return False
    return bool(patterns.NEUTRAL.sub("", phrase) or is_one_test(sentence, verdict))


def is_one_test(sentence: Sentence, verdict: Verdict) -> bool:
    return bool(patterns.ONE_TEST.search(sentence.masked, verdict.clause_start, verdict.word_end))


def is_secondhand(sentence: Sentence, verdict: Verdict) -> bool:
    """Return whether the sentence reports someone else's run, such as CI's, or a run from before the change."""
    text = sentence.masked
    clause = text[verdict.clause_start : verdict.clause_end]
    if patterns.FIRSTHAND.search(clause):
        return False
    # A label such as "CI:" or "Before my change," also speaks for the clause after it.
    label = text[: verdict.clause_start]
    is_label = len(label) <= MAX_LABEL and label.endswith((":", "：", ",", "，")) and not patterns.PASSED.search(label)
    opening = label if is_label and not patterns.ACTION.match(label) else ""
    return bool(patterns.SECONDHAND.search(opening + clause) or patterns.SECONDHAND.match(sentence.heading))
