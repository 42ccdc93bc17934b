"""The test runners of JavaScript and TypeScript."""

from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.audit.summaries.rows import (
    DURATION,
    FAILED,
    PASSED,
    UNKNOWN,
    Role,
    Sign,
    Tool,
    counts,
    failing_name,
    failing_test,
)

_OUTCOMES = r"passed|failed|skipped|todo|total|expected fail"
_VITEST_COUNTS = counts(_OUTCOMES, r" \| ")
_TEST_FILE = r"\S+\.[cm]?[jt]sx?"
_NODE = r"[#ℹ]"

TOOLS = [
    Tool(
        "jest",
        Check.TESTS,
        Sign("Tests: ", rf"Tests: +{counts(_OUTCOMES)}(?<= total)$"),
        Sign("Test Suites: ", r"Test Suites: +[1-9]\d* failed, .*\d total$", FAILED, Role.PART),
        Sign("Test Suites: ", r"Test Suites: +(?:\d+ skipped, )?\d+ passed, .*\d total$", PASSED, Role.HINT),
        Sign("No tests found", r"No tests found, exiting with code \d$", UNKNOWN),
        Sign("coverage threshold", r"Jest: .*coverage threshold for \w+ \([\d.]+%\) not met", FAILED, Role.PART),
        failing_test("FAIL ", rf"FAIL (?! )(?:\S+ )?{_TEST_FILE}(?: \({DURATION}\))?$"),
        Sign("PASS ", rf"PASS (?:\S+ )?{_TEST_FILE}(?: \({DURATION}\))?$", PASSED, Role.HINT, weak=True),
        failing_name("● ", r" *● (?!Console$)(?P<name>.+)"),
    ),
    Tool(
        "vitest",
        Check.TESTS,
        Sign(" Tests ", rf" *Tests +{_VITEST_COUNTS} \(\d+\)$"),
        Sign("Tests  ", rf"Tests +{_VITEST_COUNTS} \(\d+\)$", unless=(" Tests ",)),
        Sign("Test Files ", r" *Test Files +[1-9]\d* failed.* \(\d+\)$", FAILED, Role.PART),
        Sign("Test Files ", r" *Test Files +\d+ passed.* \(\d+\)$", PASSED, Role.HINT),
        Sign("Errors  ", r" *Errors  [1-9]\d* errors?\n +Start at ", FAILED, Role.PART),
        Sign("No test files found", r"No test files found, exiting with code \d$", UNKNOWN),
        failing_test("FAIL  ", rf" ?FAIL  (?:\S+ +)?(?P<name>{_TEST_FILE}(?: > .*|(?= \[ )))"),
        failing_test("⎯ Failed ", r"⎯+ Failed (?:Tests|Suites) \d+ ⎯+$"),
    ),
    Tool(
        "bun test",
        Check.TESTS,
        Sign(" pass", r" *(?P<counts>\d+ pass\n(?: *\d+ (?:skip|todo|filtered out)\n)* *\d+ fail)$"),
        Sign(" fail", r" *[1-9]\d* fail$", FAILED, Role.PART, weak=True),
        Sign(" error", r" *\d+ fail\n *(?P<line>[1-9]\d* errors?)$", FAILED, Role.PART),
        failing_test("(fail) ", rf"\(fail\) (?P<name>.+?)(?: \[{DURATION}\])?$"),
    ),
    Tool(
        "node --test",
        Check.TESTS,
        Sign(" pass ", rf"(?P<counts>{_NODE} pass +\d+(?:\n{_NODE} (?:fail|cancelled|skipped|todo) +\d+)+)$"),
        Sign(" fail ", rf"{_NODE} fail +[1-9]\d*$", FAILED, Role.PART),
        Sign("failing tests:", r"✖ failing tests:$", FAILED, Role.HINT),
        failing_test("✖ ", r" *✖ (?P<name>.+) \(\d+\.\d+ms\)$"),
        failing_name("not ok ", r" *not ok \d+ - (?P<name>[^#\n]+)$"),
    ),
]
