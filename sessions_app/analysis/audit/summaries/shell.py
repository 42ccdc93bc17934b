"""TAP, the tools of shell scripts, and the totals that a project's own test script prints."""

from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.audit.summaries.rows import (
    FAILED,
    LINE_AND_COLUMN,
    N_FAILED,
    N_PASSED,
    NUMBER,
    PASSED,
    PATH,
    UNKNOWN,
    Role,
    Sign,
    Tool,
    diagnostic,
    failing_test,
    failure,
)

_NODE = ("# pass ", "# Subtest: ")
_NO_DIRECTIVE = r"(?!.*# (?i:skip|todo))"
# Such as "Results: ".
_LABEL = r" *(?:[^\s\d:\"'`+#/-][^\n\"'`]{0,60}?[ :：=])?"
_BETWEEN = r"[ ,，;/|、]+"
_PASSED_WORD = r"(?:(?i:pass(?:ed)?)|通过|通過)"
_FAILED_WORD = r"(?:(?i:fail(?:ed|ures?)?)|失败|失敗)"
_PASSED_CLUE = "passed|Passed|PASSED|pass|PASS|通过|通過"
_UNIT = r" ?[个個项項条條]? ?"
_ALL_PASSED = r"(?i:all (?:\d+ )?tests passed|(?:所有|全部)(?:测试通过|測試通過)|(?:测试|測試)?全部通[过過])"
_DECORATION = r"[^\w\n\"'`#+]{0,12}"
_SHARE = rf"{N_PASSED} ?/ ?(?P<out_of>{NUMBER})"  # 10/12
_IS = r" ?[:：= ] *"

TOOLS = [
    Tool(
        "tap",
        Check.TESTS,
        Sign(
            "not ok ", rf"not ok \d+ {_NO_DIRECTIVE}(?:- )?(?P<name>.*)", FAILED, Role.PART, single=True, unless=_NODE
        ),
        Sign("ok ", rf"ok \d+ {_NO_DIRECTIVE}", PASSED, Role.PART, weak=True, single=True, unless=_NODE),
        Sign("# skip|# SKIP", r"ok \d+ .*# (?i:skip)", UNKNOWN, Role.PART, single=True, unless=_NODE),
        Sign("ok 1 ", r"1\.\.[1-9]\d*\nok 1 ", UNKNOWN, Role.PART, unless=_NODE),
    ),
    Tool(
        "bats",
        Check.TESTS,
        Sign(
            " failure| failures",
            r"(?P<counts>\d+ tests?, \d+ failures?(?:, \d+ skipped)?)(?: in \d+ seconds)?$",
            unless=("Finished in ",),
        ),
    ),
    Tool(
        "prove",
        Check.TESTS,
        Sign("wallclock secs", rf"Files=\d+, Tests={N_PASSED}, .*\nResult: (?:PASS|NOTESTS)$"),
        failure("wallclock secs", r"Files=\d+, Tests=\d+, .*\nResult: FAIL$"),
    ),
    Tool(
        "shellcheck",
        Check.LINT,
        diagnostic(" (error): ", r" *\^[-^]* SC\d{4} \(error\): "),
        diagnostic("[SC", rf"{PATH}{LINE_AND_COLUMN}: error: .* \[SC\d{{4}}\]$"),
    ),
    Tool(
        "script",
        Check.TESTS,
        Sign(
            _PASSED_CLUE,
            rf"{_LABEL}{N_PASSED}{_UNIT}(?:tests? )?{_PASSED_WORD}{_BETWEEN}{N_FAILED}{_UNIT}{_FAILED_WORD}(?![a-z])",
            weak=True,
        ),
        Sign(
            _PASSED_CLUE,
            rf"{_LABEL}{_PASSED_WORD}{_IS}{N_PASSED}{_UNIT}(?:{_BETWEEN}|\n *){_FAILED_WORD}{_IS}{N_FAILED}",
            weak=True,
        ),
        Sign(_PASSED_CLUE, rf"{_LABEL}{_SHARE}{_UNIT}(?:tests? |测试|測試)?{_PASSED_WORD}{_DECORATION}$", weak=True),
        Sign(_PASSED_CLUE, rf"{_LABEL}{_PASSED_WORD}{_IS}{_SHARE}{_DECORATION}$", weak=True),
        failing_test("[FAIL]|[失败]|[失敗]", r" *\[(?:FAIL|失败|失敗)\] (?P<name>.+)", weak=True),
        Sign("PassedCount", rf"PassedCount +: {N_PASSED}\nFailedCount +: {N_FAILED}$", weak=True),
        Sign(
            _PASSED_CLUE,
            rf"(?:\[INFO\] )?{_DECORATION}{_ALL_PASSED}{_DECORATION}$",
            PASSED,
            Role.HINT,
            weak=True,
        ),
        fallback=True,
    ),
]
