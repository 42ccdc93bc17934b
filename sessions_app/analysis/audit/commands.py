"""Tell from a command alone whether it runs a check, or could."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.audit.languages import CHECK_OF_TOOL
from sessions_app.analysis.audit.tasks import Task, script_named, task_named
from sessions_app.analysis.shell.launchers import after_options, bare_name, without_launchers
from sessions_app.analysis.shell.parsing import Command

MAX_WORDS = 60
PACKAGE_MANAGERS = {"npm", "pnpm", "yarn", "bun", "composer", "deno", "vp", "pdm"}
# These take one task, and its arguments follow.
SINGLE_TASK_RUNNERS = {"mise", "just", "poe", "invoke", "inv", "xtask", "moon", "lerna", "rush"}
# These take any number of tasks.
TASK_RUNNERS = {
    "make",
    "gmake",
    "mingw32-make",
    "task",
    "rake",
    "mage",
    "turbo",
    "nx",
    "mvn",
    "mvnw",
    "mvnd",
    "gradle",
    "gradlew",
    "hvigorw",
}
GRADLE_BUILD = re.compile(r"(?:^|:)(?:\w*[jJ]ar|\w*[wW]ar|classes|(?:bundle|install)\w*(?:Debug|Release))$")
MAKES = {"make", "gmake", "mingw32-make"}
TEST_MATRICES = {"tox", "nox"}
HOOK_RUNNER = re.compile(r"(?:pre-commit|prek|lefthook|hk) (?:run|check)$|lint-staged\b")
INTERPRETERS = {"python", "node", "tsx", "ts-node", "bun", "bash", "sh", "zsh", "pwsh", "powershell", "ruby", "php"}
SCRIPT = re.compile(r"(.+)\.(?:sh|py|[cm]?[jt]s|ps1|rb|php)", re.I)
TEST_FOLDER_RUNNER = re.compile(r"(?:^|[/\\])tests?[/\\](?:run|runner|run[_-]?all|index|all)\.\w+$")
BARE_SCRIPT_NAMES = {"lint", "check", "ci", "verify", "build", "runtests", "typecheck"}
# The options of task runners that take a value, which must not be read as a task.
VALUE_OPTIONS = (
    "-C -f -pl -F -x -j -p -d --prefix --filter --cwd --dir --workspace --project-dir --tests --file --cd"
    " --configuration"
)
_ASKS_ONLY = (
    r" (?:--(?:help|version|collect-only|co|list|listTests|list-tests|init|dry-run|showConfig|fixtures|print-config"
    r"|show-settings|explain)|-h|-list|-version|-dumpversion|-vV|-showBuildSettings|-showdestinations"
    r"|-resolvePackageDependencies)(?: |=|$)"
)
_ASKS_IN_OWN_WAY = (
    r"^(?:pytest|mypy) -V|^(?:tsc|vue-tsc|eslint|gcc|jest|vitest) -v$|^(?:cl|gcc|javac|rustc)$"
    r"|^make .*-n\b|^(?:vitest|cargo nextest) list\b|^ctest .*-N\b|^ninja -t "
)
_WATCHES = r"^(?:vue-)?tsc (?:.* )?(?:--watch|-w)\b"
# Maven and Gradle say that the build succeeded even when they only clean or list something.
_CHORE = r"-\S+|clean|tasks|projects|wrapper|help\S*|[\w:]{0,40}dependenc\S+|\w+Classpath"
_ONLY_CHORES = rf"^(?:mvn|gradle)\w*(?> (?:{_CHORE})(?= |$))++$"
NOT_A_RUN = re.compile("|".join((_ASKS_ONLY, _ASKS_IN_OWN_WAY, _WATCHES, _ONLY_CHORES)))
COMPILES_ONLY = re.compile(
    r"^cargo .* --no-run\b|^go test(?: \S+)* (?:-c|-run[ =](?:\^\$|NONE))(?: |$)| build-for-testing\b"
)
FORMATTER = re.compile(
    r"(?:black|isort|prettier|ruff format|cargo fmt|rustfmt|gofmt|gofumpt|goimports|deno fmt|dotnet format|biome format"
    r"|clang-format|dart format|mix format|terraform fmt|swiftformat|csharpier|shfmt|oxfmt|pint)(?= |$)"
)
# With one of these a formatter only reports what it would change.
FORMAT_CHECK = re.compile(
    r" (?:--check(?:-only|-formatted)?|-check|--verify-no-changes|--set-exit-if-changed|--dry-run|--lint|--test"
    r"|--list-different)(?: |$)|^(?:gofmt|gofumpt|goimports|shfmt)(?!.* -w\b).* -[ld]\b"
)
SYNTAX_CHECK = re.compile(r"(?:node --check|node -c|bash -n|sh -n|zsh -n|php -l|ruby -c)(?= )")
# Programs that read, move or print things, and never start a check.
INERT_PROGRAMS = {
    *("", "cd", "pushd", "popd", "pwd", "export", "set", "unset", "source", ".", "true", "false", "exit", "sleep"),
    *("echo", "printf", "cat", "head", "tail", "less", "nl", "bat", "type", "tee", "wc", "sort", "uniq", "cut", "tr"),
    *("grep", "egrep", "rg", "ag", "findstr", "sed", "awk", "jq", "yq", "diff", "cmp", "column", "xxd", "od"),
    *("ls", "dir", "tree", "find", "fd", "stat", "file", "du", "df", "date", "basename", "dirname", "realpath"),
    *("cp", "mv", "rm", "mkdir", "rmdir", "touch", "ln", "chmod", "tar", "unzip", "patch", "apply_patch"),
    *("which", "where", "command", "test", "[", "ps", "pgrep", "pkill", "kill", "lsof", "wait", "env"),
    *("gh", "glab", "curl", "wget", "pip", "pip3", "gc", "sls", "select", "gci"),
    *("iconv", "chcp", "tasklist", "taskkill", "netstat"),
    "ssh",  # the commands that it runs are listed after it
}
INERT_CMDLET = re.compile(
    r"(?:get|set|select|write|out|format|where|foreach|sort|measure|push|pop|new|remove|copy|move|tee|convert\w+)-\w+"
    r"|test-(?:path|netconnection|connection|json)|start-sleep|stop-process"
)
# Git runs the project's hooks for these.
GIT_WITH_HOOKS = {"commit", "push", "bisect"}


class CheckCommand(NamedTuple):
    check: Check
    tool: str  # blank for a task or a script
    arguments: Sequence[str]
    broad: bool = False
    groups: tuple[str, ...] = ()


def checks_in(command: Command) -> Sequence[CheckCommand]:
    """Return the checks that a command runs. That is usually one or none, but `make lint test` runs two."""
    return _checks_in(command.words[:MAX_WORDS]) if could_run_check(command) else ()


@lru_cache(maxsize=1024)
def _checks_in(command_words: tuple[str, ...]) -> Sequence[CheckCommand]:
    """The answer is remembered, because several parts of the audit ask about each command."""
    words = [command_words[0].lower(), *command_words[1:]]
    found = _checks_of_words(words)
    return [] if found and NOT_A_RUN.search(" ".join(words)) else found


def could_run_check(command: Command) -> bool:
    """Return False only for commands known to run no check. An unknown program may be a project's own wrapper."""
    program = command.program.lower()
    if program == "git":
        return bool(GIT_WITH_HOOKS.intersection(command.words[1:6]))
    if program in ("docker", "kubectl") and "logs" in command.words[1:3]:
        return False
    return program not in INERT_PROGRAMS and not ("-" in program and INERT_CMDLET.fullmatch(program))


def is_task(command: Command) -> bool:
    """Whether it runs a project's own task or script, whose name does not tell the tool."""
    return any(not found.tool for found in checks_in(command))


def hides_what_it_runs(command: Command) -> bool:
    """Return whether it may run checks that its words do not name: an unknown program, or a task such as `check`."""
    if not could_run_check(command) or command.program == "git" or FORMATTER.match(command.line):
        return False
    found = checks_in(command)
    return any(check.broad for check in found) if found else not NOT_A_RUN.search(command.line[:2000])


def _checks_of_words(words: list[str]) -> list[CheckCommand]:
    program = words[0]
    if HOOK_RUNNER.match(" ".join(words[:2])):
        return [CheckCommand(Check.LINT, "", (), broad=True)]
    if tool := _tool_check(words):
        return [tool]
    if program in PACKAGE_MANAGERS:
        return _package_manager_checks(words)
    if program in SINGLE_TASK_RUNNERS or words[:2] in (["cargo", "xtask"], ["cargo", "make"]):
        rest = _after_verb(words[2:] if program == "cargo" else words[1:], {"run", "r"})
        return _task_checks(rest[:1], rest[1:])
    if program in TASK_RUNNERS:
        return _task_runner_checks(words)
    if program in TEST_MATRICES:
        chosen = [name for option, name in pairwise(words) if option in ("-e", "-s")]
        return _task_checks(chosen, []) or [CheckCommand(Check.TESTS, "", ())]
    if words[:3] == ["dotnet", "run", "--project"] and re.search(r"Tests?(?:\.csproj)?$", " ".join(words[3:4])):
        return [CheckCommand(Check.TESTS, "", words[3:4])]
    if program == "act" and "-j" in words[:-1]:
        return _task_checks([words[words.index("-j") + 1]], [])
    return _script_checks(words)


def _tool_check(words: list[str]) -> CheckCommand | None:
    """Return the check if the words call a known tool directly, such as `pytest` or `black --check`, or else None."""
    program, line = words[0], " ".join(words)
    if syntax := SYNTAX_CHECK.match(line):
        return CheckCommand(Check.LINT, syntax[0], words[2:])
    if formatter := FORMATTER.match(line):
        arguments = words[len(formatter[0].split()) :]
        return CheckCommand(Check.LINT, formatter[0], arguments) if FORMAT_CHECK.search(line) else None
    words = _with_usual_tool_name(words)
    for length in (3, 2, 1):
        tool = " ".join(words[:length])
        if tool in CHECK_OF_TOOL:
            check = Check.BUILD if COMPILES_ONLY.search(line) else CHECK_OF_TOOL[tool]
            return CheckCommand(check, tool, words[length:])
    if program == "ruff" and words[1:2] == ["."]:
        return CheckCommand(Check.LINT, "ruff check", words[1:])
    return None


def _with_usual_tool_name(words: list[str]) -> list[str]:
    """Return the words with the tool spelled as in the table of tools: `python manage.py test` is `django test`."""
    program, rest = words[0], words[1:]
    if program in ("cargo", "go"):
        return [program, *after_options(rest, "-C --manifest-path")]
    if program in ("node", "tsx") and "--test" in rest:
        return ["node", "--test", *(word for word in rest if word != "--test")]
    if program == "xcodebuild" and {"test", "test-without-building"}.intersection(rest):
        return [program, "test", *(word for word in rest if word not in ("test", "test-without-building"))]
    if program in ("python", "php") and rest and "/" in rest[0] and bare_name(rest[0]) in CHECK_OF_TOOL:
        return [bare_name(rest[0]), *rest[1:]]
    script, arguments = (rest[0], rest[1:]) if program in ("python", "php") and rest else (program, rest)
    if script.endswith("manage.py"):
        return ["django", *arguments]
    return ["artisan", *arguments] if script == "artisan" else words


def _after_verb(words: list[str], verbs: set[str]) -> list[str]:
    """Return the words without their leading options, and without one of `verbs` and its options if that comes next."""
    rest = after_options(words, VALUE_OPTIONS)
    return after_options(rest[1:], VALUE_OPTIONS) if rest and rest[0] in verbs else rest


def _package_manager_checks(words: list[str]) -> list[CheckCommand]:
    program = words[0]
    # Only npm's -w takes a value.
    rest = after_options(words[1:], f"{VALUE_OPTIONS} -w" if program == "npm" else VALUE_OPTIONS)
    if rest[:1] == ["workspace"]:
        rest = rest[2:]
    if not rest or rest[0] == "ci":
        return []
    if rest[0] == "t":
        return [CheckCommand(Check.TESTS, "", rest[1:])]
    if program == "bun" and rest[0] == "test":
        return [CheckCommand(Check.TESTS, "bun test", rest[1:])]
    rest = _after_verb(rest, {"run", "run-script", "exec", "task"})
    if not rest:
        return []
    if SCRIPT.fullmatch(rest[0]):
        return _script_checks(rest)
    if rest[0] in CHECK_OF_TOOL and rest[0] != "build":
        return _checks_of_words(rest)
    return _task_checks(rest[:1], rest[1:]) or _checks_of_words(without_launchers(rest))


def _task_runner_checks(words: list[str]) -> list[CheckCommand]:
    program, value_options = words[0], VALUE_OPTIONS.split()
    pairs = pairwise(words)
    names = [word for before, word in pairs if before not in value_options and not re.search(r"^-|[=$]|^\d+$", word)]
    options = [word for word in words[1:] if word not in names]
    if program in MAKES and names in ([], ["all"]):
        names = ["build"]
    if program in ("mvn", "mvnw", "mvnd"):
        skips_tests = any("skipTests" in word or "test.skip" in word for word in options)
        phases = {"install": "build", "verify": "build" if skips_tests else "test", "test-compile": "build"}
        names = [phases.get(name, name) for name in names]
    if program in ("gradle", "gradlew"):
        names = ["build" if GRADLE_BUILD.search(name) else name for name in names]
    return _task_checks(names, options)


def _task_checks(names: Sequence[str], arguments: Sequence[str]) -> list[CheckCommand]:
    """Return a check for each task whose name shows one, such as `test:unit`. Other tasks are left out."""
    return [_from_task(task, arguments) for task in map(task_named, names) if task]


def _script_checks(words: list[str]) -> list[CheckCommand]:
    """Return the one check that a project's script runs, judged by its name or first argument, or []."""
    if words[0] in INTERPRETERS:
        # With these options the next word is code, and not a file.
        if {"-c", "-e", "-r", "-p", "--eval"}.intersection(words[1:3]):
            return []
        words = after_options(words[1:], "-ExecutionPolicy --import --loader --require")
    if not words:
        return []
    name = bare_name(words[0])
    script = SCRIPT.fullmatch(name)
    # Without an extension, a name such as `coverage` or `ruff` is more likely a program than a project's script.
    is_script = script or name in BARE_SCRIPT_NAMES or "-" in name or "_" in name
    task = script_named(script[1] if script else name) if is_script else None
    if task:
        return [_from_task(task, words[1:])]
    # A project's own command line often has the check as its verb, as in `./dev.sh test`.
    if script and words[1:2] in (["test"], ["lint"], ["typecheck"]):
        return _task_checks(words[1:2], words[2:])
    if script and TEST_FOLDER_RUNNER.search(words[0]):
        return [CheckCommand(Check.TESTS, "", words[1:])]
    return []


def _from_task(task: Task, arguments: Sequence[str]) -> CheckCommand:
    return CheckCommand(task.check, "", arguments, task.broad, task.groups)
