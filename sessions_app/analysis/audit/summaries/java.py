"""The compilers, build tools and test runners of Java and Kotlin."""

from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.audit.summaries.rows import (
    COLON,
    ERROR,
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

_LEVEL = r"(?:\[(?:INFO|WARNING|WARN|ERROR)\] )?"
_SUREFIRE = rf"{_LEVEL}Tests (?P<counts>run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+)"
_MAVEN_TESTS_FAILED = ("There are test failures", "There were test failures", "surefire-reports", "[ERROR] Tests run:")
_GRADLE_TESTS_FAILED = ("There were failing tests", " tests completed, ", " test completed, ")
_TEST_TASK = r"> Task (?::[\w-]+)*:(?:test|(?:test|connected)\w+Test|(?:unit|integration|functional|jvm|js)Test)"
_JUNIT_LINES = r"\[ *(?P<counts>\d+ tests skipped *\](?:\n\[ *\d+ tests \w+ *\]){4})"

TOOLS = [
    Tool(
        "mvn test",
        Check.TESTS,
        Sign("Tests run: ", rf"{_SUREFIRE}(?:, Flakes: \d+)?$"),
        Sign("Time elapsed", rf"{_SUREFIRE}, Time elapsed", role=Role.HINT),
        failure(" test failures", r"\[ERROR\] .*There (?:are|were) test failures"),
        failure("testCompile", r"\[ERROR\] Failed to execute goal \S+:testCompile "),
        Sign(
            "No tests to run.|Tests are skipped.",
            r"\[INFO\] (?:No tests to run|Tests are skipped)\.$",
            UNKNOWN,
            Role.HINT,
            weak=True,
        ),
        failing_name("<<< ", rf"{_LEVEL}(?P<name>(?!Tests run)\S+) +(?:-- )?Time elapsed: .*<<< (?:FAILURE|ERROR)!$"),
    ),
    Tool(
        "mvn",
        Check.BUILD,
        Sign("BUILD SUCCESS", r"\[INFO\] BUILD SUCCESS$", PASSED),
        failure("BUILD FAILURE", r"\[(?:INFO|ERROR)\] BUILD FAILURE$", unless=_MAVEN_TESTS_FAILED),
        failure("Failed to execute goal", r"\[ERROR\] Failed to execute goal ", unless=_MAVEN_TESTS_FAILED),
        failure("COMPILATION ERROR", r"\[ERROR\] COMPILATION ERROR"),
        failure(".java:[", r"\[ERROR\] \S.*\.java:\[\d+,\d+\] "),
        failing_test("[Help 1]", r"\[ERROR\] \[Help 1\] http\S+/MAVEN/(?!MojoFailure)\w+$"),
    ),
    Tool(
        "gradle test",
        Check.TESTS,
        Sign(" completed, ", rf"{N_TOTAL} tests? completed, {N_FAILED} failed(?:, {N_SKIPPED} skipped)?$"),
        failure("There were failing tests", r"> There were failing tests\. See the "),
        failure("> Task ", rf"{_TEST_TASK} FAILED$"),
        failure("> Task ", r"> Task (?::[\w-]+)*:compile\w*Test\w+ FAILED$"),
        Sign("BUILD SUCCESSFUL", rf"{_TEST_TASK}(?: UP-TO-DATE| FROM-CACHE)?$", PASSED),
        Sign("BUILD SUCCESSFUL", rf"{_TEST_TASK} (?:NO-SOURCE|SKIPPED)$", UNKNOWN, weak=True),
        failing_test(" FAILED", r"(?P<name>[A-Za-z][\w.]* > .+) FAILED$"),
    ),
    Tool(
        "gradle",
        Check.BUILD,
        Sign("BUILD SUCCESSFUL", r"BUILD SUCCESSFUL in \d", PASSED),
        failure("BUILD FAILED", r"BUILD FAILED in \d", unless=_GRADLE_TESTS_FAILED),
        failure(
            "FAILURE: Build",
            r"FAILURE: Build (?:failed with an exception|completed with \d+ failures)\.$",
            unless=_GRADLE_TESTS_FAILED,
        ),
    ),
    Tool(
        "junit",
        Check.TESTS,
        Sign("OK (", rf"OK \({N_PASSED} tests?\)$"),
        Sign("Tests run: ", rf"Tests run: {N_TOTAL},  Failures: {N_FAILED}$"),
        Sign(" tests successful", _JUNIT_LINES),
    ),
    Tool(
        "sbt test",
        Check.TESTS,
        Sign(
            "Tests: succeeded", r"Tests: (?P<counts>succeeded \d+, failed \d+, canceled \d+, ignored \d+, pending \d+)$"
        ),
    ),
    Tool("javac", Check.BUILD, diagnostic(".java:", rf"{PATH}\.java:\d+: {ERROR}{COLON}")),
    Tool(
        "kotlinc",
        Check.BUILD,
        diagnostic(".kt:|.kts:", r"e: \S.*\.kts?:(?:\d+:\d+ | \(\d+, \d+\): )"),
        diagnostic(".kt:|.kts:", rf"{PATH}\.kts?{LINE_AND_COLUMN}: error: "),
    ),
]
