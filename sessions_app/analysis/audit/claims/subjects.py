"""Finds the checks that a sentence names, in words or as commands."""

import re
from functools import lru_cache
from typing import NamedTuple

from sessions_app.analysis.audit.claims import patterns
from sessions_app.analysis.audit.claims.chinese import TO_SIMPLIFIED
from sessions_app.analysis.audit.claims.language import CODE, COMMAND
from sessions_app.analysis.audit.claims.sentences import CODE_SPAN, QUOTATION
from sessions_app.analysis.audit.kinds import Check

MAX_JOINED = 8  # subjects in one list
MAX_LOOKAHEAD = 16  # characters after a divider that its pattern may need to see

CHECK_BY_NAME: dict[str | None, Check] = {check.value: check for check in Check}

NOT_PROSE = re.compile(f"{CODE_SPAN}|{QUOTATION}|{CODE}|{COMMAND}")
# A runner's summary is often put in backticks, and is still the agent's own report.
QUOTED_RESULT = re.compile(
    r"`(?:(?:tests:? +)?[\d/]+ (?:\w+ )?(?:pass|errors|fail)|tests run: |build succe).*", re.IGNORECASE
)
OTHER_PROGRAM = re.compile(r"(?:git|gh|curl|cat|ls|grep|rg|rm|mkdir|echo) |.*\b(?:install|add)\b|[^ ]*\(.*\)$")
CHECK_TASK = re.compile(r" (?:check|verify|validate|ci|precommit)\b(?!-)|/(?:check|verify|ci)(?:\.\w+)?$")
SYNTAX_CHECK = re.compile(r"(?:php -l|(?:ba|z)?sh -n|node (?:--check|-c)|ruby -c)\b")
COMMAND_SEPARATOR = re.compile(r"&&|;")
ENVIRONMENT_SETTING = re.compile(r"(?<!\S)\w+=\S*")


class Sentence(NamedTuple):
    text: str
    masked: str  # as long as `text`, with code and quotations hidden and Chinese characters simplified
    heading: str  # also masked
    line: str  # the start of the line that it is in


class Subject(NamedTuple):
    check: Check | None
    start: int  # of its phrase, with the words that describe it
    end: int
    code: str = ""  # the code span that names it


def mask(text: str) -> str:
    """Return the text at the same length, with code and quotations hidden and Chinese characters simplified.

    Words in code and quotations are not the agent's own statement.
    """
    return NOT_PROSE.sub(_hide, text).translate(TO_SIMPLIFIED)


def _hide(match: re.Match[str]) -> str:
    """Return one COMMAND or CODE mark for each character of the match. A quoted test result stays readable."""
    span = match[0]
    if QUOTED_RESULT.match(span):
        return span.replace("`", " ")
    names_a_check = span.startswith("`") and checks_in_code(span[1:-1])
    return (COMMAND if names_a_check else CODE) * len(span)


def blank(pattern: re.Pattern[str], text: str) -> str:
    """Return the text with each match replaced by as many spaces, so that all positions stay the same."""
    return pattern.sub(lambda match: " " * len(match[0]), text)


def after_last(divider: re.Pattern[str], text: str, end: int) -> int:
    """Return the position after the last divider before `end`, or 0. Dividers inside brackets do not count."""
    matches = divider.finditer(blank(patterns.BRACKETS, text[:end]) + text[end : end + MAX_LOOKAHEAD])
    return max((match.end() for match in matches if match.end() <= end), default=0)


@lru_cache(maxsize=256)
def checks_in_code(code: str) -> tuple[Check | None, ...]:
    """Return the kind of each check that a code span runs. An item is None for a check of no stated kind."""
    checks: list[Check | None] = []
    for command in map(str.strip, COMMAND_SEPARATOR.split(ENVIRONMENT_SETTING.sub("", code))):
        if OTHER_PROGRAM.match(command) or patterns.PASSED.search(command):
            continue
        named = [CHECK_BY_NAME.get(match.lastgroup) for match in patterns.SUBJECT.finditer(command)]
        if named or CHECK_TASK.search(command) or SYNTAX_CHECK.match(command):
            checks.append(next(filter(None, named), None))
    return tuple(checks)


def subjects_in(sentence: Sentence, start: int, end: int) -> list[Subject]:
    """Every check that is named in a stretch of the sentence."""
    matches = patterns.SUBJECT.finditer(sentence.masked, start, end)
    return [subject for match in matches for subject in _subjects_named_by(sentence, match, start, end)]


def subjects_ending_at(
    sentence: Sentence, start: int, end: int, tail: re.Pattern[str] = patterns.SUBJECT_TAIL
) -> list[Subject]:
    """The last subject of a stretch and those that are joined to it, as in "lint, types and the new tests".

    `tail` matches the words that may stand between the last subject and `end`.
    """
    start = max(start, after_last(patterns.LIST_BREAK, sentence.masked, end))
    without_brackets = blank(patterns.BRACKETS, sentence.masked[:end])
    # The 和 in 测试在 A 和 B 里都通过 joins two places, not two subjects.
    without_places = blank(patterns.PLACE, without_brackets)
    joiners = [match.span() for match in patterns.JOINER.finditer(without_places, start)]
    starts = [start, *(joiner_end for _, joiner_end in joiners)]
    ends = [*(joiner_start for joiner_start, _ in joiners), end]
    found: list[Subject] = []
    for phrase_start, phrase_end in reversed(list(zip(starts, ends, strict=True))[-MAX_JOINED:]):
        phrase = without_brackets[phrase_start:phrase_end]
        if not phrase.strip():
            continue
        if found and (patterns.ACTION.search(phrase) or patterns.NEGATION.search(phrase)):
            break
        subjects = _subjects_of_phrase(sentence, phrase_start, phrase_end, patterns.SUBJECT_TAIL if found else tail)
        if not subjects:
            break
        found = subjects + found
    return found


def _subjects_of_phrase(sentence: Sentence, start: int, end: int, tail: re.Pattern[str]) -> list[Subject]:
    """Return the checks that a phrase is about: "the build tests" are tests, and "the test helper" gives []."""
    for match in patterns.SUBJECT.finditer(sentence.masked, start, end):
        if tail.fullmatch(sentence.masked, match.end(), end):
            return _subjects_named_by(sentence, match, start, end)
    return []


def _subjects_named_by(sentence: Sentence, match: re.Match[str], start: int, end: int) -> list[Subject]:
    """Return one subject for a word such as "tests", or one for each check that a code span runs."""
    if match.lastgroup == "command":
        code = sentence.text[match.start() : match.end()].strip("`")
        return [Subject(check, start, end, code) for check in checks_in_code(code)]
    return [Subject(CHECK_BY_NAME.get(match.lastgroup), start, end)]
