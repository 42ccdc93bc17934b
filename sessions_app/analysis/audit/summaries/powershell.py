"""PowerShell's test runner and linter."""

from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.audit.summaries.rows import (
    DURATION,
    FAILED,
    Role,
    Sign,
    Tool,
    failing_test,
)

_PESTER_COUNTS = r"(?P<counts>Passed: \d+,?\s+Failed: \d+(?:,?\s+(?:Skipped|Pending|Inconclusive|NotRun): \d+)+)"

TOOLS = [
    Tool(
        "pester",
        Check.TESTS,
        Sign("Passed: ", rf"(?:Tests )?{_PESTER_COUNTS}"),
        Sign(" failed: ", r"(?:Container|BeforeAll \\ AfterAll) failed: [1-9]\d*$", FAILED, Role.PART),
        failing_test("[-] ", rf" *\[-\] (?P<name>.+) {DURATION}(?: \({DURATION}\|{DURATION}\))?$"),
    ),
]
