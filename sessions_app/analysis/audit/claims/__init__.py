"""Sentences in which an agent says that tests, type checks, lint or a build passed, in English or Chinese.

A reply is split into `sentences`. In each, `verdicts` finds the words that mean success and `subjects` the checks
before them, `hedges` drops what is not stated as a fact, and `details` and `admissions` fill in the claim. The words
themselves are in `english` and `chinese`.
"""

from sessions_app.analysis.audit.claims.claim import Claim

__all__ = ["Claim", "claims_in"]


def claims_in(reply: str) -> list[Claim]:
    """The strongest claim about each kind of check."""
    # Compiling the patterns takes a tenth of a second, which a command that reads no reply should not pay.
    from sessions_app.analysis.audit.claims.finder import strongest_claims

    return strongest_claims(reply)
