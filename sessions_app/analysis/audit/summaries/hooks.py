"""Hook runners and task runners. They name each hook or task, and the name gives its kind."""

from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.audit.summaries.rows import (
    DURATION,
    FAILED,
    PASSED,
    Sign,
    Tool,
    failure,
)

_NAMES = {
    Check.TESTS: r"(?:py|unit|vi)?tests?|jest|specs?|e2e",
    Check.TYPES: r"type[- ]?check(?:ing)?|check[-:]types|types|tsc|mypy|(?:based)?pyright|ty|pyrefly",
    Check.LINT: r"[a-z]{0,12}lint[a-z]*|ruff|flake8|clippy|vet|biome"
    r"|prettier|black|isort|[a-z]{0,12}fmt|format|shellcheck|rubocop",
    Check.BUILD: r"build|compile|all|(?<=\.)o(?:bj)?",
}
# A task also fails when its program is missing, and then nothing was checked.
_NOT_INSTALLED = ("not found", "not recognized", "不是内部或外部命令", "不是內部或外部命令")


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


def _task_runners(check: Check) -> list[Tool]:
    """Only failures, since these print nothing of their own on success."""
    kind = _name_of(check)
    make_target = rf"\[(?:[^\n\]]*: )?+{kind}[^\n\]]+\]"
    failures = {
        "make": (
            "make: ***|make[|gmake",
            rf"(?:g|mingw32-)?make(?:\[\d+\])?: \*\*\* {make_target} (?:Error|错误|錯誤) \d+$",
        ),
        "npm": ("Lifecycle script", rf"npm (?:error|ERR!) Lifecycle script `{kind}[^`\n]+` failed"),
        "pnpm": ("ELIFECYCLE", rf"[ \u2009]*ELIFECYCLE[ \u2009]+(?=Test failed){kind}"),
        "bun": ('error: script "', rf'error: script "{kind}[^"\n]+" exited with code [1-9]'),
        "turbo": ("Failed: ", rf" *Failed: +[\w@/.-]+#{kind}"),
        "mise": ("ERROR task failed", rf"\[{kind}[^\n\]]+\] ERROR task failed$"),
        "just": ("error: Recipe|error: recipe", rf"error: [Rr]ecipe `{kind}[^`\n]+` failed "),
    }
    return [
        Tool(name, check, failure(clue, pattern, weak=True, unless=_NOT_INSTALLED))
        for name, (clue, pattern) in failures.items()
    ]


TOOLS = [tool for check in Check for tool in (*_hook_runners(check), *_task_runners(check))]
