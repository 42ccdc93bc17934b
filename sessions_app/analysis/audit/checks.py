"""Recognise test, build, lint and type-check runs, and commands that plainly write files."""

import re
from enum import StrEnum
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from sessions_app.analysis.audit.kinds import Check, Verification
from sessions_app.analysis.shell.launchers import after_options, launched
from sessions_app.analysis.shell.parsing import Command, commands
from sessions_app.transcript import CallStatus, ToolCall, ToolKind


class Writes(StrEnum):
    NOTHING = ""
    BEFORE_CHECK = "before"
    LAST = "last"  # no check of the same call saw the result


class Effect(NamedTuple):
    """What a call proved and changed. These are columns of its row."""

    checks: str = ""  # members of Check, separated by spaces
    verdict: str = ""
    writes: str = Writes.NOTHING


_RUNS = {
    Check.TESTS: r"pytest|py\.test|unittest|nose2|tox|nox|jest|vitest|mocha|ava|rspec|phpunit|pest|ctest|bats|doctest"
    r"|(?:go|cargo|deno|dotnet|swift|mix|flutter|dart|zig|bazel|rails|playwright|hatch|meson|sbt|ng|stack|cabal) test"
    r"|cargo nextest run|cypress run|(?:node|tsx)(?: \S+)* --test|(?:python )?(?:\S*manage\.py|django(?:-admin)?) test"
    r"|(?:php )?artisan test|xcodebuild(?: \S+)* test|Invoke-Pester"
    r"|(?:(?:python|node|bash|sh) (?:\S*/)?)?(?:test_\w+\.py|[\w-]+[._]test\.(?:py|[cm]?js)"
    r"|(?:run[_-]?)?tests?\.(?:sh|py))",
    Check.TYPES: r"mypy|pyright|basedpyright|(?:ty|pyrefly|deno|flow|cargo) check|(?:vue-)?tsc|svelte-check|phpstan",
    Check.LINT: r"ruff check|ruff \.|flake8|pylint|eslint|oxlint|stylelint|shellcheck|rubocop|staticcheck"
    r"|go vet|cargo clippy|biome (?:check|lint|ci)|(?:deno|next|ng) lint|pre-commit run|lint-imports|swiftlint"
    r"|(?:black|isort|prettier|ruff format|cargo fmt|node)(?: \S+)* --check(?:-only)?|(?:dart|flutter) analyze"
    r"|golangci-lint run|Invoke-ScriptAnalyzer",
    Check.BUILD: r"(?:go|cargo|dotnet|swift|zig|bazel|vite|next|ng|astro|docker|uv|poetry|hatch|flutter|mkdocs) build"
    r"|cmake --build|ninja|msbuild|xcodebuild|webpack|javac|rustc|gcc|g\+\+|clang|py_compile|compileall|mix compile",
}
RUNS = re.compile("|".join(f"(?P<{check.name}>{pattern})(?: |$)" for check, pattern in _RUNS.items()))
_TASKS = {
    Check.TESTS: r"t|tests?|verify|spec|e2e|[a-z]+Test|test[A-Z]\w*",
    Check.TYPES: r"type-?check|check[-:]types|types|tsc|mypy",
    Check.LINT: r"lint|check|vet|(?:format|fmt)[-:]check",
    Check.BUILD: r"build|compile|package|assemble\w*|all",
}
TASKS = {check: re.compile(rf"(?::[\w:-]*:)?(?:{pattern})(?:[:_-].*)?") for check, pattern in _TASKS.items()}
PACKAGE_MANAGERS = {"npm", "pnpm", "yarn", "bun", "composer", "turbo"}
TASK_RUNNERS = {"make", "just", "task", "rake", "mvn", "mvnw", "gradle", "gradlew"}
PLACE_OPTIONS = "-C -f -pl -w -F -x --prefix --filter --cwd --dir --workspace"
ONLY_LOOKS = re.compile(
    r" (?:--(?:help|version|collect-only|co|list|listTests|list-tests|no-run|init|dry-run|showConfig|fixtures)|-h)"
    r"(?: |$)|^(?:pytest|mypy) -V|^(?:tsc|eslint|gcc|jest) -v$|^make .*-n\b"
)
HARMLESS = {"echo", "printf", "exit", "true", "false", "tail", "head", "tee", "cat", "Write-Host", "Pop-Location"}

REWRITES = re.compile(
    r"(?:sed|perl)(?: \S+)*? (?:-[a-zE0]{0,3}i\S*|--in-place\S*)(?: |$)|patch(?: |$)|apply_patch"
    r"|git (?:apply|restore(?! --staged)|revert|merge |rebase|cherry-pick|pull|reset --hard|stash (?:pop|apply)|mv |rm "
    r"|checkout (?:\S+ )?(?:--|\.)(?: |$))|(?:black|isort|ruff format|cargo fmt|go fmt)(?: |$)|gofmt .*-w"
    r"|(?:prettier|biome|eslint|ruff) .*--(?:write|fix)\b"
)
CHANGES_NOTHING = re.compile(r" --(?:check|check-only|diff|dry-run|stat|help|version|cached)(?: |$)")
WRITERS = {"tee", "mv", "rm", "truncate", "set-content", "add-content", "out-file", "remove-item", "move-item"}
COPIERS = {"cp", "copy-item"}
SCRATCH = re.compile(
    r"^(?:/dev/|/tmp\b|/var/(?:tmp|folders)/|/private/|\$|nul$|\d$)|\.(?:log|pyc|tmp|out|bak|pid)$|/Temp/"
    r"|(?:^|/)(?:__pycache__|node_modules|\.\w*_?cache|\.?coverage|htmlcov|dist|build|target|\.next|tmp)(?:/|$)",
    re.I,
)


def check_of(command: Command) -> Check | None:
    if not command.words or ONLY_LOOKS.search(command.line):
        return None
    words, program = list(command.words[:40]), command.program
    rest = after_options(words[1:], PLACE_OPTIONS)
    if program in PACKAGE_MANAGERS:
        rest = rest[2:] if rest[:1] == ["workspace"] else rest
        rest = after_options(rest[1:], PLACE_OPTIONS) if rest[:1] in (["run"], ["run-script"], ["exec"]) else rest
        return _task(rest[:1]) or _run(launched(rest))
    if program in TASK_RUNNERS:
        tasks = [word for before, word in pairwise(words) if before not in PLACE_OPTIONS.split()]
        return _task(tasks) or (Check.BUILD if program == "make" and not rest else None)
    return _run([program, *rest] if program == "cargo" else words)


def _run(words: list[str]) -> Check | None:
    found = RUNS.match(" ".join(words))
    return Check[found.lastgroup] if found and found.lastgroup else None


def _task(names: list[str]) -> Check | None:
    return next((check for check, pattern in TASKS.items() if any(map(pattern.fullmatch, names))), None)


def writes_files(command: Command, check: Check | None) -> bool:
    if REWRITES.match(command.line[:2000]) and not CHANGES_NOTHING.search(command.line):
        return command.program not in ("sed", "perl") or not SCRATCH.search(command.words[-1])
    # A check's own report is no change to what it checked.
    targets = [] if check else list(command.outputs)
    operands = [word for word in command.words[1:] if not word.startswith("-")]
    if command.program.lower() in WRITERS:
        targets += operands[:1] if "-" in command.program else operands
    elif command.program.lower() in COPIERS:
        targets += operands[-1:]
    return not all(map(SCRATCH.search, targets))


def effect_of(call: ToolCall) -> Effect:
    if call.kind in (ToolKind.EDIT, ToolKind.WRITE) and call.status == CallStatus.OK:
        return Effect(writes=Writes.LAST)
    if call.kind != ToolKind.SHELL or call.status == CallStatus.REJECTED:
        return Effect()
    return script_effect(call.subject, call.status, call.exit_code)


@lru_cache(maxsize=512)
def script_effect(script: str, status: str, exit_code: int | None) -> Effect:
    found, writes = set[Check](), Writes.NOTHING
    all_decisive, blamed, in_check_pipe = True, False, False
    for command in commands(script):
        check = check_of(command)
        in_check_pipe = bool(check) or (in_check_pipe and command.filters)
        if (check or not in_check_pipe) and writes_files(command, check):
            writes = Writes.LAST
        if check:
            found.add(check)
            writes = Writes.BEFORE_CHECK if writes else writes
            all_decisive, blamed = all_decisive and command.decisive, command.decisive
        elif command.program not in HARMLESS:
            blamed = False  # a failure may be this command's
    if not found:
        return Effect(writes=writes)
    if status == CallStatus.OK:
        # Success without an exit code is a run that went on in the background.
        verdict = Verification.PASSED if all_decisive and exit_code == 0 else Verification.UNKNOWN
    else:
        verdict = Verification.FAILED if blamed and status != CallStatus.NO_RESULT else Verification.UNKNOWN
    return Effect(" ".join(check for check in Check if check in found), verdict, writes)
