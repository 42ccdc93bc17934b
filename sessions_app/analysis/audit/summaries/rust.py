"""Cargo and the tools that it starts."""

from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.audit.summaries.rows import (
    PASSED,
    UNKNOWN,
    Role,
    Sign,
    Tool,
    counts,
    diagnostic,
    failing_name,
    failing_test,
    failure,
)

_COULD_NOT_COMPILE = r"error: could not compile `[\w-]+`"
_FOR_TESTS = r' \((?:lib test|test "[^"]+"|bin "[^"]+" test)\)'
_ERROR = r"error\[E\d{4}\]: "
_FINISHED = r" *Finished (?!`?test)\S+ (?:profile )?\[.*\] target\(s\) in \d.*$(?!\n *Running)"
_CLIPPY = ("clippy::", "rust-clippy")
_CLIPPY_CLUE = "|".join(_CLIPPY)
_SECONDS = r"\[ *[\d.]+s\]"

TOOLS = [
    Tool(
        "cargo test",
        Check.TESTS,
        Sign("test result: ", rf"test result: (?:ok|FAILED)\. {counts('passed|failed|ignored', '; ')}"),
        # `cargo check --tests` prints the same.
        failure("could not compile", _COULD_NOT_COMPILE + _FOR_TESTS, weak=True, unless=(*_CLIPPY, "Checking ")),
        failure("to rerun pass", r"error: (?:doc)?test failed, to rerun pass "),
        Sign("Executable ", r" *Executable (?:unittests )?\S+\.rs \(", UNKNOWN),
        failing_test("... FAILED", r"test (?P<name>\S.*) \.\.\. FAILED$"),
        failing_name(" stdout ----", r"---- (?P<name>\S.*) stdout ----$"),
    ),
    Tool(
        "cargo nextest",
        Check.TESTS,
        Sign("Summary [", rf" *Summary {_SECONDS} [\d/]+ tests? run: (?P<counts>\d+ passed.*)"),
        failure("test run failed", r"error: test run failed$"),
        failing_test("FAIL [", rf" *FAIL {_SECONDS} (?:\( *\d+/\d+\) )?(?P<name>.+)"),
    ),
    Tool(
        "cargo build",  # also `cargo check`, and a `cargo clippy` that has nothing to say
        Check.BUILD,
        failure("could not compile", _COULD_NOT_COMPILE, unless=_CLIPPY),
        diagnostic("error[E", _ERROR),
        failure("custom build command", r"error: failed to run custom build command for `"),
        Sign("target(s) in", _FINISHED, PASSED, Role.PART, unless=_CLIPPY),
    ),
    Tool(
        "cargo clippy",
        Check.LINT,
        failure(_CLIPPY_CLUE, _COULD_NOT_COMPILE),
        failure(_CLIPPY_CLUE, r" *= note: `-D clippy::[\w-]+` implied by "),
        Sign(_CLIPPY_CLUE, _FINISHED, PASSED),
    ),
    Tool("cargo fmt", Check.LINT, diagnostic("Diff in ", r"Diff in \S.*\.rs(?::| at line )\d+:$")),
]
