"""What a script prints by itself: headings between its checks, exit codes, and words such as `OK`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sessions_app.analysis.audit.pipes import Pipe
from sessions_app.analysis.shell.parsing import Command

MAX_TEXT = 200
MAX_SCRIPT = 5000
PRINTERS = {"echo", "printf", "write-host", "write-output"}
EXIT_VARIABLE = re.compile(r"\$\?|\$\{?pipestatus(?:\[\d\])?(?::-\$\?)?\}?|\$LASTEXITCODE|%errorlevel%", re.I)
SAVES_EXIT_CODE = re.compile(rf"\$?(?P<name>\w+) ?= ?(?:{EXIT_VARIABLE.pattern})", re.I)
# PowerShell prints a string that stands alone.
PRINTS_STRING = re.compile(r'(?:(?:echo|write-host|write-output) )?"?(?P<text>[^"]*)"?', re.I)
CODE_OF_BOOLEAN = {"True": 0, "False": 1}  # PowerShell's `$?`


class Section(NamedTuple):
    """Some of a script's commands, and what they printed."""

    commands: Sequence[Command]
    output: str


def section_around(commands: Sequence[Command], position: int, output: str) -> Section:
    """Return the commands and output between the two headings that the script printed around a command.

    Where there is no heading, the section reaches to the start or the end.
    """
    lines = [line.strip() for line in output.splitlines()]
    last_line_of = {line: number for number, line in enumerate(lines)}
    first_command = first_line = 0
    for at, command in enumerate(commands):
        heading = _printed_text(command)
        if not heading or last_line_of.get(heading, -1) < first_line:
            continue
        line = lines.index(heading, first_line)
        if at > position:
            return Section(commands[first_command:at], "\n".join(lines[first_line:line]))
        first_command, first_line = at + 1, line + 1
    return Section(commands[first_command:], "\n".join(lines[first_line:]))


def printed_exit_code(commands: Sequence[Command], position: int, output: str) -> int | None:
    """Return a command's exit code as shown by `; echo "exit $?"` or `&& echo OK` right after it, or None."""
    pipe = Pipe(commands, position)
    if pipe.end == len(commands):
        return None
    printer = commands[pipe.end]
    text = _printed_text(printer)
    variable = EXIT_VARIABLE.search(text)
    if not variable:
        is_proof = printer.conditional and not pipe.filters and text
        return 0 if is_proof and text in map(str.strip, output.splitlines()) else None
    if _is_of_last_filter(variable[0], pipe):
        return None
    codes = _codes_in(output, text, variable)
    # Several commands may be followed by the same words.
    printers = [at for at, command in enumerate(commands) if _printed_text(command) == text]
    if len(codes) == len(printers):
        return codes[printers.index(pipe.end)]
    return codes[0] if len(set(codes)) == 1 else None


def saved_exit_code(script: str, command: Command, pipe: Pipe, output: str, exit_code: int | None) -> int | None:
    """Return a command's exit code as shown by `rc=$?` and a later `exit $rc` or `echo "rc $rc"`, or None.

    This reads the script's text, because parsed commands leave assignments out.
    """
    statements = [text.strip() for text in re.split(r"[;\n]", script[-MAX_SCRIPT:]) if text.strip()]
    at = next((at for at, text in enumerate(statements) if EXIT_VARIABLE.search(text)), 0)
    if not at or not all(word in statements[at - 1] for word in command.words[:3]):
        return None
    if _is_of_last_filter("$?", pipe) and statements[at].endswith("$?"):
        return None
    saved = SAVES_EXIT_CODE.fullmatch(statements[at])
    if not saved:
        is_lone_string = statements[at].startswith('"') and "$?" not in statements[at]
        return _code_printed_by(statements[at : at + 1], EXIT_VARIABLE, output) if is_lone_string else None
    if statements[-1] == f"exit ${saved['name']}":
        return exit_code
    return _code_printed_by(statements[at + 1 :], re.compile(rf"\${saved['name']}\b"), output)


def _code_printed_by(statements: list[str], variable: re.Pattern[str], output: str) -> int | None:
    """Return the exit code that one of the statements printed through the variable, or None if it is not clear."""
    for statement in statements:
        printed = PRINTS_STRING.fullmatch(statement[:MAX_TEXT])
        found = printed and variable.search(printed["text"])
        codes = _codes_in(output, found.string, found) if found else []
        if len(codes) == 1:
            return codes[0]
    return None


def _is_of_last_filter(variable: str, pipe: Pipe) -> bool:
    """Return whether the variable holds the exit code of the pipe's last filter, and not that of the check."""
    return variable == "$?" and bool(pipe.filters)


def _printed_text(command: Command) -> str:
    """Return the text that `echo` or a similar command is given, or "" for any other command."""
    if command.program.lower() not in PRINTERS:
        return ""
    text = " ".join(command.words[1:])[:MAX_TEXT]
    return text.removeprefix("-e ").removeprefix("\\n").removesuffix("\\n").strip()


def _codes_in(output: str, text: str, variable: re.Match[str]) -> list[int]:
    """Return the exit codes in the output lines that equal `text` with a value in place of the variable."""
    before, after = re.escape(text[: variable.start()]), re.escape(text[variable.end() :])
    values = re.findall(rf"^{before}(\d{{1,4}}|True|False){after}[ \r]*$", output, re.M)
    return [CODE_OF_BOOLEAN[value] if value in CODE_OF_BOOLEAN else int(value) for value in values]
