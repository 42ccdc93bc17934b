"""Write a command that a user can paste into a shell, whatever its words and its folder hold."""

import re
import shlex
from collections.abc import Sequence

from sessions_app.lib.escapes import has_controls

PLAIN_IN_POWERSHELL = re.compile(r"[A-Za-z]\w*(?:-\w+)*|[0-9a-f]{8}(?:-[0-9a-f]+){4}|--[a-z-]+", re.ASCII)
# PowerShell ends a quoted text at a typographic quote too.
POWERSHELL_QUOTES = re.compile("['\u2018\u2019\u201a\u201b]")
# On Windows a program from npm may be a batch file, which reads these again however they were quoted.
SPECIAL_IN_BATCH_FILE = re.compile(r'["%!^&|<>()]')


def posix_command(words: Sequence[str], folder: str) -> str | None:
    """Return the command for sh, Bash, zsh and fish, or None if it cannot be pasted safely."""
    if not _can_be_pasted(*words, folder):
        return None
    command = " ".join(map(_quote_for_posix, words))
    return f"cd {_quote_for_posix(folder)} && {command}" if folder else command


def powershell_command(words: Sequence[str], folder: str) -> str | None:
    """Return the command for PowerShell, or None if it cannot be pasted safely. Version 5 has no `&&`."""
    if not _can_be_pasted(*words, folder) or any(map(SPECIAL_IN_BATCH_FILE.search, words)):
        return None
    command = " ".join(map(_quote_for_powershell, words))
    return (
        f"Set-Location -LiteralPath {_quote_for_powershell(folder)} -ErrorAction Stop; {command}" if folder else command
    )


def _can_be_pasted(*words: str) -> bool:
    """A terminal acts on control characters before the shell sees any quotes."""
    text = "".join(words)
    return not (has_controls(text) or "\n" in text or "\t" in text)


def _quote_for_posix(word: str) -> str:
    # In fish a backslash escapes inside single quotes too. In double quotes, every shell reads two of them as one.
    return shlex.quote(word).replace("\\", "'\"\\\\\"'")


def _quote_for_powershell(word: str) -> str:
    if PLAIN_IN_POWERSHELL.fullmatch(word):
        return word
    return "'" + POWERSHELL_QUOTES.sub(r"\g<0>\g<0>", word) + "'"
