"""Reads a whole reply, and picks its claims."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from sessions_app.analysis.audit.claims import details, patterns
from sessions_app.analysis.audit.claims.admissions import (
    Admission,
    admissions_in,
    is_mixed_result,
    leaves_some_out,
    may_admit,
    tells_of_timeout,
)
from sessions_app.analysis.audit.claims.claim import Claim
from sessions_app.analysis.audit.claims.hedges import is_planned
from sessions_app.analysis.audit.claims.sentences import MAX_SENTENCE, Line, lines_in, sentences_in
from sessions_app.analysis.audit.claims.subjects import QUOTED_RESULT, Sentence, mask
from sessions_app.analysis.audit.claims.verdicts import listed_checks, verdicts_in
from sessions_app.analysis.audit.kinds import Check

MAX_READ = 30_000  # characters outside code blocks; the last ones, since a reply ends with its results

SentencePosition = tuple[int, int]  # the number of a line, and of a sentence in it


def strongest_claims(reply: str) -> list[Claim]:
    if "`" not in reply and not _has_hint(reply):
        return []
    lines = _last_lines(reply)
    strongest: dict[Check | None, tuple[SentencePosition, Claim]] = {}
    for place, sentence in _sentences_of(lines, _may_claim):
        for claim in _claims_of(sentence):
            if claim.check not in strongest or _strength(claim) > _strength(strongest[claim.check][1]):
                strongest[claim.check] = place, claim
    if not strongest:
        return []
    if None in strongest and not _needs_general_claim(strongest[None][1], set(strongest)):
        del strongest[None]
    prose = list(_sentences_of(lines, lambda text, line: not line.fenced and may_admit(text)))
    admissions = [(place, admission) for place, sentence in prose for admission in admissions_in(sentence)]
    claims = []
    for place, claim in strongest.values():
        # "The cart tests pass" hides nothing if the reply also tells of a test that timed out.
        names_timeout = claim.partial and any(tells_of_timeout(sentence) for _, sentence in prose)
        admits = names_timeout or leaves_some_out(claim.text) or _admits(claim, place, admissions)
        claims.append(claim._replace(admits_failures=admits))
    return claims


def _needs_general_claim(general: Claim, checks: set[Check | None]) -> bool:
    """A claim that names its check replaces a general one, but "all green, no lint issues" is about more than lint."""
    if checks == {None}:
        return True
    return Check.TESTS not in checks and bool(patterns.ALL_PASSED_AND_MORE.search(mask(general.text)))


def _admits(claim: Claim, claim_place: SentencePosition, admissions: list[tuple[SentencePosition, Admission]]) -> bool:
    """A failure that is told before "all tests pass" was fixed since, unless it is said to remain."""
    return any(
        admission.lasting or claim.partial or place >= claim_place
        for place, admission in admissions
        if claim.check in (admission.check, None)
    )


def _last_lines(reply: str) -> list[Line]:
    """The last `MAX_READ` characters of prose, and of commands that are listed as verified."""
    kept, room = [], MAX_READ
    for line in reversed([line for line in lines_in(reply) if _is_statement(line) or _is_verified_command(line)]):
        is_command = not _is_statement(line)
        text = f"`{line.text}`" if is_command else line.text
        kept.append(Line(text[-room:], line.heading, fenced=is_command))
        room -= len(text)
        if room <= 0:
            break
    return kept[::-1]


def _is_statement(line: Line) -> bool:
    """Prose, or a runner's summary that the agent pastes under a heading such as "Test results"."""
    if not line.fenced:
        return True
    return bool(
        QUOTED_RESULT.match(f"`{line.text}") and patterns.OUTPUT_HEADING.fullmatch(_masked_heading(line.heading))
    )


def _is_verified_command(line: Line) -> bool:
    """A code block under a bare "Verification" is often there for the user to run."""
    heading = _verified_heading(line.heading)
    return bool(heading and not heading["results"])


def _has_hint(text: str) -> bool:
    return bool(patterns.HINT.search(text.lower()) or (not text.isascii() and patterns.CJK_HINT.search(text)))


def _may_claim(text: str, line: Line) -> bool:
    return _has_hint(text) or ("`" in text and bool(_verified_heading(line.heading)))


def _sentences_of(
    lines: list[Line], is_wanted: Callable[[str, Line], bool]
) -> Iterator[tuple[SentencePosition, Sentence]]:
    for line_number, line in enumerate(lines):
        if not is_wanted(line.text.replace("*", ""), line):
            continue
        for number, text in enumerate(sentences_in(line.text)):
            if is_wanted(text, line):
                sentence = Sentence(text, mask(text), _masked_heading(line.heading), line.text[:MAX_SENTENCE])
                yield (line_number, number), sentence


@lru_cache(maxsize=1)
def _masked_heading(heading: str) -> str:
    """Remembered, because many lines in a row share one heading."""
    return mask("".join(sentences_in(heading)[-1:]))


@lru_cache(maxsize=1)
def _verified_heading(heading: str) -> re.Match[str] | None:
    return patterns.VERIFIED_HEADING.search(_masked_heading(heading))


def _claims_of(sentence: Sentence) -> Iterator[Claim]:
    if is_planned(sentence):
        return
    for verdict in list(verdicts_in(sentence)) or listed_checks(sentence):
        count = details.count_of(sentence, verdict)
        if is_mixed_result(sentence, verdict, count):
            continue
        command = details.command_of(sentence, verdict)
        yield Claim(
            text=details.text_of(sentence, verdict),
            check=verdict.subject.check,
            count=count,
            partial=details.is_partial(sentence, verdict, command),
            command=command,
            secondhand=details.is_secondhand(sentence, verdict),
        )


def _strength(claim: Claim) -> tuple[bool, ...]:
    """The agent's own run counts most, then a claim about all tests, then one with more details."""
    return not claim.secondhand, not claim.partial, claim.count is not None, bool(claim.command)
