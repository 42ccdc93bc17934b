"""Swift's package manager, Xcode and SwiftLint."""

from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.audit.summaries.rows import (
    N_FAILED,
    N_SKIPPED,
    N_TOTAL,
    PASSED,
    UNKNOWN,
    Role,
    Sign,
    Tool,
    failing_test,
    failure,
)

_EXECUTED = rf"[ \t]*Executed {N_TOTAL} tests?, with (?:{N_SKIPPED} tests? skipped and )?{N_FAILED} failures? \("
_PLACE = r"[^\s:][^\n:]*\.swift:\d+"
_XCODE = ("** TEST ", "xcodebuild", ".xcresult", "Testing started")
_TEST_RUN = rf"\S+ +Test run with {N_TOTAL} tests? (?:in \d+ suites? )?"

# Both ways of running tests print these.
_TEST_SIGNS = (
    Sign("Executed ", rf"Test Suite '(?:All|Selected) tests' \w+ at .*\n{_EXECUTED}"),
    # Each suite has such a line, and so has each group of suites.
    Sign(
        "Executed ", r"[ \t]*Executed [1-9]\d* tests?, with (?:\d+ tests? skipped and )?0 failures ", PASSED, Role.HINT
    ),
    Sign("' passed at", r"Test Suite '(?:All|Selected) tests' passed at ", PASSED, Role.HINT),
    failure("Executed ", r"[ \t]*Executed \d+ tests?, with (?:\d+ tests? skipped and )?[1-9]\d* failures? "),
    Sign("Test run with", rf"{_TEST_RUN}passed after "),
    failure("Test run with", r"\S+ +Test run with \d+ tests? .*failed after "),
    failing_test("' failed ", r"Test [Cc]ase '(?P<name>.+)' failed (?:on '.*' )?\(\d"),
    failing_test(".swift:", rf"{_PLACE}: error: (?P<name>-\[.+?\]|\w+\.test\w+) : "),
)

TOOLS = [
    Tool("swift test", Check.TESTS, *(sign._replace(unless=_XCODE) for sign in _TEST_SIGNS)),
    Tool(
        "xcodebuild test",
        Check.TESTS,
        *(sign._replace(clue="|".join(_XCODE)) for sign in _TEST_SIGNS),
        Sign("** TEST ", r"\*\* TEST (?:EXECUTE )?SUCCEEDED \*\*", PASSED, Role.PART),
        Sign("** TEST BUILD ", r"\*\* TEST BUILD SUCCEEDED \*\*", UNKNOWN, Role.PART),
        failure("** TEST ", r"\*\* TEST (?:EXECUTE |BUILD )?FAILED \*\*"),
        failure("Testing failed:", r"Testing failed:\n\t"),
        failure(" with scheme ", r"[ \t]*Testing (?:project|workspace) .* with scheme .*\n\(\d+ failures?\)$"),
    ),
    Tool(
        "xcodebuild",
        Check.BUILD,
        Sign(" SUCCEEDED **", r"\*\* (?:BUILD|ARCHIVE) SUCCEEDED \*\*", PASSED),
        failure(" FAILED **", r"\*\* (?:BUILD|ARCHIVE) FAILED \*\*"),
        failure(" with scheme ", r"[ \t]*Building (?:project|workspace) .* with scheme .*\n\(\d+ failures?\)$"),
    ),
    Tool(
        "swift build",
        Check.BUILD,
        Sign("complete! (", r"(?:Build|Build of \w+ '.+') complete! \(\d[\d.,]* ?s(?:ec)?s?\.?\)$", PASSED),
        failure(".swift:", rf"{_PLACE}:\d+: error: (?!.* Violation: )", unless=_XCODE),
    ),
    Tool(
        "swiftlint",
        Check.LINT,
        Sign("Done linting!", rf"Done linting! Found \d+ violations?, {N_FAILED} serious in \d+"),
    ),
]
