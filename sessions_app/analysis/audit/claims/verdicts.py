"""Finds where a sentence says that checks passed, and which checks it means."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sessions_app.analysis.audit.claims import patterns
from sessions_app.analysis.audit.claims.hedges import is_hedged
from sessions_app.analysis.audit.claims.subjects import (
    Sentence,
    Subject,
    after_last,
    mask,
    subjects_ending_at,
    subjects_in,
)
from sessions_app.analysis.audit.kinds import Check

MAX_VERDICTS = 12  # in one sentence
MAX_LINKS = 100  # characters between a subject and its verdict
MAX_EXTRA_LETTERS = 4  # beside the name of a listed check
MIN_LONE_SCORE = 6  # a lone "3/3" is more often a step of a plan

ENDS_WITH_NUMBER = re.compile(r"(?<![\w.])[1-9][\d,]*+\s?[个개건件]?\s?$", re.ASCII)
LAST_NAME_OF_LIST = re.compile(r"(?:,? and |, |、)(?!(?:they|these|which)\b)[\w-]{1,30} ?$", re.ASCII)
LETTER = re.compile(r"\w")
SENTENCE_REST = re.compile(r"(?: locally| again| now)?.{0,2}")
GREEN = re.compile("green|绿", re.IGNORECASE)
TYPESCRIPT = re.compile(r"typescript", re.IGNORECASE)


class Verdict(NamedTuple):
    """One check that is said to pass. The numbers are places in the sentence."""

    subject: Subject
    clause_start: int
    word_end: int
    clause_end: int


def verdicts_in(sentence: Sentence) -> Iterator[Verdict]:
    """Yield a Verdict for each check that the sentence says has passed. Plans, doubts and denials are left out."""
    text = sentence.masked
    earliest = 0  # what lies before this place belongs to an earlier verdict
    for word in list(patterns.VERDICT.finditer(text))[:MAX_VERDICTS]:
        links = patterns.LINKS_AT_END.search(text, max(earliest, word.start() - MAX_LINKS), word.start())
        subject_end = links.start() if links else word.start()
        subjects = _subjects_of(sentence, word, earliest, subject_end)
        if not subjects:
            continue
        start = max(earliest, after_last(patterns.CLAUSE_BREAK, text, min(subjects[0].end, subject_end)))
        if not is_hedged(text, word, start, subjects[-1]):
            if subjects[-1].check is None and not subjects[-1].code:
                subjects = _later_subjects(sentence, word) or subjects
            next_break = patterns.CLAUSE_BREAK.search(text, word.end())
            end = next_break.start() if next_break else len(text)
            yield from (Verdict(subject, start, word.end(), end) for subject in subjects)
        earliest = word.end()


def listed_checks(sentence: Sentence) -> Iterator[Verdict]:
    """Checks that are only named, after a check mark or under a heading such as "Verified with"."""
    text = sentence.masked
    tick = patterns.TICKED.match(text)
    if not tick and not patterns.VERIFIED_HEADING.search(sentence.heading):
        return
    if any(hedge.search(text) for hedge in (patterns.ACTION, patterns.DOUBT, patterns.NEGATION, patterns.FAILURE)):
        return
    start, end = tick.end() if tick else 0, len(text.rstrip(".。"))
    for subject in subjects_ending_at(sentence, start, end):
        phrase = patterns.BRACKETS.sub("", text[subject.start : subject.end])
        other_words = patterns.NEUTRAL.sub("", patterns.SUBJECT.sub("", phrase))
        if len(other_words) <= MAX_EXTRA_LETTERS and (subject.code or tick):
            yield Verdict(subject, start, end, end)


def _subjects_of(sentence: Sentence, word: re.Match[str], earliest: int, end: int) -> list[Subject]:
    """What a verdict speaks of. Its subject lies between `earliest` and `end`, before the linking words."""
    if word.lastgroup == "complete":
        return subjects_in(sentence, *word.span()) or [Subject(None, *word.span())]
    if word.lastgroup in ("build", "types"):
        # "TypeScript compiles" is said after a type check as well as after a build.
        is_ambiguous = word.lastgroup == "build" and TYPESCRIPT.search(sentence.masked, earliest, end)
        return [Subject(None if is_ambiguous else Check(word.lastgroup), *word.span())]
    subjects = subjects_ending_at(sentence, earliest, end)
    if subjects:
        return _fitting_subjects(sentence, word, subjects, earliest)
    return _implied_subjects(sentence, word, earliest, end) or _distant_subjects(sentence, word, earliest, end)


def _distant_subjects(sentence: Sentence, word: re.Match[str], earliest: int, end: int) -> list[Subject]:
    """Return the subjects of a clear verdict such as "passed" when unknown words stand between them, or []."""
    if not word["passed"]:
        return []
    subjects = subjects_ending_at(sentence, earliest, end, patterns.LOOSE_TAIL)
    # The last name in "ruff, mypy and vulture all pass" need not be a known one.
    last_name = LAST_NAME_OF_LIST.search(sentence.masked, earliest, end)
    if not subjects and last_name and patterns.EVERY.search(sentence.masked, end, word.end()):
        subjects = subjects_ending_at(sentence, earliest, last_name.start())
    if not subjects or patterns.OTHER_TOPIC.search(sentence.masked, subjects[-1].start, end):
        return []
    # One more character, for the 了 in 通过了.
    return subjects if patterns.FINISHED.search(sentence.masked, subjects[-1].start, word.end() + 1) else []


def _fitting_subjects(sentence: Sentence, word: re.Match[str], subjects: list[Subject], earliest: int) -> list[Subject]:
    """Return the subjects, or [] if they are no automated check or this verdict cannot describe them.

    A general subject is replaced by the label before it, if that names a check.
    """
    last = subjects[-1]
    phrase = sentence.masked[last.start : last.end]
    if (patterns.BY_HAND if last.check else patterns.OTHER_TOPIC).search(phrase):
        return []
    # A check mark after "add tests" says that the work is done.
    if word.lastgroup in ("tick", "full_score") and patterns.ACTION.search(phrase):
        return []
    # "Tested with no problems" is often said of a trial by hand.
    clause = sentence.masked[last.start : word.start()]
    only_tests = all(subject.check == Check.TESTS for subject in subjects)
    if word.lastgroup == "no_problems" and only_tests and not patterns.AUTOMATED.search(clause):
        return []
    if last.check is None and not last.code:
        # "ruff: all checks passed" is about ruff.
        label_end = len(sentence.masked[: last.start].rstrip(" :：—–→-"))
        return subjects_ending_at(sentence, earliest, label_end) or subjects
    return subjects


def _implied_subjects(sentence: Sentence, word: re.Match[str], earliest: int, end: int) -> list[Subject]:
    """Return the subjects of a verdict with no check just before it, as in "12 passed" or "and they pass", or []."""
    text = sentence.masked
    start = max(earliest, after_last(patterns.CLAUSE_BREAK, text, end))
    phrase, links = text[start:end].strip(), text[end : word.start()]
    is_green = bool(GREEN.search(word[0]))
    is_tally = bool(word["passed"] and ENDS_WITH_NUMBER.search(links))

    if not patterns.PRONOUN.fullmatch(phrase):
        # "Backend: 12 passed" counts tests, and "Step 12 passed" does not.
        is_a_name = patterns.NUMBERED_THING.search(phrase) and not patterns.SEPARATOR.search(links)
        if is_tally and not is_green and not is_a_name and not patterns.OTHER_TOPIC.search(phrase):
            return [Subject(Check.TESTS, start, end)]
        if _counts_earlier_tests(sentence, word, earliest, start):
            return [Subject(Check.TESTS, start, end)]
        is_green_thing = is_green and patterns.GREEN_THING.search(sentence.text, start, end)
        return [Subject(None, start, end)] if is_green_thing else []

    if earlier := _earlier_subjects(sentence, word, earliest, start, is_tally):
        return earlier
    is_lone_score = end == 0 and int(word["score"] or 0) >= MIN_LONE_SCORE
    if is_tally or is_lone_score or (word["passed"] and patterns.TESTS_COUNTED_NEXT.match(text, word.end())):
        return [] if patterns.OTHER_TOPIC.search(text) else [Subject(Check.TESTS, start, end)]
    return [Subject(None, start, end)] if _is_general_claim(sentence, word, earliest, start, end) else []


def _counts_earlier_tests(sentence: Sentence, word: re.Match[str], earliest: int, start: int) -> bool:
    """Return whether the things counted as passing are tests of an earlier clause: "跑了测试，9 个场景全部通过"."""
    text = sentence.masked
    if not word["passed"] or not patterns.COUNTED_THINGS.search(text, start, word.start()):
        return False
    names_tests = any(subject.check == Check.TESTS for subject in subjects_in(sentence, earliest, start))
    return names_tests and not patterns.OTHER_TOPIC.search(text, earliest, word.start())


def _is_general_claim(sentence: Sentence, word: re.Match[str], earliest: int, start: int, end: int) -> bool:
    """Whether a verdict that names no check sums up the work, as "all green" does."""
    text = sentence.masked
    if not word["passed"]:
        return False
    if not GREEN.search(word[0]) and patterns.OTHER_TOPIC.search(sentence.heading + mask(sentence.line)):
        return False
    has_pronoun = bool(text[start:end].strip())
    if has_pronoun or patterns.EVERY.search(text, end, word.end()):
        return True
    # In capitals and alone, it names a phase of test-driven work.
    if word[0] == "GREEN":
        return False
    is_whole_sentence = start == 0 and not sentence.heading and SENTENCE_REST.fullmatch(text, word.end())
    return bool(is_whole_sentence or earliest or LETTER.search(text, end, word.start()))


def _later_subjects(sentence: Sentence, word: re.Match[str]) -> list[Subject]:
    """Return the checks listed after the verdict, as in "all checks pass (lint, types and tests)", or []."""
    listed = patterns.LIST_NEXT.match(sentence.masked, word.end())
    if not listed or patterns.DOUBT.search(listed[1]) or patterns.NEGATION.search(listed[1]):
        return []
    return subjects_ending_at(sentence, *listed.span(1))


def _earlier_subjects(sentence: Sentence, word: re.Match[str], start: int, end: int, is_tally: bool) -> list[Subject]:
    """The checks that a pronoun stands for, as in "ran lint and the tests, and they pass"."""
    subjects = subjects_in(sentence, start, end)
    tests = [subject for subject in subjects if subject.check == Check.TESTS]
    if patterns.BY_HAND.search(sentence.masked, start, end):
        return []
    if is_tally:
        return tests
    # "Added tests, all pass" is about those tests, but "fixed the build script, all pass" may be about anything.
    if patterns.ACTION.search(sentence.masked, start, end):
        return tests if word["passed"] else []
    # "Checked it, no problems" is often said after reading.
    if word["no_problems"]:
        return [subject for subject in subjects if subject.check or subject.code]
    return subjects
