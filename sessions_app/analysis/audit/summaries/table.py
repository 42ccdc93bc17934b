"""Every tool's row, and the quick choice of the signs that an output may hold."""

from sessions_app.analysis.audit.summaries import dotnet, go, javascript, javascript_tests, powershell, python, rust
from sessions_app.analysis.audit.summaries.rows import Sign, Tool

FAMILIES = (python, javascript_tests, javascript, go, rust, dotnet, powershell)
TOOLS: list[Tool] = [tool for family in FAMILIES for tool in family.TOOLS]

BY_CLUE: dict[str, list[tuple[Tool, Sign]]] = {}
for _tool in TOOLS:
    for _sign in _tool.signs:
        BY_CLUE.setdefault(_sign.clue, []).append((_tool, _sign))


def signs_to_try(text: str) -> list[tuple[Tool, Sign]]:
    rows = [row for clue in filter(text.__contains__, BY_CLUE) for row in BY_CLUE[clue]]
    return [(tool, sign) for tool, sign in rows if not any(other in text for other in sign.unless)]
