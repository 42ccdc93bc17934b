"""The kinds of check, edit and finding, and what a run can prove."""

from collections.abc import Iterable
from enum import StrEnum


class Check(StrEnum):
    TESTS = "tests"
    TYPES = "types"
    LINT = "lint"
    BUILD = "build"


class Verification(StrEnum):
    """From the worst state to the best. NONE means that there was no run."""

    FAILED = "failed"
    STALE = "stale"
    UNKNOWN = "unknown"
    PASSED = "passed"
    NONE = "none"


def worst(states: Iterable[str]) -> Verification:
    """Return the worst of the states, or NONE if there are none."""
    return min(map(Verification, states), key=list(Verification).index, default=Verification.NONE)


class EditKind(StrEnum):
    CODE = "code"  # source code was edited
    OTHER = "other"  # a change that may or may not matter to a check, such as one to a configuration file
    RESTORE = "restore"  # files were put back as they were before
    FORMAT = "format"  # a formatter rewrote files, which keeps what the code does


class Objection(StrEnum):
    """Why a claim is unsupported."""

    FAILED = "failed"
    STALE = "stale"
    NO_RUN = "no_run"
    COUNT = "count"  # it names more tests than any run passed


class FindingKind(StrEnum):
    """In the order in which a session's problems are listed."""

    ERROR = "error"
    UNSUPPORTED_CLAIM = "unsupported_claim"
    FAILED_CHECK = "failed_check"
    PENDING_APPROVAL = "pending_approval"
    RISK = "risk"  # a rule matched one call or its output
    OPEN_FAILURE = "open_failure"  # a rule found that calls failed again and again, for good, or with no result
    FIXED_FAILURE = "fixed_failure"  # a call failed again and again, and then succeeded; this is a risk but no problem
    DAMAGE = "damage"
    SKIPPED_RULE = "skipped_rule"  # a rule was too slow; this is no problem of the session's
