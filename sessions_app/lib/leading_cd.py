"""Drop the `cd` with which agents start a command, because it says nothing about what the command does."""

import re

_FOLDER = r"""(?:"[^"`\n]*"|'[^'\n]*'|[^\s"'`;&|<>()]|[ ]+(?=[^\s;&|<>]))+?"""
# `cd`, or its form in cmd or PowerShell, up to the start of the next command.
LEADING_CD = re.compile(
    rf"(?:cd|chdir|pushd|Set-Location|Push-Location|sl)[ \t]+{_FOLDER}[ \t]*"
    r"(?:2>(?:/dev/null|nul|\$null)[ \t]*)?(?:\|\|[ \t]*(?:exit|return)(?: \d+)?[ \t]*)?"
    r"(?:&&|;|\r?\n)(?:\s|\\\r?\n)*(?=\S)",
    re.IGNORECASE,
)


def without_leading_cd(command: str) -> str:
    """Return a command without the `cd folder &&` at its start. A `cd` that is the whole command stays."""
    command = command.strip()
    while found := LEADING_CD.match(command):
        # A substitution in the folder's name runs a command, which must not be hidden.
        if "$(" in found[0]:
            break
        command = command[found.end() :]
    return command
