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
    counts,
    diagnostic,
    failing_test,
    failure,
)

_PACKAGE = r"[\w./~@-]+"
_GAP = r"[ \t]+"
_OK = rf"ok{_GAP}{_PACKAGE}{_GAP}(?:\d+\.\d+s|\(cached\))"
_TEST = r"(?:Test|Example|Fuzz|Benchmark)\S*"
_TOOK = r"(?: \(\d+\.\d+s\))?$"
_PLACE = rf"{PATH}\.go{LINE_AND_COLUMN}: "
# The compiler also ends some messages with a word in brackets.
_LINTER = r" \((?!(?:value|variable|constant|type|overflows|truncated)\))[a-z][a-z0-9_]+\)$"
_JSON_EVENT = r'\{"Time":"[^"]+","Action":'
_JSON_PACKAGE = r'"Package":"(?P<name>[^"]+)","Elapsed"'
_TESTS_DID_NOT_BUILD = ("[build failed]", "[setup failed]", ".test]")

TOOLS = [
    Tool(
        "go test",
        Check.TESTS,
        Sign("ok |ok\t", rf"{_OK}(?!.*\[no tests to run\])", PASSED),
        Sign("[no tests to run]", rf"{_OK}.*\[no tests to run\]", UNKNOWN),
        Sign("[no test files]", rf"\?{_GAP}{_PACKAGE}{_GAP}\[no test files\]$", UNKNOWN),
        Sign("FAIL", rf"FAIL{_GAP}(?P<name>{_PACKAGE}){_GAP}(?:\d+\.\d+s|\[(?:build|setup) failed\])$", FAILED),
        Sign("--- FAIL", rf"--- FAIL: (?P<name>{_TEST}){_TOOK}", FAILED, Role.PART, single=True),
        Sign("--- PASS", rf"--- PASS: {_TEST}{_TOOK}", PASSED, Role.PART, single=True),
        Sign("--- SKIP", rf"--- SKIP: {_TEST}{_TOOK}", UNKNOWN, Role.PART, single=True),
        failing_test("--- FAIL", rf" +--- FAIL: (?P<name>{_TEST}){_TOOK}"),
        failure("FAIL", r"FAIL$", weak=True),  # the last line, when the package that failed is out of sight
        Sign("PASS", r"PASS$", PASSED, Role.HINT, weak=True, unless=("no tests to run",)),
        failure("panic: test timed out", r"panic: test timed out after \d"),
        failure(".test]", rf"# {_PACKAGE} \[(?P<name>{_PACKAGE})\.test\]\n{_PLACE}"),
        Sign('"Action":"pass"', rf'{_JSON_EVENT}"pass",{_JSON_PACKAGE}', PASSED),
        Sign('"Action":"fail"', rf'{_JSON_EVENT}"fail",{_JSON_PACKAGE}', FAILED),
    ),
    Tool(
        "gotestsum",
        Check.TESTS,
        Sign("DONE ", rf"DONE {counts('tests?|skipped|failures?|errors?')} in \d[\d.m]*s$"),
        failing_test("=== FAIL: ", rf"=== FAIL: (?P<name>\S+ {_TEST}) \("),
    ),
    Tool(
        "go build",
        Check.BUILD,
        failure(".go:", rf"# {_PACKAGE}\n{_PLACE}(?!.*{_LINTER})", unless=(*_TESTS_DID_NOT_BUILD, "(typecheck)")),
        diagnostic(
            ".go:",
            rf"{_PLACE}(?!.*{_LINTER}|.* \([A-Z]+\d+\)$)\S",
            weak=True,
            unless=(*_TESTS_DID_NOT_BUILD, "(typecheck)", "# ["),
        ),
    ),
    Tool(
        "go vet",
        Check.LINT,
        diagnostic("vet: |vet.exe: ", rf"vet(?:\.exe)?: {_PLACE}"),
        diagnostic("# [", rf"# \[{_PACKAGE}\]\n{_PLACE}", unless=_TESTS_DID_NOT_BUILD),
    ),
    Tool(
        "golangci-lint",
        Check.LINT,
        Sign("0 issues.", r"0 issues\.$", PASSED),
        Sign(" issues:", rf"{N_FAILED} issues:$(?!\n[^*])"),
        diagnostic(".go:", rf"{PATH}\.go:\d+(?::\d+)?: .*{_LINTER}", weak=True),
        failure(".go:", rf"{_PLACE}.*{_LINTER}"),
    ),
    Tool("staticcheck", Check.LINT, diagnostic(".go:", rf"{_PLACE}.* \((?:SA|ST|S|U|QF)\d{{4}}\)$")),
]
