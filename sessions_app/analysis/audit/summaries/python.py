"""Python's test runners, type checkers, linters and builders."""

from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.audit.summaries.rows import (
    DECIMAL,
    FAILED,
    LINE_AND_COLUMN,
    N_FAILED,
    N_TOTAL,
    PASSED,
    PATH,
    UNKNOWN,
    Role,
    Sign,
    Tool,
    counts,
    diagnostic,
    failing_test,
)

_OUTCOMES = r"passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun|subtests? \w+"
_ELAPSED = rf" in {DECIMAL}(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$"
_TEST_ID = r"[^\s:]+\.py::\S.*?"
_PERCENT = r" +\[ *\d+%\]$"
_FILE = r"(?:\S+\.py )?"
_SOURCE = rf"{PATH}\.(?:pyi?|ipynb)"
_RAN = rf"Ran {N_TOTAL} tests? in {DECIMAL}s"
_RULE = r"[A-Z]{1,5}\d{3,4}"

TOOLS = [
    Tool(
        "pytest",
        Check.TESTS,
        Sign(" in ", rf"(?:=+ )?{counts(_OUTCOMES)}{_ELAPSED}"),
        Sign("no tests ran", rf"(?:=+ )?no tests ran{_ELAPSED}", UNKNOWN),
        Sign(" collected", rf"(?:=+ )?(?:[\d/]+|no) tests? collected(?: \(\d+ deselected\))?{_ELAPSED}", UNKNOWN),
        Sign(" collected", rf"(?:=+ )?(?:[\d/]+|no) tests? collected.*, {N_FAILED} errors?{_ELAPSED}"),
        Sign("during collection", r"!+ Interrupted: \d+ errors? during collection !+$", FAILED, Role.PART),
        Sign("loading conftest", r"ImportError while loading conftest '", FAILED, Role.HINT),
        Sign("Required test coverage", r"FAIL Required test coverage of [\d.]+% not reached", FAILED, Role.PART),
        failing_test(".py::", rf"(?:FAILED|ERROR) (?P<name>{_TEST_ID})(?: - .*)?$"),
        failing_test(".py::", rf"(?P<name>{_TEST_ID}) (?:FAILED|ERROR)(?:{_PERCENT}|$)"),
        failing_test("ERROR ", r"ERROR (?P<name>[^\s:]+\.py)(?: - .*)?$", weak=True),
        failing_test("ERROR collecting", r"_+ ERROR collecting (?P<name>\S+) _+$"),
        failing_test("= FAILURES =", r"=+ FAILURES =+$"),
        failing_test("%]", rf"{_FILE}[.sxX]*[FE][.sxXFE]*{_PERCENT}"),
        Sign("[100%]", rf"{_FILE}[sxX]*\.[.sxX]* +\[100%\]$", PASSED, Role.HINT),
        Sign("[100%]", rf"{_TEST_ID} PASSED +\[100%\]$", PASSED, Role.HINT),
    ),
    Tool(
        "unittest",
        Check.TESTS,
        Sign("Ran ", rf"{_RAN}\n+(?:OK|NO TESTS RAN)(?: \((?P<counts>.*)\))?$"),
        Sign("Ran ", rf"{_RAN}\n+(?P<line>FAILED) \((?P<counts>.*)\)$", FAILED),
        Sign("FAILED (", r"FAILED \((?:failures|errors|unexpected successes)=\d+.*\)$", FAILED, Role.PART),
        failing_test(": test", r"(?:FAIL|ERROR): (?P<name>test\w* \([\w.]+\))"),
    ),
    Tool(
        "mypy",
        Check.TYPES,
        Sign("Success: no issues", r"Success: no issues found in \d+ source files?$", PASSED),
        Sign("Found ", rf"Found {N_FAILED} errors? in \d+ files? \((?:checked \d+ source|errors prevented)"),
        diagnostic(": error: ", rf"{_SOURCE}:\d+(?::\d+)?: error: .*  \[[a-z-]+\]$"),
    ),
    Tool(
        "ruff",
        Check.LINT,
        Sign("All checks passed!", r"All checks passed!$", PASSED, weak=True),
        Sign(" remaining)", rf"Found \d+ errors? \(\d+ fixed, {N_FAILED} remaining\)\.$"),
        Sign("Found ", rf"Found {N_FAILED} errors?\.$", weak=True, unless=("error TS", "fixes applied")),
        Sign("`--fix`", r"\[\*\] \d+ fixable with the `--fix` option", FAILED, Role.PART),
        Sign("--unsafe-fixes", r"No fixes available \(\d+ hidden fix", FAILED, Role.PART),
        diagnostic("--> ", rf"{_RULE} .*\n *--> {_SOURCE}{LINE_AND_COLUMN}$"),
        diagnostic(" [*] ", rf"{_SOURCE}{LINE_AND_COLUMN}: {_RULE} \[\*\] "),
    ),
]
