"""Parse the command lines that Codex runs, and the patches inside them."""

import re
import shlex
from typing import Any, NamedTuple

from sessions_app.lib.json_values import as_list, as_text

POSIX_SHELL = re.compile(r"(?:^|[/\\])(?:ba|z|da|fi)?sh(?:\.exe)?$", re.IGNORECASE)
WINDOWS_SHELL = re.compile(r"(?:^|[/\\])(?:pwsh|powershell|cmd)(?:\.exe)?$", re.IGNORECASE)
SCRIPT_OPTIONS = ("-c", "-lc", "-ic", "-command", "/c")
# Codex puts this line before a PowerShell script.
UTF8_SETUP = re.compile(r"\A(?:try \{ )?\[Console\]::OutputEncoding=\[System\.Text\.Encoding\]::UTF8.{0,15}\n")

PATCH_START, PATCH_END = "*** Begin Patch", "\n*** End Patch"
LEADING_CD = re.compile(r"""\s*(?:cd|Set-Location) +("[^"\n]+"|'[^'\n]+'|[^\s;&]+) *(?:&&|;|\n)""")
# What may stand before the text of a patch: `apply_patch <<'EOF'`, or the start of a PowerShell here-string.
PATCH_OPENING = re.compile(r"""apply_?patch(?:\s.*)?|(?:\$\w+ *= *)?@['"]""")
# And after it: the end of the quoting, then in PowerShell the command that takes the text.
PATCH_CLOSING = re.compile(r"""\s*+(?:['"]@?|\w+)?[\s|;]*+(?:\$\w+[ |]++)?(?:apply_?patch(?: \$\w+)?)?\s*""")
PATCH_PROGRAM = re.compile(r"apply_?patch")


class ShellPatch(NamedTuple):
    """A patch that a shell command applies."""

    text: str
    folder: str  # where a leading `cd` goes
    alone: bool  # the command does nothing else


def command_line(command: Any) -> str:
    """Return a command as one script, without the `bash -c` or the like around it."""
    words = [as_text(word) for word in as_list(command)]
    start = next((index + 1 for index, word in enumerate(words[:-1]) if word.lower() in SCRIPT_OPTIONS), None)
    if start and POSIX_SHELL.search(words[0]):
        return words[start]
    if start and WINDOWS_SHELL.search(words[0]):
        return UTF8_SETUP.sub("", " ".join(words[start:]))
    if len(words) == 2 and PATCH_PROGRAM.fullmatch(words[0]):
        return " ".join(words)  # quoting would change the text of the patch
    return shlex.join(words) or as_text(command)


def patch_in(command: str) -> ShellPatch | None:
    """Return the patch that a command applies first, or None if it does not start by applying one."""
    before, found, rest = command.partition(PATCH_START)
    if not found:
        return None
    body, end, after = rest.partition(PATCH_END)
    cd = LEADING_CD.match(before)
    opening = before[cd.end() if cd else 0 :].strip()
    if not PATCH_OPENING.fullmatch(opening) or not PATCH_PROGRAM.search(opening + after):
        return None
    folder = cd[1].strip("\"'") if cd else ""
    return ShellPatch(found + body + end, folder, alone=bool(PATCH_CLOSING.fullmatch(after)))
