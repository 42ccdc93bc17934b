"""Commands that are given other commands to run: `bash -c`, `ssh`, `eval`, `find -exec` and the like."""

import shlex
from collections.abc import Callable
from itertools import takewhile
from typing import NamedTuple

from sessions_app.analysis.shell.bash import parse_bash
from sessions_app.analysis.shell.dialects import parser_for
from sessions_app.analysis.shell.launchers import SHELLS, after_options, inner_script, without_launchers
from sessions_app.analysis.shell.statements import Statement
from sessions_app.analysis.shell.verbs import verb_first
from sessions_app.analysis.shell.windows import parse_cmd, parse_powershell

PARSERS = {
    **dict.fromkeys(SHELLS, parse_bash),
    **dict.fromkeys(("powershell", "pwsh"), parse_powershell),
    "cmd": parse_cmd,
}
SSH_OPTIONS = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w"
WSL_OPTIONS = "-d --distribution -u --user --cd --shell-type"
START_PROCESS_OPTIONS = {"-workingdirectory", "-windowstyle", "-redirectstandardoutput", "-redirectstandarderror"}


class Nested(NamedTuple):
    statements: list[Statement]
    remote: bool = False
    background: bool = False
    decides: bool = True  # the outer command fails when these do


def shell_script(words: list[str]) -> list[Statement]:
    """Parse the script that `bash -c`, `powershell -Command` or `cmd /c` is given. Return [] for any other command."""
    parse = PARSERS.get(words[0].lower())
    if parse is None:
        return []
    # Git Bash needs `//c`, or it takes the option for a path.
    words = ["/c" if word.lower() == "//c" else word for word in words]
    script = inner_script(words)
    if parse is parse_powershell and not script and " " in words[-1] and not words[-1].lower().endswith(".ps1"):
        script = words[-1] if "-file" not in map(str.lower, words) else ""
    if parse is parse_powershell and script.startswith("{"):
        script = f"& {script}"
    return parse(script) if script and script != "-" else []


def reads_script_from_stdin(words: list[str]) -> bool:
    if words[0] == "Invoke-Expression":
        return len(words) == 1
    if words[0].lower() not in PARSERS:
        return False
    return "-s" in words or not after_options(words[1:], "-o -euo -eo -ExecutionPolicy")


def nested_in(words: list[str], stdin: str) -> Nested | None:
    """Return the statements that a command such as `ssh` or `eval` is given to run, or None for other commands."""
    if stdin and reads_script_from_stdin(words):
        return Nested(PARSERS.get(words[0].lower(), parse_powershell)(stdin))
    read = READERS.get(words[0])
    return read(words[1:], stdin) if read else None


def _with_stdin(statements: list[Statement], stdin: str) -> list[Statement]:
    """Give the input to the last statement unless it has its own, and return the same list."""
    if statements and not statements[-1].stdin:
        statements[-1].stdin = stdin
    return statements


def _ssh(arguments: list[str], stdin: str) -> Nested:
    """Return the remote script: the words after the host, or else the standard input."""
    after_host = after_options(arguments, SSH_OPTIONS)[1:]
    script = " ".join(after_options(after_host, SSH_OPTIONS))
    return Nested(_with_stdin(parser_for(script)(script), stdin) if script else parse_bash(stdin), remote=True)


def _wsl(arguments: list[str], stdin: str) -> Nested | None:
    """Return the Bash script that `wsl` runs, or None if it only manages distributions."""
    if arguments and arguments[0].startswith("-") and arguments[0] not in (*WSL_OPTIONS.split(), "-e", "--exec", "--"):
        return None  # `wsl --list` and the like manage distributions
    words = after_options(arguments, WSL_OPTIONS)
    script = words[0] if len(words) == 1 else shlex.join(words)
    return Nested(_with_stdin(parse_bash(script), stdin))


def _kubectl(arguments: list[str], stdin: str) -> Nested | None:
    """Return the remote command of `kubectl exec ... -- command`, or None for any other use of kubectl."""
    if "exec" not in arguments or "--" not in arguments:
        return None
    return Nested([Statement(words=arguments[arguments.index("--") + 1 :], stdin=stdin)], remote=True)


def _docker(arguments: list[str], stdin: str) -> Nested | None:
    """Return the command that Docker runs in a container, or None if it runs none.

    This is for options before the verb, as in `docker compose -f a.yml exec`, which `launched` does not read.
    """
    words = without_launchers(verb_first(("docker", *arguments)))
    return None if words[0] == "docker" else Nested([Statement(words=words, stdin=stdin)])


def _find(arguments: list[str], stdin: str) -> Nested:
    """Return the commands after each `-exec` or `-execdir` of `find`."""
    statements = []
    rest = iter(arguments)
    for word in rest:
        if word in ("-exec", "-execdir"):
            statements.append(Statement(words=list(takewhile(lambda word: word not in (";", "+"), rest))))
    return Nested(statements, decides=False)


def _eval(arguments: list[str], stdin: str) -> Nested:
    return Nested(parse_bash(" ".join(arguments)))


def _invoke_expression(arguments: list[str], stdin: str) -> Nested:
    # What is in brackets has run already, as a substitution.
    return Nested(parse_powershell(" ".join(word for word in arguments if not word.startswith("("))))


def _start_process(arguments: list[str], stdin: str) -> Nested:
    """Return the command that `Start-Process` starts. Without `-Wait` it runs in the background."""
    words: list[str] = []
    rest = iter(arguments)
    for word in rest:
        if word.lower() in START_PROCESS_OPTIONS:
            next(rest, None)
        elif word.lower() not in ("-filepath", "-argumentlist", "-wait", "-nonewwindow", "-passthru"):
            words += [part.strip("@()'\"") for part in word.replace(",", " ").split()] if words else [word]
    return Nested([Statement(words=words)], background="-wait" not in map(str.lower, arguments), decides=False)


READERS: dict[str, Callable[[list[str], str], Nested | None]] = {
    "ssh": _ssh,
    "wsl": _wsl,
    "kubectl": _kubectl,
    "docker": _docker,
    "docker-compose": lambda arguments, stdin: _docker(["compose", *arguments], stdin),
    "find": _find,
    "eval": _eval,
    "Invoke-Expression": _invoke_expression,
    "Start-Process": _start_process,
}
