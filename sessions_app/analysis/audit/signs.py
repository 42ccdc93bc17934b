"""What shows how a check ended, besides its tool's own summary and the exit code of the whole script."""

import re
from collections.abc import Sequence

from sessions_app.analysis.audit.kinds import Verification
from sessions_app.analysis.shell.parsing import Command

MAX_READ = 4000  # characters, from the end of the output
NOT_INSTALLED_CODES = {126, 127, 9009}
KILLED_CODES = {-1, 124, 130, 137, 143}
DID_NOT_START = re.compile(
    r"command not found|not found: |: not found$|is not recognized as"
    r"|不是内部或外部命令|不是內部或外部命令|无法将.{1,80}项识别为"
    r"|No module named '?(?:pytest|mypy|ruff|pyright|flake8|pylint)\b|Missing script|Failed to spawn|no such command"
    r"|No rule to make target|could not determine executable|\bcd:.*no such file|Command \".{1,60}\" not found"
    r"|no task .{1,60} found|Script not found|<tool_use_error>|^\S{0,40}sh:.*(?:no such file or directory|denied)"
    r"|Failed to initialize cache|^\(eval\):\d+: |ParserError|failed to run command|Sibling tool call errored",
    re.I | re.M,
)
INTERRUPTED = re.compile(r"timed out|timeout of|\baborted\b|interrupted|cancell?ed|killed by", re.I)
# The last words of a task runner whose task has failed.
TASK_FAILED = re.compile(
    r"^(?:npm (?:ERR!|error) (?:Lifecycle script|code ELIFECYCLE|command failed|Test failed)|\s*ELIFECYCLE\b"
    r"|\s*ERR_PNPM_RECURSIVE|error Command failed with exit code|error: script \".*\" exited with code [1-9]"
    r"|[\w-]*make(?:\[\d+\])?: \*\*\* .*(?:Error|错误) \d|.{0,60}ERROR task failed|error: Recipe .* failed"
    r"|task: Failed to run task|\s*ERROR\s+run failed|rake aborted!).*",
    re.M,
)
PLAIN_ERROR = re.compile(r"^(?:error(?:\[\w+\])?: |warning: build failed).*", re.M)
ERROR_WORDS = re.compile(
    r"(?<!\b0 )(?<!\bno )(?<![\w./-])(?:errors?|fail(?:s|ed|ure)?|fatal|panic"
    r"|cannot|not found|denied|traceback)(?![\w./-])"
    r"|Error\b|ERR\b|错误|錯誤|失败|失敗|[✖✗✘×]|\.\w{1,6}:\d+:\d+: (?!warning|note)",
    re.I,
)
PRINTERS = {"echo", "printf", "write-host", "write-output"}
EXIT_VARIABLE = re.compile(r"\$\?|\$\{?pipestatus(?:\[\d\])?\}?|\$LASTEXITCODE|%errorlevel%", re.I)
# These filters pass on the output, or one end of it. Others choose lines, and may drop those that show an error.
TRIMMERS = {"tail", "head", "tee", "cat", "select-object", "select", "tee-object", "out-string"}
DEFAULT_LINES = 10
MIN_TAIL_LINES = 5  # fewer last lines than this may all be a tool's closing remarks


def filters_after(commands: Sequence[Command], position: int) -> Sequence[Command]:
    """The rest of the pipeline that the command at this position starts."""
    end = position + 1
    while end < len(commands) and commands[end].filters:
        end += 1
    return commands[position + 1 : end]


def did_not_start(output: str, exit_code: int | None) -> bool:
    return exit_code in NOT_INSTALLED_CODES or bool(DID_NOT_START.search(output[-MAX_READ:]))


def was_interrupted(output: str, exit_code: int | None) -> bool:
    if exit_code is None:
        return bool(INTERRUPTED.search(output[:200]) or INTERRUPTED.search(output[-300:]))
    return exit_code in KILLED_CODES


def task_failure(output: str) -> str:
    """The line in which a task runner says that its task failed, if there is one."""
    found = TASK_FAILED.search(output[-MAX_READ:])
    return found[0].strip() if found else ""


def plain_error(output: str) -> str:
    """A line that begins with the word "error", as many tools write when they give up."""
    found = PLAIN_ERROR.search(output[-MAX_READ:])
    return found[0].strip() if found else ""


def printed_verdict(commands: Sequence[Command], position: int, output: str) -> Verification | None:
    """What the script itself printed about the command, with `; echo "exit $?"` or `&& echo OK`."""
    filters = filters_after(commands, position)
    following = position + 1 + len(filters)
    if following == len(commands) or commands[following].program.lower() not in PRINTERS:
        return None
    printer = commands[following]
    template = " ".join(printer.words[1:])[:200].removesuffix("\\n")
    variable = EXIT_VARIABLE.search(template)
    if not variable:
        printed = printer.conditional and not filters and template and template in output.splitlines()
        return Verification.PASSED if printed else None
    if filters and variable[0] == "$?":  # that is the exit code of the last filter
        return None
    before, after = re.escape(template[: variable.start()]), re.escape(template[variable.end() :])
    codes = re.findall(rf"^{before}(\d{{1,4}}){after}\s*$", output, re.M)
    if len(set(codes)) != 1 or int(codes[0]) in NOT_INSTALLED_CODES | KILLED_CODES:
        return None
    return Verification.FAILED if int(codes[0]) else Verification.PASSED


def ended_quietly(commands: Sequence[Command], position: int, output: str, *, shares_output: bool) -> bool:
    """Compilers and linters complain when they fail, so output that could hold a complaint and has none is a pass."""
    command, filters = commands[position], filters_after(commands, position)
    if command.background or any(step.outputs for step in (command, *filters)):
        return False
    # Where other checks print too, the number of lines does not show whether a filter cut this one short.
    printed_lines = 0 if shares_output else len(output.splitlines())
    for step in filters:
        program = step.program.lower()
        if program not in TRIMMERS:
            return False
        number = re.search(r"\d{1,6}", step.line)
        kept_lines = int(number[0]) if number else DEFAULT_LINES
        keeps_start = program == "head" or "-first" in step.line.lower()
        if printed_lines >= kept_lines and (keeps_start or kept_lines < MIN_TAIL_LINES):
            return False
    return not ERROR_WORDS.search(output[-MAX_READ:])
