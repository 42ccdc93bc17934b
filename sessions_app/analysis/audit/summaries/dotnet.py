"""The .NET command line and MSBuild, which speak the language of the system. The main lines are read in any."""

from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.audit.summaries.rows import (
    COLON,
    N_FAILED,
    N_PASSED,
    N_SKIPPED,
    PASSED,
    UNKNOWN,
    Role,
    Sign,
    Tool,
    diagnostic,
    failing_test,
    failure,
)

# The result line has its counts in the same order in every language.
_LABEL = r"[^\d\n:：]{1,30}[:：] *"
_RESULT = rf"[^\d\n!！]{{1,20}}[!！] *[-–:] *{_LABEL}{N_FAILED}{_LABEL}{N_PASSED}{_LABEL}{N_SKIPPED}{_LABEL}\d+"
_ERRORS = r"(?:Error\(s\)|Erro\(s\)|Errores|Erreur\(s\)|Fehler|Hata|エラー)"
_ERRORS_CLUE = " Error(s)| Erro(s)| Errores| Erreur(s)| Fehler| Hata|エラー"
_COUNT = rf"\w+{COLON} *\d+"
_COUNTS = rf"(?P<counts>{_COUNT}(?:[,，;；] *{_COUNT}){{3}})"
_COUNT_LINES = rf"(?:\n *(?!Total time|总时间|時間總計|duration|持续时间|持續時間){_COUNT}$)+"
_CODE = r"(?:CS|FS|BC|MSB|NU|NETSDK|CA|IDE|SA|RZ|MC|XLS|AVLN)\d+"
_GARBLED = r"[^\x00-\x7f]{2,12}"
_SECONDS = r"\d[\d.,]*"

TOOLS = [
    Tool(
        "dotnet test",
        Check.TESTS,
        Sign("Passed!|Failed!|Skipped!|总计|總計|.dll", _RESULT),
        # The terminal logger repeats the projects' totals.
        Sign("Test summary|测试摘要|測試摘要", rf"(?:Test summary|测试摘要|測試摘要){COLON}{_COUNTS}", role=Role.PART),
        Sign(
            "Total tests: |测试总数|測試數總計",
            rf"(?:Total )?(?P<counts>(?:tests|测试总数|測試數總計){COLON}\d+{_COUNT_LINES})",
        ),
        Sign(
            "Test run summary|测试运行摘要|測試回合摘要",
            rf"(?:Test run summary|测试运行摘要|測試回合摘要){COLON}.*\n?(?P<counts>{_COUNT_LINES})",
        ),
        failure(
            "Test Run |测试运行|測試回合",
            r"(?:Test Run (?:Failed|Aborted)\.|测试运行(?:失败|已中止)。|測試回合(?:失敗|已中止)。)$",
        ),
        Sign(
            "Test Run |测试运行|測試回合",
            r"(?:Test Run Successful\.|测试运行成功。|測試回合成功。)$",
            PASSED,
            Role.HINT,
        ),
        Sign("No test ", r"No test (?:is available in|matches the given testcase filter) ", UNKNOWN),
        Sign("没有可用测试|沒有可供使用的測試", r"\S.*\.dll 中(?:没有可用测试|沒有可供使用的測試)", UNKNOWN),
        failing_test("Failed |失败|失敗", r" *(?:Failed|失败|失敗) (?P<name>\S.*) \[(?:< )?\d[\d ms毫秒]*\]$"),
    ),
    Tool(
        "dotnet build",  # also MSBuild by itself
        Check.BUILD,
        Sign(
            " Error(s)|个错误|個錯誤",
            rf" *\d+ (?:Warning\(s\)|个警告|個警告)\n *{N_FAILED} (?:Error\(s\)|个错误|個錯誤)$",
        ),
        Sign(_ERRORS_CLUE, rf" *0 {_ERRORS}$", PASSED, Role.HINT),
        failing_test(_ERRORS_CLUE, rf" *[1-9]\d* {_ERRORS}$"),
        Sign("个错误|個錯誤", r" *0 (?:个错误|個錯誤)$", PASSED, Role.HINT),
        failing_test("个错误|個錯誤", r" *[1-9]\d* (?:个错误|個錯誤)$"),
        # The counts of warnings and errors, where the console garbled their Chinese words.
        Sign(
            " 00:",
            rf" *\d+ {_GARBLED}\n *{N_FAILED} {_GARBLED}\n\n{_GARBLED} 00:\d\d:\d\d\.\d\d$",
            unless=("个错误", "個錯誤"),
        ),
        Sign(
            "Build succeeded|已成功生成|建置成功|Compilação com|Compilación correcta|Buildvorgang|ビルドに成功",
            r"(?:Build succeeded|已成功生成|建置成功|Compilação com êxito|Compilación correcta"
            r"|Der Buildvorgang wurde erfolgreich ausgeführt|ビルドに成功しました)[.。]$",
            PASSED,
            Role.PART,
            weak=True,
        ),
        failure("Build FAILED|生成失败|建置失敗", r"(?:Build FAILED\.|生成失败。|建置失敗。)$"),
        Sign("Build succeeded", rf"Build succeeded (?:with \d+ warning\(s\) )?in {_SECONDS}s$", PASSED),
        Sign("秒内生成|秒內建置", rf"在 {_SECONDS} 秒(?:内生成|內建置) 已?成功", PASSED),
        # The terminal logger counts failed tests as errors of the build.
        Sign("Build failed with", rf"Build failed with {N_FAILED} error\(s\)", unless=("Test summary",)),
        Sign(
            "秒内生成|秒內建置",
            rf"在 {_SECONDS} 秒(?:内生成|內建置) 失[败敗]\D+{N_FAILED}",
            unless=("测试摘要", "測試摘要"),
        ),
        # MSBuild prints each error twice, so these lines are not counted.
        failure(": error ", rf" *(?:\d+>)?(?:[A-Za-z]:)?[^\s:][^\n:]*: error {_CODE}: "),
    ),
    Tool(
        "dotnet format",
        Check.LINT,
        diagnostic(": error ", r"\S.*\(\d+,\d+\): error (?:WHITESPACE|ENDOFLINE|FINALNEWLINE|IMPORTS|CHARSET): "),
    ),
]
