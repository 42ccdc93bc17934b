"""Elixir's Mix tasks."""

from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.audit.summaries.rows import (
    PASSED,
    Sign,
    Tool,
    failing_name,
    failure,
)

_KINDS = r"(?:\d+ (?:doctests?|propert(?:y|ies)|tests?), )+"

TOOLS = [
    Tool(
        "mix test",
        Check.TESTS,
        Sign(
            "Finished in ",
            rf"(?P<counts>{_KINDS}\d+ failures?(?:, \d+ (?:invalid|skipped|excluded))*)(?: \(\d+ excluded\))?$",
        ),
        failing_name("Finished in ", r" +\d+\) (?:doc)?test (?P<name>.+ \([\w.]+\))$"),
    ),
    Tool(
        "mix compile",
        Check.BUILD,
        failure("Compilation error in file", r"== Compilation error in file \S+ ==$"),
        failure(
            "Compilation failed due to", r"Compilation failed due to warnings while using the --warnings-as-errors"
        ),
    ),
    Tool(
        "mix dialyzer",
        Check.TYPES,
        Sign("Total errors: ", r"Total errors: 0, Skipped: \d+", PASSED),
        failure("done (warnings were emitted)", r"done \(warnings were emitted\)$"),
    ),
]
