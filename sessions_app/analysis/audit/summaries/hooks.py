"""Hook runners. They name each hook, and the name gives its kind."""

from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.audit.summaries.rows import (
    DURATION,
    FAILED,
    PASSED,
    Sign,
    Tool,
)

_NAMES = {
    Check.TESTS: r"(?:py|unit|vi)?tests?|jest|specs?|e2e",
    Check.TYPES: r"type[- ]?check(?:ing)?|check[-:]types|types|tsc|mypy|(?:based)?pyright|ty|pyrefly",
    Check.LINT: r"[a-z]{0,12}lint[a-z]*|ruff|flake8|clippy|vet|biome"
    r"|prettier|black|isort|[a-z]{0,12}fmt|format|shellcheck|rubocop",
    Check.BUILD: r"build|compile|all|(?<=\.)o(?:bj)?",
}


def _name_containing(words: str) -> str:
    """Return a pattern for the start of a hook's name, up to and including one of these words."""
    return rf"(?i:[^\n\]`\"]{{0,80}}?(?<![a-z])(?:{words})(?![a-z]))"


def _lookahead_for_kind(check: Check) -> str:
    """Return a pattern that looks ahead for a hook's name of this kind. A name of two kinds counts for only one."""
    order = [Check.LINT, Check.TYPES, Check.TESTS, Check.BUILD]
    earlier = "".join(f"(?!{_name_containing(_NAMES[other])})" for other in order[: order.index(check)])
    return f"{earlier}(?={_name_containing(_NAMES[check])})"


def _hook_runners(check: Check) -> list[Tool]:
    """Return the rows of pre-commit, lefthook and lint-staged for their hooks of one kind."""
    kind = _lookahead_for_kind(check)
    # A hook of no other kind, such as "trim trailing whitespace", is a linter.
    if check == Check.LINT:
        other_kinds = "|".join(map(_name_containing, (_NAMES[Check.TESTS], _NAMES[Check.TYPES], "build")))
        kind = rf"(?:{kind}|(?!{other_kinds}))"
    hook = rf"(?=.*\.{{3}}(?:Passed|Failed)$){kind}(?P<name>\w.*?)\.{{3,}}"
    job = rf"{_lookahead_for_kind(check)}(?P<name>[\w:./-]+(?: [\w:./-]+)*)"
    job_time = rf"(?: \([\d.]+ seconds\)| +· <?{DURATION})"
    # This matches a task, and not one of the runner's own headings.
    staged = rf"{_lookahead_for_kind(check)}(?P<name>[^\s*.][^—\n]*?)(?<!\.\.\.)"
    return [
        Tool(
            "pre-commit",  # also prek
            check,
            Sign("..Passed", rf"{hook}Passed$", PASSED),
            Sign("..Failed", rf"{hook}Failed$", FAILED),
        ),
        Tool(
            "lefthook",
            check,
            Sign("summary: (done in| · ", rf" *[✓✔]\ufe0f? +{job}{job_time}$", PASSED),
            Sign("summary: (done in| · ", rf" *[✗🥊] +{job}{job_time}$", FAILED),
        ),
        Tool(
            "lint-staged",
            check,
            Sign("[COMPLETED] ", rf"\[COMPLETED\] {staged}$", PASSED),
            Sign("[FAILED]", rf"(?:\[FAILED\]| *✖) {staged} \[(?:FAILED|\d+)\]$", FAILED),
        ),
    ]


TOOLS = [tool for check in Check for tool in _hook_runners(check)]
