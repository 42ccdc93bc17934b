"""How much of a check's output gets through the filters after it, as in `pytest | tail -5`."""

import re
from collections.abc import Sequence

from sessions_app.analysis.shell.parsing import Command

PASS_EVERYTHING = {"tee", "cat", "tr", "iconv", "tee-object", "out-string", "out-host"}
# PowerShell's way to turn error records into plain lines.
AS_TEXT = re.compile(r'foreach-object \{ ?(?:"\$_"|\$_(?:\.tostring\(\))?) ?\}')
KEEP_ONE_END = {"tail", "head", "select-object"}
SEARCHES = {"grep", "egrep", "rg", "findstr", "select-string"}
INVERTED = re.compile(r" (?:-[a-z]{0,3}v[a-z]{0,3}|/v|-notmatch) ")
DEFAULT_LINES = 10


class Pipe:
    """The filters that read the output of the command at a position."""

    def __init__(self, commands: Sequence[Command], position: int) -> None:
        self.end = position + 1  # the position of the command after the last filter
        while self.end < len(commands) and commands[self.end].filters:
            self.end += 1
        self.filters = commands[position + 1 : self.end]

    @property
    def only_trims(self) -> bool:
        """Whether each filter passes all lines or keeps one end. Others, such as `grep`, may drop an error's line."""
        return all(_passes_everything(step) or step.program.lower() in KEEP_ONE_END for step in self.filters)

    @property
    def first_lines(self) -> int | None:
        """How many lines it keeps, if it keeps only the start."""
        return min((_kept_lines(step) for step in self.filters if _keeps_start(step)), default=None)

    @property
    def last_lines(self) -> int | None:
        """How many lines it keeps, if it keeps only the end."""
        tails = (step for step in self.filters if step.program.lower() in KEEP_ONE_END and not _keeps_start(step))
        return min(map(_kept_lines, tails), default=None)

    def cuts_off_end(self, printed_lines: int) -> bool:
        """Return whether a filter such as `head` reached its limit, so that the end of the output may be missing."""
        return self.first_lines is not None and printed_lines >= self.first_lines

    def drops(self, word: str) -> bool:
        """Return whether a filter such as `grep` searches for other words than this one, which is in lower case."""
        searches = (step.line.lower() for step in self.filters if step.program.lower() in SEARCHES)
        return any(word not in line and not INVERTED.search(line) for line in searches)


def _passes_everything(step: Command) -> bool:
    return step.program.lower() in PASS_EVERYTHING or bool(AS_TEXT.fullmatch(step.line.lower()))


def _keeps_start(step: Command) -> bool:
    program = step.program.lower()
    return program == "head" or (program == "select-object" and "-first" in step.line.lower())


def _kept_lines(step: Command) -> int:
    """Return how many lines a filter such as `head` or `tail` keeps."""
    number = re.search(r"\d{1,6}", step.line)
    return int(number[0]) if number else DEFAULT_LINES
