"""The test runners of JavaScript and TypeScript."""

from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.audit.summaries.rows import (
    DURATION,
    FAILED,
    LINE_AND_COLUMN,
    MARK,
    N_FAILED,
    N_PASSED,
    N_SKIPPED,
    PASSED,
    UNKNOWN,
    Role,
    Sign,
    Tool,
    counts,
    failing_name,
    failing_test,
    failure,
)

_OUTCOMES = r"passed|failed|skipped|todo|total|expected fail"
_BAR = r" \| "
_TEST_FILE = r"\S+\.[cm]?[jt]sx?"
_JEST_FILE = rf"(?:\S+ )?{_TEST_FILE}(?: \({DURATION}\))?$"
_NODE = rf"(?:# |{MARK})"
_TOOK = r"\((?:\d[\d.]*(?:ms|s|m|h))+\)"
_PLAYWRIGHT_TEST = rf"(?:\[.+\] › )?{_TEST_FILE}{LINE_AND_COLUMN} › [^─\n]+"
_WORKERS = " worker| workers"

TOOLS = [
    Tool(
        "jest",
        Check.TESTS,
        Sign("Tests: ", rf"Tests: +{counts(_OUTCOMES)}(?<= total)$"),
        failure("Test Suites: ", r"Test Suites: +[1-9]\d* failed, .*\d total$"),
        Sign("Test Suites: ", r"Test Suites: +(?:\d+ skipped, )?\d+ passed, .*\d total$", PASSED, Role.HINT),
        Sign("No tests found", r"No tests found, exiting with code \d$", UNKNOWN),
        failure("coverage threshold", r"Jest: .*coverage threshold for \w+ \([\d.]+%\) not met"),
        failing_test("FAIL ", rf"FAIL {_JEST_FILE}"),
        Sign("PASS ", rf"PASS {_JEST_FILE}", PASSED, Role.HINT, weak=True),
        failing_name("● ", r" *● (?!Console$)(?P<name>.+)"),
    ),
    Tool(
        "vitest",
        Check.TESTS,
        Sign("Tests  ", rf" *Tests  +{counts(_OUTCOMES, _BAR)} \(\d+\)$"),
        Sign("Tests  no tests", r" *Tests  no tests$", UNKNOWN),
        failure("Test Files ", r" *Test Files +[1-9]\d* failed.* \(\d+\)$"),
        Sign("Test Files ", r" *Test Files +\d+ passed.* \(\d+\)$", PASSED, Role.HINT),
        failure("Errors  ", r" *Errors  [1-9]\d* errors?\n +Start at "),
        Sign("No test files found", r"No test files found, exiting with code \d$", UNKNOWN),
        failing_test("FAIL  ", rf" ?FAIL  (?: ?\S+ +)?(?P<name>{_TEST_FILE}(?: > .*|(?= \[ )))"),
        failure("⎯ Startup Error", r"⎯+ Startup Error ⎯+$"),
        failing_test("⎯ Failed ", r"⎯+ Failed (?:Tests|Suites) \d+ ⎯+$"),
    ),
    Tool(
        "bun test",
        Check.TESTS,
        Sign(" pass", r" *(?P<counts>\d+ pass\n(?: *\d+ (?:skip|todo|filtered out)\n)* *\d+ fail)$"),
        failure(" fail", r" *[1-9]\d* fail$", weak=True),
        failure(" fail", r" *0 fail\n *[1-9]\d* errors?$"),
        Sign(" fail", r" *0 fail\n(?:.*\n){0,2}Ran [1-9]\d* tests? across ", PASSED, Role.HINT),
        Sign("did not match any test files", r"The following filters did not match any test files", UNKNOWN),
        Sign("matched 0 tests", r'error: regex ".*" matched 0 tests', UNKNOWN),
        failing_test("(fail) ", rf"\(fail\) (?P<name>.+?)(?: \[{DURATION}\])?$"),
    ),
    Tool(
        "node --test",
        Check.TESTS,
        Sign("pass ", rf"(?P<counts>{_NODE}pass +\d+(?:\n{_NODE}(?:fail|cancelled|skipped|todo) +\d+)+)$"),
        Sign("pass ", rf"{_NODE}tests (?P<all>[1-9]\d*)\n{_NODE}pass (?P=all)$", PASSED, Role.HINT),
        failure("fail ", rf"{_NODE}fail +[1-9]\d*$"),
        Sign("fail 0", rf"{_NODE}fail 0$(?!\n{_NODE}cancelled [1-9])", PASSED, Role.HINT),
        failing_test("failing tests:", r"✖ failing tests:$"),
        failing_test("✖ ", r" *✖ (?P<name>.+) \(\d+\.\d+ms\)$"),
        failing_name("not ok ", r" *not ok \d+ - (?P<name>[^#\n]+)$"),
    ),
    Tool(
        "deno test",
        Check.TESTS,
        Sign(" passed", rf"(?:ok|FAILED) \| (?P<counts>\d+ passed.*?) {_TOOK}$"),
        failing_test("... FAILED", rf"(?P<name>\S.*) \.\.\. FAILED {_TOOK}$"),
    ),
    Tool(
        "mocha",
        Check.TESTS,
        Sign(" passing (", rf" *(?P<counts>\d+ passing {_TOOK}(?:\n *\d+ (?:pending|failing))*)$"),
        failure(" failing", r" *[1-9]\d* failing$", weak=True),
        failure("Exception during run: ", r" ?Exception during run: "),
    ),
    Tool(
        "playwright test",
        Check.TESTS,
        Sign(" passed (", rf" *{N_PASSED} passed {_TOOK}$"),
        Sign(" › ", rf" *{N_FAILED} failed\n +{_PLAYWRIGHT_TEST}"),
        Sign(" flaky", rf" *{N_PASSED} flaky\n +{_PLAYWRIGHT_TEST}"),
        Sign(f" passed (|{_WORKERS}", rf"  {N_SKIPPED} skipped$"),
        # The tests that are listed between the counts have failed, unless they were flaky.
        failure(
            " passed (",
            rf" *{_PLAYWRIGHT_TEST}.*\n(?: *\d+ (?:skipped|did not run)\n)* *\d+ passed \(",
            unless=(" flaky", "✓", " ok "),
        ),
        failure(" passed (", r" *\d+ failed$", weak=True),
        Sign("Listing tests:", r"Total: \d+ tests? in \d+ files?$", UNKNOWN),
        Sign("No tests found", r"Error: No tests found\.?$", UNKNOWN),
        failure("No tests found", r"(?:Syntax|Reference|Type)Error: ", weak=True),
        failing_test(" › ", rf" *\d+\) (?P<name>{_PLAYWRIGHT_TEST})"),
    ),
    Tool(
        "ava",
        Check.TESTS,
        Sign("  ─", r"  ─\n\n(?P<counts>(?: +\d+ (?:tests? \w+|known failures?)\n?)+)$"),
        failure(" uncaught | unhandled ", r" *[1-9]\d* (?:uncaught exception|unhandled rejection)s?$"),
        failing_test("[fail]: ", r" *✘ \[fail\]: (?P<name>.+)"),
    ),
    Tool(
        "jasmine",
        Check.TESTS,
        Sign(" spec, | specs, ", r"(?P<counts>\d+ specs?, \d+ failures?(?:, \d+ pending specs?)?)$"),
    ),
    Tool(
        "karma",
        Check.TESTS,
        Sign("TOTAL: ", rf"TOTAL: (?:{N_FAILED} FAILED, )?{N_PASSED} SUCCESS$"),
    ),
    Tool(
        "cypress run",
        Check.TESTS,
        Sign("All specs passed!", r" *[✔√] +All specs passed! ", PASSED),
        Sign(" failed (", r" *[✖×] +\d+ of \d+ failed \(\d+%\) ", FAILED),
    ),
]
