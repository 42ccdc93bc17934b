"""Ruby's test runners and linter."""

from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.audit.summaries.rows import (
    N_FAILED,
    PASSED,
    Sign,
    Tool,
    failing_name,
    failing_test,
)

_OUTSIDE = r"(?: occurred outside of examples)?"

TOOLS = [
    Tool(
        "rspec",
        Check.TESTS,
        Sign(
            " example, | examples, ",
            rf"(?P<counts>\d+ examples?, \d+ failures?(?:, \d+ (?:pending|errors?))*){_OUTSIDE}$",
        ),
        failing_test("rspec ", r"rspec \S+_spec\.rb\S* # (?P<name>.+)"),
    ),
    Tool(
        "minitest",
        Check.TESTS,
        Sign(" skips", r"(?P<counts>\d+ (?:runs|tests), \d+ assertions, \d+ failures, \d+ errors, \d+ skips)$"),
        failing_name(" skips", r"(?P<name>[\w:]+#test_\w+)(?: \[.*\])?:$"),
    ),
    Tool(
        "test-unit",
        Check.TESTS,
        Sign(
            " omissions",
            r"(?P<counts>\d+ tests, \d+ assertions, \d+ failures, \d+ errors, \d+ pendings, \d+ omissions)",
        ),
    ),
    Tool(
        "rubocop",
        Check.LINT,
        Sign(" inspected, ", r"[1-9]\d* files? inspected, no offenses detected", PASSED),
        Sign(
            " inspected, ",
            r"\d+ files? inspected, (?P<found>\d+) offenses? detected, (?P=found) offenses? corrected$",
            PASSED,
        ),
        Sign(
            " inspected, ", rf"\d+ files? inspected, {N_FAILED} offenses? detected(?!, (?P=failed) offenses? corrected)"
        ),
    ),
]
