"""Finds where an agent says that tests, type checks, lint or a build passed.

`finder` runs these steps on a reply such as "All 12 tests pass, but lint still fails":

1. `sentences` splits the Markdown into sentences.
2. `verdicts` finds the words that mean success ("pass").
3. `subjects` finds the checks that they speak of ("tests").
4. `hedges` drops plans, conditions, questions and denials.
5. `details` reads the count (12), the command, and whose run it was.
6. `admissions` finds the failures that the reply tells of ("lint still fails").

The words are in `english`, `chinese`, `japanese` and `korean`. `language` explains each list of words, and `patterns`
compiles them. To teach a new wording, add it to a table in `tests/analysis/test_claims_*.py`, then to its language.
"""

from sessions_app.analysis.audit.claims.claim import Claim

__all__ = ["Claim", "claims_in"]


def claims_in(reply: str) -> list[Claim]:
    """The strongest claim about each kind of check."""
    # Compiling the patterns takes a tenth of a second, which a command that reads no reply should not pay.
    from sessions_app.analysis.audit.claims.finder import strongest_claims

    return strongest_claims(reply)
