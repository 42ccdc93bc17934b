"""Words in an output that show how a check ended, whichever tool printed them."""

import re

MAX_READ = 4000  # characters, from the end of the output
NOT_INSTALLED_CODES = {126, 127, 9009}
KILLED_CODES = {-1, 124, 130, 137, 141, 143}

# These match text in lower case, which is several times faster than ignoring case.
_NO_PROGRAM = (
    r"command not found|not found: |: not found$|is not recognized as|commandnotfoundexception|bad interpreter"
    r"|不是内部或外部命令|不是內部或外部命令|无法将.{1,80}项识别为|未找到命令"
    r"|^'[\w.\\-]{1,80}' \S{0,3}\ufffd"  # cmd's Chinese words, garbled
    r"|no module named '?(?:pytest|mypy|ruff|pyright|flake8|pylint)\b|failed to spawn|failed to run command"
    r"|could not determine executable|java_home (?:is not set|is set to an invalid|environment variable is not)"
)
_NO_TASK = (
    r"missing script|no such command|no rule to make target|command \".{1,60}\" not found|no task .{1,60} found"
    r"|script not found"
)
_WRONG_FOLDER = (
    r"\bcd:.*no such file|could not read package\.json|err_pnpm_no_(?:importer|pkg)_manifest|can't open file '"
    r"|there is no pom in this directory|error msb10(?:03|09)|no pubspec\.yaml file found"
)
_REFUSED = (
    r"<tool_use_error>|sibling tool call errored|is temporarily unavailable, so"
    r"|^\S{0,40}sh:.*(?:no such file or directory|denied)"
    r"|failed to initialize cache|^\(eval\):\d+: |parsererror|fullyqualifiederrorid : unauthorizedaccess$"
)
DID_NOT_START = re.compile("|".join((_NO_PROGRAM, _NO_TASK, _WRONG_FOLDER, _REFUSED)), re.M)
INTERRUPTED = re.compile(r"timed out|timeout of|\baborted\b|interrupted|cancell?ed|killed by", re.I)
# The last words of a task runner whose task has failed.
TASK_FAILED = re.compile(
    r"^(?:npm (?:ERR!|error) (?:Lifecycle script|code ELIFECYCLE|command failed|Test failed)|\s*ELIFECYCLE\b"
    r"|\s*ERR_PNPM_RECURSIVE|error Command failed with exit code|error: script \".*\" exited with code [1-9]"
    r"|[\w-]*make(?:\[\d+\])?: \*\*\* .*(?:Error|错误) \d|.{0,60}ERROR task failed|error: Recipe .* failed"
    r"|task: Failed to run task|\s*ERROR\s+run failed|rake aborted!|ERROR: \".*\" exited with [1-9]).*",
    re.M,
)
PLAIN_ERROR = re.compile(r"^(?:error(?:\[\w+\])?: |warning: build failed).*", re.M)
# An uncaught exception, or the last words of Maven or Vue's command line.
CRASH = re.compile(r"[\w.]{0,80}(?:Error|Exception)(?: \[\w+\])?(?::|$)|\[ERROR\] |ERROR  (?:Build f|F)ailed")
STACK_FRAME = re.compile(r"at |Node\.js v\d|[{}]$|code: |requireStack: ")
COMPLAINT = re.compile(
    r"(?<!\b0 )(?<!\bno )(?<![\w./-])(?:errors?|fail(?:s|ed|ure)?|fatal|panic"
    r"|cannot|not found|denied|traceback|terminated|killed)(?![\w./-])"
    r"|Error(?![\w./-])|ERR\b|(?<!\b0 [个個])(?:错误|錯誤)|失败|失敗|[✖✗✘×]|\.\w{1,6}:\d+:\d+: (?!warning|note)",
    re.I,
)
# npm and similar tools show the task's command before they run it.
TASK_HEADING = re.compile(r"^> .*", re.M)


def did_not_start(output: str, exit_code: int | None) -> bool:
    """Return whether the command could not start: a missing program or task, a wrong folder, or a refusal."""
    return exit_code in NOT_INSTALLED_CODES or bool(DID_NOT_START.search(output[-MAX_READ:].lower()))


def was_interrupted(output: str, exit_code: int | None) -> bool:
    """Return whether the exit code shows a kill. Without a code, look for words such as "timed out" in the output."""
    if exit_code is None:
        return bool(INTERRUPTED.search(output[:200]) or INTERRUPTED.search(output[-300:]))
    return exit_code in KILLED_CODES


def task_failure(output: str) -> str:
    """The line in which a task runner says that its task failed, if there is one."""
    found = TASK_FAILED.search(output[-MAX_READ:])
    return found[0].strip() if found else ""


def fatal_error(output: str) -> str:
    """The line with which a program gave up, if there is one."""
    end = output[-MAX_READ:]
    if found := PLAIN_ERROR.search(end):
        return found[0].strip()
    # An exception further up may have been caught and logged.
    lines = [line for line in map(str.strip, end.splitlines()) if line and not STACK_FRAME.match(line)]
    if any(map(CRASH.match, lines[-1:])) or "\nNode.js v" in end:
        return next(filter(CRASH.match, reversed(lines)), "")
    return ""


def has_complaint(output: str) -> bool:
    """Return whether the end of the output has any word or mark of failure, such as "error" or "✗"."""
    return bool(COMPLAINT.search(TASK_HEADING.sub("", output[-MAX_READ:])))


def stderr_may_fail_script(output: str) -> bool:
    """Return whether the output shows that Windows PowerShell took a line of standard error for an error.

    With `2>&1` it then exits with 1, even if the program succeeded.
    """
    return "NativeCommandError" in output
