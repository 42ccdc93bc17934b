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


def _holds(words: str) -> str:
    return rf"(?i:[^\n\]`\"]{{0,80}}?(?<![a-z])(?:{words})(?![a-z]))"


def _name_of(check: Check) -> str:
    """Looks ahead for a name of this kind and of no earlier one, so that "lint:tests" is lint."""
    order = [Check.LINT, Check.TYPES, Check.TESTS, Check.BUILD]
    earlier = "".join(f"(?!{_holds(_NAMES[other])})" for other in order[: order.index(check)])
    return f"{earlier}(?={_holds(_NAMES[check])})"


def _hook_runners(check: Check) -> list[Tool]:
    kind = _name_of(check)
    # A hook of no other kind, such as "trim trailing whitespace", is a linter.
    if check == Check.LINT:
        kind = rf"(?:{kind}|(?!{_holds(_NAMES[Check.TESTS])}|{_holds(_NAMES[Check.TYPES])}|{_holds('build')}))"
    hook = rf"(?=.*\.{{3}}(?:Passed|Failed)$){kind}(?P<name>\w.*?)\.{{3,}}"
    job = rf"{_name_of(check)}(?P<name>[\w:./-]+(?: [\w:./-]+)*)"
    job_time = rf"(?: \([\d.]+ seconds\)| +· <?{DURATION})"
    staged = rf"{_name_of(check)}(?P<name>[^\s*.][^—\n]*?)(?<!\.\.\.)"  # a task, and no heading of the runner's own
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
