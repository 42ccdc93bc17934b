"""PowerShell's test runner and linter."""

from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.audit.summaries.rows import (
    DURATION,
    N_FAILED,
    PASSED,
    Role,
    Sign,
    Tool,
    diagnostic,
    failing_test,
    failure,
)

# Redirected output has each count on a line of its own.
_PESTER_COUNTS = r"(?P<counts>Passed: \d+,?\sFailed: \d+(?:,?\s(?:Skipped|Pending|Inconclusive|NotRun): \d+)+)"

TOOLS = [
    Tool(
        "pester",
        Check.TESTS,
        Sign("Passed: ", rf"(?:Tests )?{_PESTER_COUNTS}"),
        failure("Container failed: |AfterAll failed: ", r"(?:Container|BeforeAll \\ AfterAll) failed: [1-9]\d*$"),
        failure("[-] Discovery in", r"\[-\] Discovery in (?P<name>.+) failed with:$"),
        failing_test("[-] ", rf" *\[-\] (?P<name>.+) {DURATION}(?: \({DURATION}\|{DURATION}\))?$"),
    ),
    Tool(
        "invoke-scriptanalyzer",
        Check.LINT,
        Sign("rule violations found", r"0 rule violations found\.$", PASSED),
        Sign("Severity distribution", rf"\d+ rule violations? found\. +Severity distribution: +Error = {N_FAILED}"),
        diagnostic("RuleName ", r"(?:PS)?[A-Z]\w+ +(?:Parse)?Error +\S"),
        diagnostic("RuleName ", r"Severity +: (?:Parse)?Error$"),
        Sign("RuleName ", r"PS[A-Z]\w+ +(?:Warning|Informati\w*) +\S", PASSED, Role.HINT),
    ),
]
