"""Dart and Flutter."""

from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.audit.summaries.rows import (
    LINE_AND_COLUMN,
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
)

_CLOCK = r"\d\d:\d\d"
_PROGRESS = rf"{_CLOCK} \+{N_PASSED}(?: ~{N_SKIPPED})?(?: -{N_FAILED})?"

TOOLS = [
    Tool(
        "dart test",  # also `flutter test`
        Check.TESTS,
        Sign(
            "All tests |All other tests |Some tests failed",
            rf"{_PROGRESS}: (?:All (?:other )?tests (?:passed!|skipped\.)|Some tests failed\.)$",
        ),
        failing_test(" [E]", rf"{_CLOCK} \+\d+(?: ~\d+)? -\d+: (?P<name>.+) \[E\]$"),
    ),
    Tool(
        "dart analyze",  # also `flutter analyze`
        Check.LINT,
        Sign("No issues found!", r"No issues found!$", PASSED, weak=True),
        Sign("No issues found!", r"No issues found! \(ran in [\d.]+s\)$", PASSED),
        diagnostic(".dart:", rf" *error [-•] .*\.dart{LINE_AND_COLUMN} [-•] "),
        # Whether warnings and hints fail the run depends on its options.
        Sign(
            " issue found| issues found", r"\d+ issues? found\.(?: \(ran in [\d.]+s\))?$", UNKNOWN, Role.HINT, weak=True
        ),
    ),
    Tool("flutter build", Check.BUILD, Sign(" Built build", r"[✓√] +Built build[/\\]\S+", PASSED)),
]
