"""The kinds of check, and what their runs can prove."""

from enum import StrEnum


class Check(StrEnum):
    """Where one script runs several, the earlier member names it."""

    TESTS = "tests"
    TYPES = "types"
    LINT = "lint"
    BUILD = "build"


class Verification(StrEnum):
    PASSED = "passed"
    STALE = "stale"
    FAILED = "failed"
    UNKNOWN = "unknown"
    NONE = "none"
