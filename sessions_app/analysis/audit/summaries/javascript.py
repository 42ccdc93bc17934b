"""The type checkers, linters and bundlers of JavaScript and TypeScript."""

from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.audit.summaries.rows import (
    FAILED,
    N_FAILED,
    Sign,
    Tool,
    diagnostic,
)

_TS_PLACE = r"\S[^\n:(]*(?:\([^\n:()]+\)[^\n:(]*)*(?:\(\d+,\d+\): |:\d+:\d+ - )"

TOOLS = [
    Tool(
        "tsc",
        Check.TYPES,
        diagnostic("error TS", rf"(?:(?:[A-Za-z]:)?{_TS_PLACE})?error TS\d+: "),
        Sign("Found ", rf"Found {N_FAILED} errors? in (?:\d+ files\.|the same file, starting at: .*|\S+:\d+)$"),
    ),
    Tool(
        "eslint",
        Check.LINT,
        Sign(" problem", rf"[✖×] \d+ problems? \({N_FAILED} errors?, \d+ warnings?\)$"),
        Sign("too many warnings", r"ESLint found too many warnings \(maximum: \d+\)", FAILED),
        diagnostic("  error  ", r" *\d+:\d+ +error  +\S.*(?:  [@\w/-]+$|Parsing error|)"),
    ),
]
