"""Shortens commands and paths for one line, so that the part that tells them apart stays visible."""

import re

from sessions_app.lib.leading_cd import without_leading_cd

MAX_LINE_LENGTH = 200
MAX_PATH_IN_COMMAND = 44
# A command of this length fits a row, so its paths stay whole.
ROOMY_COMMAND_LENGTH = 80
ID_START, ID_END = 8, 4
LINE_BREAK_MARK = " ↵ "

LINE_BREAK = re.compile(r"(\\)?\r?\n\s*")
# A heading that an agent prints before a command, such as `echo "=== Tests ==="`. It can run or write nothing.
LEADING_HEADING = re.compile(r"""echo (?:"[=#-]{2}[^"$`\\\n]*"|'[=#-]{2}[^'\n]*')[ \t]*(?:&&|;|\r?\n)\s*(?=\S)""")
PATH_IN_COMMAND = re.compile(r"""(?<![^\s"'=)}])(?:[A-Za-z]:)?[\w.~@+-]*(?:[/\\]+[\w.@+-]+){3,}""")
SEPARATOR = re.compile(r"[/\\]")


def short_command(command: str, max_length: int = MAX_LINE_LENGTH) -> str:
    """Return a command as one line, without its leading `cd` or heading. In a long one, long paths lose their start."""
    start = without_leading_cd(command[: 10 * MAX_LINE_LENGTH])
    if heading := LEADING_HEADING.match(start):
        start = without_leading_cd(start[heading.end() :])
    line = LINE_BREAK.sub(lambda found: "" if found[1] else LINE_BREAK_MARK, start)
    if len(line) > min(ROOMY_COMMAND_LENGTH, max_length):
        line = PATH_IN_COMMAND.sub(lambda found: short_path(found[0], MAX_PATH_IN_COMMAND), line)
    return line if len(line) <= max_length else f"{line[:max_length]}…"


def without_folder(command: str, folder: str) -> str:
    """Return a command in which each path inside the folder starts with "…" in place of the folder."""
    start = re.escape(folder.rstrip("/\\"))
    return re.sub(rf"""(?<![^\s"'=]){start}(?=[/\\][\w.])""", "…", command) if start else command


def short_id(key: str) -> str:
    """Return the start and the end of a session's id. Many ids start with a time, so their starts look alike."""
    key = key.removeprefix("session-")
    return key if len(key) <= ID_START + 1 + ID_END else f"{key[:ID_START]}…{key[-ID_END:]}"


def short_path(path: str, max_length: int = MAX_LINE_LENGTH) -> str:
    """Return a path cut at its start, between two folders if possible, so that the file's name stays."""
    if len(path) <= max_length:
        return path
    if separator := SEPARATOR.search(path, len(path) - max_length + 1, len(path) - 1):
        return f"…{path[separator.start() :]}"
    name = SEPARATOR.split(path)[-1]
    if name == path or len(name) > MAX_LINE_LENGTH:
        return f"…{path[-max_length:]}"
    return f"…{path[-len(name) - 1 :]}"
