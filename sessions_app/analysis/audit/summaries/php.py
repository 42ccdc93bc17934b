"""PHP's test runners and analysers."""

from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.audit.summaries.rows import (
    N_FAILED,
    N_PASSED,
    PASSED,
    UNKNOWN,
    Role,
    Sign,
    Tool,
    counts,
    diagnostic,
    failing_name,
)

_PEST_OUTCOMES = r"passed|failed|skipped|incomplete|risky|todos?|warnings?|deprecated|notices?"

TOOLS = [
    Tool(
        "phpunit",
        Check.TESTS,
        Sign("OK (", rf"OK \({N_PASSED} tests?, \d+ assertions?\)$"),
        Sign("Assertions: ", r"(?P<counts>Tests: \d+, Assertions: \d+(?:, [\w ]+: \d+)*)\.$"),
        Sign("No tests executed!", r"No tests executed!$", UNKNOWN),
        failing_name("Assertions: ", r"\d+\) (?P<name>[\w\\]+::\w+)"),
    ),
    Tool(
        "pest",  # also `php artisan test`
        Check.TESTS,
        Sign(" assertion)| assertions)", rf" *Tests: +{counts(_PEST_OUTCOMES)} \(\d+ assertions?\)$"),
    ),
    Tool(
        "phpstan",
        Check.TYPES,
        Sign("[OK] No errors", r" ?\[OK\] No errors$", PASSED),
        Sign("[ERROR] Found", rf" ?\[ERROR\] Found {N_FAILED} errors?$"),
    ),
    Tool(
        "phpcs",
        Check.LINT,
        Sign(" AFFECTING ", rf"FOUND {N_FAILED} ERRORS? (?:AND \d+ WARNINGS? )?AFFECTING \d+ LINES?$"),
    ),
    Tool(
        "php -l",
        Check.LINT,
        Sign("No syntax errors detected", r"No syntax errors detected in \S", PASSED, Role.PART),
        diagnostic("Errors parsing", r"Errors parsing \S.*\.php$"),
    ),
]
