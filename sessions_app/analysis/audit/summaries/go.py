"""Go's test runner, compiler and linters."""

from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.audit.summaries.rows import (
    FAILED,
    LINE_AND_COLUMN,
    N_FAILED,
    PASSED,
    PATH,
    UNKNOWN,
    Role,
    Sign,
    Tool,
    diagnostic,
)

_PACKAGE = r"[\w./~@-]+"
_OK = rf"ok\s+{_PACKAGE}\s+(?:\d+\.\d+s|\(cached\))".replace(r"\s", r"[ \t]")
_TEST = r"(?:Test|Example|Fuzz|Benchmark)\S*"
_TOOK = r"(?: \(\d+\.\d+s\))?$"
_PLACE = rf"{PATH}\.go:\d+(?::\d+)?: "
_LINTER = r" \([a-z][a-z0-9_]+\)$"

TOOLS = [
    Tool(
        "go test",
        Check.TESTS,
        Sign("ok ", rf"{_OK}(?!.*\[no tests to run\])", PASSED),
        Sign("[no tests to run]", rf"{_OK}.*\[no tests to run\]", UNKNOWN),
        Sign("[no test files]", rf"\?[ \t]+{_PACKAGE}[ \t]+\[no test files\]$", UNKNOWN),
        Sign("FAIL", rf"FAIL[ \t]+(?P<name>{_PACKAGE})[ \t]+(?:\d+\.\d+s|\[(?:build|setup) failed\])$", FAILED),
        Sign("--- FAIL", rf"--- FAIL: (?P<name>{_TEST}){_TOOK}", FAILED, Role.PART, single=True),
        Sign("--- PASS", rf"--- PASS: {_TEST}{_TOOK}", PASSED, Role.PART, single=True),
        Sign("--- SKIP", rf"--- SKIP: {_TEST}{_TOOK}", UNKNOWN, Role.PART, single=True),
        Sign("--- FAIL", rf" +--- FAIL: (?P<name>{_TEST}){_TOOK}", FAILED, Role.PART),
        Sign("panic: test timed out", r"panic: test timed out after \d", FAILED, Role.PART),
    ),
    Tool(
        "golangci-lint",
        Check.LINT,
        Sign("0 issues.", r"0 issues\.$", PASSED),
        Sign(" issues:", rf"{N_FAILED} issues:\n\* \w+: \d+$"),
        diagnostic(".go:", rf"{PATH}\.go{LINE_AND_COLUMN}: .*{_LINTER}"),
    ),
]
