"""Tells a stated fact from a plan, a condition, a question or a denial."""

import re

from sessions_app.analysis.audit.claims import patterns
from sessions_app.analysis.audit.claims.subjects import Sentence, Subject, after_last


def is_planned(sentence: Sentence) -> bool:
    """Return whether the sentence is an open item of a checklist, or stands under a heading such as "Next steps"."""
    if patterns.TICKED.match(sentence.masked):
        return False
    label = patterns.LABEL.match(sentence.masked)
    headings = (sentence.heading, label[0] if label else "")
    return bool(patterns.UNDONE.match(sentence.masked)) or any(map(_introduces_a_plan, headings))


def _introduces_a_plan(heading: str) -> bool:
    reports_results = patterns.PAST_HEADING.search(heading) or patterns.PASSED.search(heading)
    return bool(patterns.PLAN_HEADING.search(heading) and not reports_results)


def is_hedged(text: str, word: re.Match[str], clause_start: int, subject: Subject) -> bool:
    """Whether words around the verdict make it less than a fact.

    "If" covers the whole statement, "should" only its clause, and "no" only the phrase of the subject.
    """
    statement = text[after_last(patterns.FRESH_START, text, clause_start) : word.start()].lstrip()
    clause = patterns.BRACKETS.sub("", text[clause_start : word.start()]).lstrip()
    phrase = patterns.BRACKETS.sub("", text[max(clause_start, subject.start) : word.start()])
    return bool(
        patterns.PLAN.search(statement)
        or patterns.DOUBT.search(clause)
        or patterns.NEGATION.search(phrase)
        or patterns.OTHER_SENSE.search(clause + word[0])
        or patterns.CONDITION_OR_QUESTION.match(text, word.end())
    )
