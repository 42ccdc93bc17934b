"""The compilers, build tools and test frameworks of C and C++."""

from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.audit.summaries.rows import (
    COLON,
    ERROR,
    ERROR_CLUE,
    LINE_AND_COLUMN,
    N_FAILED,
    N_PASSED,
    N_SKIPPED,
    N_TOTAL,
    PASSED,
    PATH,
    UNKNOWN,
    Role,
    Sign,
    Tool,
    diagnostic,
    failing_name,
    failing_test,
    failure,
)

_SOURCE = rf"{PATH}\.(?:c|cc|cpp|cxx|cu|h|hh|hpp|hxx|m|mm|ino)"
_FATAL = r"(?:fatal |致命|嚴重)?"
_CASES = r"test cases: +\d+ \| +(?P<counts>\d+ \w+(?: as expected)?(?: \| +\d+ \w+)*?)"

TOOLS = [
    Tool(
        "gtest",
        Check.TESTS,
        Sign("[  PASSED  ]", rf"\[  PASSED  \] {N_PASSED} tests?\.$"),
        Sign("[  FAILED  ]", rf"\[  FAILED  \] {N_FAILED} tests?, listed below:$"),
        Sign("[  SKIPPED ]", rf"\[  SKIPPED \] {N_SKIPPED} tests?, listed below:$"),
        failure(" FAILED TEST| FAILED TESTS", r" *[1-9]\d* FAILED TESTS?$"),
        failure("[  FAILED  ]", r"\[  FAILED  \] (?P<name>[\w/]+\.[\w/]+)"),
    ),
    Tool(
        "catch2",
        Check.TESTS,
        Sign("All tests passed (", rf"All tests passed \(\d+ assertions? in {N_PASSED} test cases?\)$"),
        Sign("test cases: ", rf"{_CASES}(?: \| +\d+ failed as expected)?$"),
        Sign("No tests ran", r"={20,}\nNo tests ran$", UNKNOWN),
    ),
    Tool("doctest", Check.TESTS, Sign("[doctest] test cases", rf"\[doctest\] {_CASES}$")),
    Tool(
        "ctest",
        Check.TESTS,
        Sign(" tests passed", rf"\d+% tests passed(?:, {N_FAILED} tests? failed)? out of {N_TOTAL}$"),
        Sign("No tests were found", r"No tests were found!!!$", UNKNOWN),
        failure("running CTest", r"Errors while running CTest$"),
        failing_test("***", r" *\d+/\d+ Test +#\d+: (?P<name>\S+) \.* *\*\*\*(?:Failed|Timeout|Exception)"),
        failing_name("The following tests FAILED", r"\t *\d+ - (?P<name>\S+) \((?!Skipped|Disabled)"),
    ),
    Tool(
        "meson test",
        Check.TESTS,
        Sign(
            "Ok: ", r"(?P<counts>Ok: +\d+(?:\n(?:Expected Fail|Fail|Unexpected Pass|Skipped|Ignored|Timeout): +\d+)+)$"
        ),
    ),
    Tool(
        "gcc",  # also clang
        Check.BUILD,
        diagnostic(ERROR_CLUE, rf"{_SOURCE}{LINE_AND_COLUMN}: {_FATAL}{ERROR}{COLON}"),
        failure("collect2", rf"collect2(?:\.exe)?: {ERROR}{COLON}ld "),
        failure("linker command failed", r"\S+: error: linker command failed with exit code \d"),
        failure(" generated.", r"(?:\d+ warnings? and )?[1-9]\d* errors? generated\.$"),
    ),
    Tool(
        "cl",
        Check.BUILD,
        failure("error C|error LNK", r" *(?:\d+>)?(?:[A-Za-z]:)?[^\s:][^\n:]*: (?:fatal )?error (?:C|LNK)\d{4}: "),
    ),
    Tool(
        "ninja",
        Check.BUILD,
        failure("ninja: build stopped", r"ninja: build stopped: (?!interrupted)"),
        Sign("ninja: no work", r"ninja: no work to do\.$", PASSED, weak=True),
        Sign("] Linking ", r"\[(?P<steps>\d+)/(?P=steps)\] Linking ", PASSED, Role.HINT),
    ),
    Tool(
        "cmake",
        Check.BUILD,
        Sign("Built target", r"\[100%\] Built target \S+$", PASSED, Role.HINT),
        failure("errors occurred!", r"-- Configuring incomplete, errors occurred!$"),
        failure("CMakeFiles", r"g?make(?:\[\d+\])?: \*\*\* \[.*CMakeFiles/"),
    ),
]
