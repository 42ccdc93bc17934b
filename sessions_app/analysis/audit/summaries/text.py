"""Turns a command's output back into the lines that each tool printed."""

import re

from sessions_app.lib.escapes import ESCAPE

MAX_HEAD = 16_000
MAX_TAIL = 48_000
MAX_LINE = 500

_GITHUB_TIME = r"T\d\d:\d\d:\d\d\.\d{7}Z"
_GITHUB = rf"(?:[^\t\n]++\t[^\t\n]++\t)?\ufeff?\d{{4}}-\d\d-\d\d{_GITHUB_TIME}"  # job, step and time
_TURBO = r"(?:@[\w.-]+/)?[\w-]++(?::[a-z][\w-]*){1,3}:"  # web:test:
_PNPM = r"[a-z\d_@./-]++ (?:test|lint|build|check|type-?check)(?:[:-][\w-]++)*:"  # packages/web test:
# [test], but no mark, step number or log level, nor the line in which mise names a task that failed
_TASK = r"\[(?!-|\d+/|[A-Z]+\]|warn\]|error\]|doctest\])[\w@/:.-]+\](?! ERROR task failed)(?: +\|)?"
_COMPOSE = r"[a-z][\w.-]*[-_]\d+ +\|"  # web-1  |
_DOCKER_BUILD = r"#\d+ \d+\.\d+"  # step and seconds
# Windows PowerShell names the program before its first line of errors, and prints a class name for an empty one.
_POWERSHELL = r"[a-z][\w.-]*+ :|System\.Management\.Automation\.RemoteException"
_ANY_PREFIX = "|".join((_GITHUB, _TURBO, _PNPM, _TASK, _COMPOSE, _DOCKER_BUILD, _POWERSHELL))
PREFIX = re.compile(rf"\n(?:(?:{_ANY_PREFIX})(?: |$)){{1,3}}", re.M)

_HUNK = r"\n@@ -\d.*(?:\n[-+ \\].*)*"
_FENCE = r"\n *```.*(?>\n(?! *```).*)*+\n *```"
QUOTATION = re.compile(f"{_HUNK}|{_FENCE}")
GITHUB_TIME = re.compile(f"{_GITHUB_TIME} ")


def is_too_long(output: str) -> bool:
    return len(output) > MAX_HEAD + MAX_TAIL


def ends_without_colours(output: str) -> str:
    """Return the output without colour codes. Of a very long output, the middle is left out."""
    if is_too_long(output):
        head = output[:MAX_HEAD].rpartition("\n")[0]
        tail = output[-MAX_TAIL:].partition("\n")[2]
        output = f"{head}\n{tail}"
    return ESCAPE.sub("", output) if "\x1b" in output else output


def bare_lines(text: str) -> str:
    """Return the text with a newline before each line, long lines cut, and task runners' prefixes removed.

    Each state of a progress bar becomes a line.
    """
    lines = [line[:MAX_LINE].rstrip() for line in text.replace("\r\r\n", "\n").splitlines()]
    return PREFIX.sub("\n", "\n" + "\n".join(lines))


def quotations(plain: str, lines: str) -> list[range]:
    """The parts of `lines` that only quote a tool: diffs, Markdown code blocks, or all of a log from GitHub."""
    if GITHUB_TIME.search(plain):
        return [range(len(lines))]
    return [range(*match.span()) for match in QUOTATION.finditer(lines)]
