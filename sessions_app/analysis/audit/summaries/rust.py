"""Cargo and the tools that it starts."""

from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.audit.summaries.rows import (
    FAILED,
    N_FAILED,
    PASSED,
    UNKNOWN,
    Role,
    Sign,
    Tool,
    counts,
    diagnostic,
    failing_name,
)

_COULD_NOT_COMPILE = r"error: could not compile `[\w-]+`"
_FOR_TESTS = r' \((?:lib test|test "[^"]+"|bin "[^"]+" test)\)'
_DUE_TO = rf"(?: due to {N_FAILED} previous errors?)?"
_CLIPPY = ("clippy::", "rust-clippy")

TOOLS = [
    Tool(
        "cargo test",
        Check.TESTS,
        Sign("test result: ", rf"test result: (?:ok|FAILED)\. {counts('passed|failed|ignored', '; ')}"),
        Sign("could not compile", _COULD_NOT_COMPILE + _FOR_TESTS, FAILED, unless=(*_CLIPPY, "Checking ")),
        Sign("to rerun pass", r"error: (?:doc)?test failed, to rerun pass ", FAILED, Role.PART),
        Sign("Executable ", r" *Executable (?:unittests )?\S+\.rs \(", UNKNOWN),
        Sign("... FAILED", r"test (?P<name>\S.*) \.\.\. FAILED$", FAILED, Role.PART),
        failing_name(" stdout ----", r"---- (?P<name>\S.*) stdout ----$"),
    ),
    Tool(
        "cargo build",
        Check.BUILD,
        Sign("could not compile", rf"{_COULD_NOT_COMPILE}(?: \([^)]*\))?{_DUE_TO}", FAILED, unless=_CLIPPY),
        diagnostic("error[E", r"error\[E\d{4}\]: "),
        Sign(
            "target(s) in", r" *Finished (?!`?test)\S+ (?:profile )?\[.*\] target\(s\) in \d.*$(?!\n *Running)", PASSED
        ),
    ),
]
