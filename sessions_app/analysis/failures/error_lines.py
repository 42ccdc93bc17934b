"""Decide whether a call's output shows a failure that is worth remembering, and pick the line that names it."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sessions_app.analysis.audit.builtin_rules import GIT_LOOKS, LISTS, PROBES, QUOTES_OTHERS, READS, SEARCHES
from sessions_app.analysis.audit.kinds import Verification
from sessions_app.analysis.audit.matching import main_commands
from sessions_app.analysis.audit.records import Run
from sessions_app.analysis.audit.signs import KILLED_CODES, task_failure
from sessions_app.analysis.failures import causes
from sessions_app.analysis.failures.causes import Cause, Sign
from sessions_app.lib.escapes import printable
from sessions_app.transcript import CallOutput, CallStatus, ToolKind

HEAD_LENGTH = 1000
TAIL_LENGTH = 3000
HIDDEN_ERROR_LENGTH = 400  # how much of each end is read when the call has reported success
MAX_LINE_LENGTH = 1000
MAX_SHORT_OUTPUT_LINES = 3
MAX_TOOL_ERROR_LINES = 2  # later lines quote the agent's own input

IS_PROBE = re.compile(PROBES)
_QUOTES_OTHERS = re.compile(QUOTES_OTHERS)
_PRINTS_FILES = re.compile(rf"{READS}|{SEARCHES}|{LISTS}|{GIT_LOOKS}|\A(?:sed|awk|jq|diff)\b")
# These commands are often run to learn whether a file exists.
_LOOKS_FOR_FILES = re.compile(r"ls|dir|find|fd|stat|test|rg|[ef]?grep|which|where|Get-ChildItem|Get-Item|Select-String")
_STOPPED = re.compile(
    r"(?:aborted|interrupted|rejected|denied|cancell?ed) by (?:the )?user|sibling tool call"
    r"|^\W*(?:operation )?cancell?ed"
    r"|user (?:doesn't want|rejected|denied|declined|did not allow|cancell?ed)|approval .{0,80}cancell?ed"
    r"|(?:command|tool call) (?:was )?(?:aborted|interrupted)|用户(?:拒绝|取消|中断)",
    re.I | re.M,
)
_ASSERTION = re.compile(r"Assertion(?:Failed)?Error|^E +assert |assertion .{0,40}failed|^\s*Expected:", re.M)
_MERGE_CONFLICT = re.compile(r"^(?:CONFLICT \(|冲突（|error: could not apply )", re.M)
# Lines that never name the error: an agent's frame, hints, stack frames, and the code that a program quotes.
_NOISE = re.compile(
    r"\W*$|\[?exit(?:ed with)? (?:code|status)\b|\[std(?:err|out)\]$|Wall time|Command (?:exited with|running in)"
    r"|(?:npm )?(?i:hint|warn(?:ing)?|note|tip|help)\b|Traceback \(|File \"|at \S|At \S+:\d|所在位置 |\+ "
    r"|(?:raise|throw|return|assert|if|except|def|print)\b[ (]|> |#|//|--?\w[\w-]*,? |\S+:\d+[:-]\s{2}|[✓✔]|\w+Error:$"
    r"|Exception: \S+:\d+$|Line \|$|\d+ +\|"
)
_POWERSHELL_MARGIN = re.compile(r"^\| ")
_ERROR_TAG = re.compile(r"</?\w*error>")
_EXCEPTION = re.compile(r"(?:Unhandled exception\. )?[\w.]{0,80}(?:Error|Exception)(?: \[\w+\])?: \S")
_ERROR_PREFIX = re.compile(r"(?:remote: )?(?:fatal|error|panic|错误|致命错误|錯誤)(?:\[\w+\])? ?[:：]", re.I)
_ERROR_WORDS = re.compile(
    r"(?<![\w./-])(?:error|err!|failed|cannot|can't|could not|couldn't|unable to|not allowed|unknown|invalid|refused)"
    r"(?![\w/-]|\.\w)|错误|錯誤|失败|失敗|[无無]法|找不到|不存在|不能|异常",
    re.I,
)
# A line of only these words says that something has failed and not why, so it would group unrelated failures.
EMPTY_WORDS = {
    *("npm", "error", "errors", "err", "fatal", "fail", "failed", "failure", "build", "command", "script", "task"),
    *("code", "exit", "status", "with", "usage", "found", "no", "output", "错误", "失败", "执行失败", "命令执行失败"),
}
# A shell or Git prints these, whichever command it runs.
_SURE_ERROR_LINE = re.compile(r"\n(?:(?:/\S*/)?(?:ba|z|da|s)?sh[:：]|\(eval\):|fatal: |error: )")
_SURE_ERROR_WORDS = ("is not recognized as", "不是内部", "不是內部", "无法将", "無法将", "无法辨", "無法辨")


class ErrorLine(NamedTuple):
    cause: Cause
    text: str
    name: str = ""  # of the program, module or task that is missing


def find_error_line(output: CallOutput, runs: Sequence[Run]) -> ErrorLine | None:
    """Return the line that says why the call failed. `runs` are the checks that the call ran.

    It is None for ordinary work, such as a red test, a search without a match or a call that the user stopped.
    """
    is_shell = output.call.kind == ToolKind.SHELL
    if output.status == CallStatus.OK:
        return _hidden_error(output) if is_shell and not output.running else None
    text = _both_ends(output.text, HEAD_LENGTH, TAIL_LENGTH)
    lines = _useful_lines(text)
    if output.exit_code is None:
        if _STOPPED.search(text[:300]) or _STOPPED.search(text[-100:]):
            return None
        if blocked := _first_known(lines[:1], [causes.BLOCKED]):
            return blocked
    if output.status == CallStatus.REJECTED:
        return None
    if is_shell:
        return _command_error(output, text, lines, runs)
    # Another tool with an exit code only waits for a command, whose own call has the same failure.
    return _tool_error(lines) if output.exit_code is None and not runs else None


def _command_error(output: CallOutput, text: str, lines: list[str], runs: Sequence[Run]) -> ErrorLine | None:
    if timeout := _first_known([*lines[:1], *lines[-1:]], [causes.TIMEOUT]):
        return timeout
    if output.exit_code in KILLED_CODES or _MERGE_CONFLICT.search(text):
        return None
    if any(run.checked and run.verdict == Verification.FAILED for run in runs):
        return None if _ASSERTION.search(text) else _first_known(lines, causes.MACHINE_SIGNS)

    commands = main_commands(output.call.subject)
    only_probes = all(IS_PROBE.search(command.line) for command in commands)
    if only_probes and commands and _PRINTS_FILES.search(commands[-1].line):
        # The rest is the content of files, which may hold any words.
        speakers = tuple(command.program + colon for command in commands for colon in (":", " :"))
        lines = [line for line in lines if line.startswith(speakers) or _has_sure_error(line)]
    known = _first_known(lines, (*causes.MACHINE_SIGNS, *causes.COMMAND_SIGNS, *causes.EDIT_SIGNS))
    if known and known.cause == Cause.MISSING_FILE and _LOOKS_FOR_FILES.fullmatch(speaker_of(known.text)):
        return None
    if known or _ASSERTION.search(text):
        return known
    return _other_error(lines, any_short_output=not (only_probes or runs))


def _tool_error(lines: list[str]) -> ErrorLine | None:
    known = _first_known(lines[:1], causes.TOOL_SIGNS) or _first_known(lines[:MAX_TOOL_ERROR_LINES], causes.TOOL_SIGNS)
    return known or _other_error(lines[:1], any_short_output=True)


def _hidden_error(output: CallOutput) -> ErrorLine | None:
    """Return a known error whose exit code was lost, as in `pytest | tail`."""
    text = _both_ends(output.text, HIDDEN_ERROR_LENGTH, HIDDEN_ERROR_LENGTH)
    if not _has_sure_error(text):
        return None
    commands = main_commands(output.call.subject)
    if all(command.decisive for command in commands) or "||" in output.call.subject:
        return None
    lines = [line for line in _useful_lines(text) if _has_sure_error(line)]
    found = _first_known(lines, (*causes.MACHINE_SIGNS, *causes.COMMAND_SIGNS))
    if not found or found.cause == Cause.MISSING_FILE:
        return None
    # A command that prints a file may only quote the error, unless the error names a word of the script itself.
    named_word = found.name or found.text.rpartition(": ")[2]
    may_be_quoted = any(_QUOTES_OTHERS.search(command.line) for command in commands)
    return None if may_be_quoted and named_word not in output.call.subject else found


def _has_sure_error(text: str) -> bool:
    """This reads the output of every command, and a newline is found much faster than `^`."""
    return bool(_SURE_ERROR_LINE.search(f"\n{text}")) or any(words in text for words in _SURE_ERROR_WORDS)


def _both_ends(text: str, head_length: int, tail_length: int) -> str:
    """Return the whole lines at the start and the end of a text, without colour codes."""
    if len(text) > head_length + tail_length:
        head = text[:head_length].rpartition("\n")[0] or text[:head_length]
        tail = text[-tail_length:].partition("\n")[2]
        text = f"{head}\n{tail}"
    return printable(text)


def _useful_lines(text: str) -> list[str]:
    lines = (_POWERSHELL_MARGIN.sub("", line.strip()) for line in _ERROR_TAG.sub("", text).split("\n"))
    return [line[:MAX_LINE_LENGTH] for line in lines if not _NOISE.match(line)]


def _first_known(lines: list[str], signs: Iterable[Sign]) -> ErrorLine | None:
    """Return a line for the first of the causes that any line shows."""
    text = "\n".join(lines).lower()
    for cause, patterns in signs:
        for pattern in patterns:
            if found := pattern.search(text):
                name = next(filter(None, found.groups()), "")
                return ErrorLine(cause, lines[text.count("\n", 0, found.end() - 1)], name)
    return None


def _other_error(lines: list[str], *, any_short_output: bool) -> ErrorLine | None:
    """Return the last exception, or else the first line that looks like an error."""
    lines = [line for line in lines if not _says_nothing(line)]
    candidates = [
        *filter(_EXCEPTION.match, reversed(lines)),
        *filter(_ERROR_PREFIX.match, lines),
        *filter(_ERROR_WORDS.search, lines),
    ]
    if any_short_output and len(lines) <= MAX_SHORT_OUTPUT_LINES:
        candidates += lines
    return ErrorLine(Cause.OTHER, candidates[0]) if candidates else None


def _says_nothing(line: str) -> bool:
    words = re.findall(r"[^\W\d_]+", line.lower())
    return EMPTY_WORDS.issuperset(words) or bool(task_failure(line))


def speaker_of(line: str) -> str:
    """Return the word before the line's first colon, which is usually the program that printed it."""
    found = re.match(r"([\w.-]+) ?[:：]", line)
    return found[1] if found else ""
