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
    failure,
)

_OUTCOMES = r"passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun|subtests? \w+"
_OUTCOME_CLUE = (
    " passed| failed in | failed, | skipped| deselected| xfailed| xpassed"
    "| error in | errors in | warning in | warnings in "
)
_ELAPSED = rf" in {DECIMAL}(?:s| seconds)(?: \([\w:, ]+\))?(?: =+)?$"
_COLLECTED = r"(?:=+ )?(?:[\d/]+|no) tests? collected(?: \(\d+ deselected\))?"
_TEST_ID = r"[^\s:]+\.py::\S.*?"
_PERCENT = r"\[ *\d+%\]"
_FILE = r"(?:\S+\.py )?"
_SOURCE = rf"{PATH}\.(?:pyi?|ipynb)"
_RAN = rf"Ran {N_TOTAL} tests? in {DECIMAL}s"
_RULE = r"[A-Z]{1,5}\d{3,4}"
_RATED = r"Your code has been rated at "
_WOULD_BE_REFORMATTED = rf"{N_FAILED} files? would be reformatted"

TOOLS = [
    Tool(
        "pytest",
        Check.TESTS,
        Sign(_OUTCOME_CLUE, rf"(?:=+ )?{counts(_OUTCOMES)}{_ELAPSED}"),
        Sign("no tests ran", rf"(?:=+ )?no tests ran{_ELAPSED}", UNKNOWN),
        Sign(" collected", rf"{_COLLECTED}{_ELAPSED}", UNKNOWN),
        Sign(" collected", rf"{_COLLECTED}, {N_FAILED} errors?{_ELAPSED}"),
        failure("during collection", r"!+ Interrupted: \d+ errors? during collection !+$"),
        failure("Required test coverage", r"FAIL Required test coverage of [\d.]+% not reached"),
        failing_test("loading conftest", r"ImportError while loading conftest '"),
        failing_test(".py::", rf"(?:{_PERCENT} )?(?:FAILED|ERROR) (?P<name>{_TEST_ID})(?: - .*)?$"),
        failing_test(".py::", rf"(?P<name>{_TEST_ID}) (?:FAILED|ERROR)(?: +{_PERCENT})?$"),
        failing_test("ERROR ", r"ERROR (?P<name>[^\s:]+\.py)(?: - .*)?$", weak=True),
        failing_test("ERROR collecting", r"_+ ERROR collecting (?P<name>\S+) _+$"),
        failing_test("= FAILURES =", r"=+ FAILURES =+$"),
        failing_test("E   ", r"E   +(?:assert |[\w.]+(?:Error|Exception)\b|Failed: )", weak=True),
        failing_test("%]", rf"{_FILE}[.sxX]*[FE][.sxXFE]* +{_PERCENT}$"),
        Sign("%]", rf"{_FILE}[sxX]*\.[.sxX]* +\[100%\]$", PASSED, Role.HINT),
        Sign("%]", rf"{_TEST_ID} PASSED +\[100%\]$", PASSED, Role.HINT),
    ),
    Tool(
        "unittest",
        Check.TESTS,
        Sign("Ran ", rf"{_RAN}\n+(?:OK|NO TESTS RAN)(?: \((?P<counts>.*)\))?$"),
        Sign("Ran ", rf"{_RAN}\n+FAILED \((?P<counts>.*)\)$", FAILED),
        failure("FAILED (", r"FAILED \((?:failures|errors|unexpected successes)=\d+.*\)$"),
        Sign("OK (skipped=", r"OK \(skipped=\d+\)$", PASSED, Role.HINT),
        failing_test("FAIL: |ERROR: ", r"(?:FAIL|ERROR): (?P<name>test\w* \([\w.]+\))"),
    ),
    Tool(
        "tox",
        Check.TESTS,
        Sign("congratulations :)", r" *congratulations :\)", PASSED, weak=True),
        Sign("evaluation failed :(", r" *evaluation failed :\(", FAILED, weak=True),
        fallback=True,
    ),
    Tool(
        "mypy",
        Check.TYPES,
        Sign("Success: no issues", r"Success: no issues found in \d+ source files?$", PASSED),
        Sign("Found ", rf"Found {N_FAILED} errors? in \d+ files? \((?:checked \d+ source|errors prevented)"),
        diagnostic(": error: ", rf"{_SOURCE}:\d+(?::\d+)?: error: .*  \[[a-z-]+\]$"),
    ),
    Tool(
        "pyright",
        Check.TYPES,
        Sign(
            " information| informations| note| notes",
            rf"{N_FAILED} errors?, \d+ warnings?, \d+ (?:information|note)s?$",
        ),
        diagnostic(" - error: ", rf" *\S.*\.pyi?{LINE_AND_COLUMN} - error: "),
    ),
    Tool(
        "ty",
        Check.TYPES,
        diagnostic("error[", rf"error\[[a-z-]+\]: .*\n *--> {_SOURCE}:"),
        diagnostic(" error[", rf"{_SOURCE}{LINE_AND_COLUMN}: error\[[a-z-]+\] "),
        Sign(
            " diagnostic| diagnostics",
            r"Found [1-9]\d* diagnostics?$",
            FAILED,
            Role.HINT,
            weak=True,
            unless=("warning[",),
        ),
    ),
    Tool("pyrefly", Check.TYPES, Sign(" INFO |INFO 0", rf" ?INFO {N_FAILED} errors?(?: \(.*\))?$", weak=True)),
    Tool(
        "ruff",
        Check.LINT,
        Sign("All checks passed!", r"All checks passed!$", PASSED, weak=True),
        Sign(" remaining)", rf"Found \d+ errors? \(\d+ fixed, {N_FAILED} remaining\)\.$"),
        Sign("Found ", rf"Found {N_FAILED} errors?\.$", weak=True, unless=("error TS", "[ERROR]: ", "Checked ")),
        failure(" fixable with ", r"\[\*\] \d+ fixable with (?:the )?`--fix`"),
        failure("--unsafe-fixes", r"No fixes available \(\d+ hidden fix"),
        diagnostic("--> ", rf"{_RULE} .*\n *--> {_SOURCE}{LINE_AND_COLUMN}$"),
        diagnostic(" [*] ", rf"{_SOURCE}{LINE_AND_COLUMN}: {_RULE} \[\*\] "),
    ),
    Tool(
        "ruff format",
        Check.LINT,
        Sign("already formatted", r"\d+ files? already formatted$", PASSED),
        Sign("would be reformatted", rf"{_WOULD_BE_REFORMATTED}(?:, \d+ files? already formatted)?$"),
        diagnostic("Would reformat: ", r"Would reformat: \S+$"),
    ),
    Tool(
        "black",
        Check.LINT,
        Sign("would be left unchanged", r"\d+ files? would be left unchanged\.$", PASSED),
        Sign("would be reformatted", rf"{_WOULD_BE_REFORMATTED}(?:, \d+ files? would [a-z ]+)*\.$"),
        diagnostic("would reformat ", r"would reformat \S+$"),
    ),
    Tool("isort", Check.LINT, diagnostic("incorrectly sorted", r"ERROR: .* Imports are incorrectly sorted")),
    Tool(
        "flake8",
        Check.LINT,
        diagnostic(".py:", rf"{_SOURCE}{LINE_AND_COLUMN}: {_RULE} \S", weak=True, unless=("Found ", " [*] ")),
    ),
    Tool(
        "pylint",
        Check.LINT,
        Sign("been rated at", rf"{_RATED}10\.00/10", PASSED, Role.PART),
        # Whether a lower score fails depends on the project's threshold.
        Sign("been rated at", rf"{_RATED}-?\d\.\d\d/10", UNKNOWN, Role.PART),
        failure("below fail-under", rf"{_RATED}.* below fail-under threshold"),
        diagnostic(".py:", rf"{_SOURCE}{LINE_AND_COLUMN}: [EF]\d{{4}}: .* \([a-z-]+\)$"),
    ),
    Tool(
        "lint-imports",
        Check.LINT,
        Sign("Contracts: ", rf"Contracts: \d+ kept, {N_FAILED} broken\.$"),
    ),
    Tool(
        "py_compile",
        Check.BUILD,
        failure(
            "SyntaxError: |IndentationError: ",
            r' *File ".*\.py", line \d+\n(?: .*\n){0,3}(?:Syntax|Indentation)Error: ',
            weak=True,
            unless=("Traceback",),
        ),
    ),
    Tool(
        "python -m build",
        Check.BUILD,
        Sign("Successfully built", r"Successfully built \S+\.(?:whl|tar\.gz)(?: and \S+)?$", PASSED),
    ),
]
