"""Turns a command's output back into the lines that each tool printed."""

import re

from sessions_app.analysis.escapes import ESCAPE

MAX_HEAD = 16_000
MAX_TAIL = 48_000
MAX_LINE = 500

_GITHUB = r"(?:[^\t\n]+\t[^\t\n]+\t)?\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z"  # job, step and time
_TURBO = r"(?:@[\w.-]+/)?[\w-]+(?::[a-z][\w-]*){1,3}:"  # web:test:
_PNPM = r"[\w@./-]+ (?:test|lint|build|check|type-?check)[\w:-]*:"  # packages/web test:
_TASK = r"\[(?!(?:-|INFO|WARN|WARNING|ERROR|FAIL|OK|warn|error)\])[\w@/:.-]+\]"  # [test], but no log level
_COMPOSE = r"[a-z][\w.-]*[-_]\d+ +\|"  # web-1  |
_DOCKER_BUILD = r"#\d+ \d+\.\d+"  # step and seconds
PREFIX = re.compile(rf"\n(?:(?:{_GITHUB}|{_TURBO}|{_PNPM}|{_TASK}|{_COMPOSE}|{_DOCKER_BUILD})(?: |$)){{1,3}}", re.M)

_HUNK = r"\n@@ -\d.*(?:\n[-+ \\].*)*"
_FENCE = r"\n *```.*(?:\n(?! *```).*)*+\n *```"
QUOTATION = re.compile(f"{_HUNK}|{_FENCE}")


def is_too_long(output: str) -> bool:
    return len(output) > MAX_HEAD + MAX_TAIL


def plain_ends(output: str) -> str:
    """Both ends of the output, without colours."""
    if is_too_long(output):
        head = output[:MAX_HEAD].rpartition("\n")[0]
        tail = output[-MAX_TAIL:].partition("\n")[2]
        output = f"{head}\n{tail}"
    return ESCAPE.sub("", output) if "\x1b" in output else output


def bare_lines(text: str) -> str:
    """Each line after a newline, without a task runner's prefix. A progress bar's states become lines."""
    lines = [line[:MAX_LINE].rstrip() for line in text.replace("\r\r\n", "\n").splitlines()]
    return PREFIX.sub("\n", "\n" + "\n".join(lines))


def quotations(text: str) -> list[range]:
    """Where diffs and Markdown code blocks are, which may quote a tool that never ran."""
    if "\n@@ -" not in text and "```" not in text:
        return []
    return [range(*match.span()) for match in QUOTATION.finditer(text)]
