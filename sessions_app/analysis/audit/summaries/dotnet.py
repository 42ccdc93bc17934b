"""The .NET command line and MSBuild, in English and in Chinese."""

from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.audit.summaries.rows import (
    COLON,
    FAILED,
    N_FAILED,
    PASSED,
    Role,
    Sign,
    Tool,
    failing_test,
)

_RESULT = r"(?:Passed|Failed|Skipped|已通过|失败|已跳过|已通過|失敗|已略過)[!！]"
_COUNT = rf"\w+{COLON} *\d+"
_TEST_COUNTS = rf"(?P<counts>{_COUNT}(?:[,，] *{_COUNT}){{3}})"

TOOLS = [
    Tool(
        "dotnet test",
        Check.TESTS,
        Sign("! ", rf"{_RESULT} +- {_TEST_COUNTS}"),
        Sign("Test summary", rf"Test summary: {_TEST_COUNTS}"),
        Sign("测试摘要", rf"测试摘要{COLON}{_TEST_COUNTS}"),
        Sign("測試摘要", rf"測試摘要{COLON}{_TEST_COUNTS}"),
        failing_test("Failed ", r" *Failed (?P<name>\S.*) \[(?:< )?\d[\d ms]*\]$"),
    ),
    Tool(
        "dotnet build",
        Check.BUILD,
        Sign("Build succeeded", r"Build succeeded(?:\.| (?:with \d+ warning\(s\) )?in [\d.,]+s)$", PASSED, Role.PART),
        Sign("Build FAILED", r"Build FAILED\.$", FAILED, Role.PART),
        Sign("Error(s)", rf" *{N_FAILED} Error\(s\)$"),
        Sign(": error ", r"\S.*: error (?:CS|FS|BC|MSB|NU|NETSDK|CA)\d+: ", FAILED, Role.PART),
    ),
]
