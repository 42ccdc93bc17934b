"""The base class of the commands that print what the store holds, and its helpers for terminal text."""

import os
import shutil
import sys
from argparse import RawDescriptionHelpFormatter
from collections.abc import Iterable, Iterator, Sequence
from textwrap import fill
from typing import Any

from django.core.management.base import CommandParser, DjangoHelpFormatter
from django.core.management.color import supports_color
from django.utils.termcolors import colorize
from rich.cells import cell_len, set_cell_size

from sessions_app.analysis.audit.kinds import Verification
from sessions_app.formatting import times
from sessions_app.lib.escapes import escape_controls_in_json, printable
from sessions_app.lib.json_values import as_time, dump
from sessions_app.management.base import StoreCommand
from sessions_app.transcript import Status

STATUS_COLOURS: dict[str, str] = {
    Status.RUNNING: "cyan",
    Status.WAITING: "yellow",
    Status.COMPLETED: "green",
    Status.FAILED: "red",
    Verification.PASSED: "green",
    Verification.STALE: "yellow",
}
WANTED_LAST_COLUMN_WIDTH = 24
MIN_LAST_COLUMN_WIDTH = 12
PHRASE_GAP = " | "
COLUMN_GAP = "  "


class _HelpFormatter(DjangoHelpFormatter, RawDescriptionHelpFormatter):
    """Django's help format, except that the examples keep their line breaks."""


class ReadingCommand(StoreCommand):
    """A command that loads the same data as the API, and prints it as text or, with --json, as JSON."""

    examples: Sequence[str] = ()

    def load_data(self, **options: Any) -> Any:
        """Return the data that --json prints."""
        raise NotImplementedError

    def format_lines(self, data: Any, **options: Any) -> Iterable[str]:
        """Return the lines of text that show the data."""
        raise NotImplementedError

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        epilog = "examples:" + "".join(f"\n  dshviz {example}" for example in self.examples)
        parser = super().create_parser(prog_name, subcommand, epilog=epilog, formatter_class=_HelpFormatter, **kwargs)
        parser.description = fill(self.help, 78)
        parser.add_argument("--json", action="store_true", help="print what the API returns")
        return parser

    def handle(self, *args: Any, json: bool, **options: Any) -> None:
        self.use_colour = self.stdout.isatty() and supports_color() and not os.environ.get("NO_COLOR")
        data = self.load_data(**options)
        lines = [escape_controls_in_json(dump(data))] if json else self.format_lines(data, **options)
        for line in lines:
            self.stdout.write(line)
        self.stdout.flush()

    def bold(self, text: str) -> str:
        return colorize(text, opts=("bold",)) if self.use_colour else text

    def coloured(self, text: str, colour: str) -> str:
        return colorize(text, fg=colour) if self.use_colour else text

    def colour_if_status(self, text: str) -> str:
        """Colour the text if it is the status of a session or of its checks, such as "failed"."""
        return self.coloured(text, STATUS_COLOURS[text]) if text in STATUS_COLOURS else text

    def print_note(self, text: str) -> None:
        """Print a remark to stderr, so that a program that reads the output does not get it."""
        self.stdout.flush()
        self.stderr.write(text, style_func=str)

    def format_table(
        self,
        headings: Sequence[str],
        rows: Sequence[Sequence[str]],
        right_aligned: Sequence[int] = (),
        droppable: Sequence[int] = (),
    ) -> Iterator[str]:
        """Yield the lines of a table. `right_aligned` and `droppable` hold column numbers.

        A narrow terminal loses the `droppable` columns, in that order. Then the last column is cut to fit.
        """
        table = [[one_line(cell) for cell in row] for row in (headings, *rows)]
        widths = {column: max(cell_len(row[column]) for row in table) for column in range(len(headings))}
        wanted_width = min(widths.pop(len(headings) - 1), WANTED_LAST_COLUMN_WIDTH)
        for column in droppable:
            if self.free_width(_total_width(widths.values())) < wanted_width:
                del widths[column]
        for row_number, row in enumerate(table):
            padded = [self._pad(row[column], width, column in right_aligned) for column, width in widths.items()]
            line = COLUMN_GAP.join([*padded, self.cut_to_fit(row[-1], _total_width(widths.values()))]).rstrip()
            yield self.bold(line) if row_number == 0 else line

    def _pad(self, cell: str, width: int, align_right: bool) -> str:
        padding = " " * (width - cell_len(cell))
        cell = self.colour_if_status(cell)
        return padding + cell if align_right else cell + padding

    def free_width(self, used_width: int) -> int:
        """Return how many cells are left on a terminal line. A file or a pipe has no limit."""
        if not self.stdout.isatty():
            return sys.maxsize
        # One cell stays free, because some Windows consoles wrap a full line, and Chinese ones draw "…" two cells wide.
        return shutil.get_terminal_size().columns - 1 - used_width

    def cut_to_fit(self, text: str, used_width: int) -> str:
        """Shorten the text to fit the rest of a terminal line."""
        return cut_to_width(text, max(self.free_width(used_width), MIN_LAST_COLUMN_WIDTH))

    def cut_path_to_fit(self, path: str, used_width: int) -> str:
        """Shorten a path from its start, so that the file's name stays."""
        return self.cut_to_fit(path[::-1], used_width)[::-1]

    def wrap_to_fit(self, phrases: Iterable[str], used_width: int, prefix: str = "") -> list[str]:
        """Join phrases into as few lines as the terminal's width allows. Each line starts with `prefix`."""
        lines: list[str] = []
        for phrase in phrases:
            if lines and cell_len(lines[-1] + PHRASE_GAP + phrase) <= self.free_width(used_width):
                lines[-1] += PHRASE_GAP + phrase
            else:
                lines.append(prefix + phrase)
        return lines


def _total_width(column_widths: Iterable[int]) -> int:
    return sum(width + len(COLUMN_GAP) for width in column_widths)


def cut_to_width(text: str, width: int) -> str:
    """Shorten the text to this many cells of a terminal. A Chinese character takes two."""
    return f"{set_cell_size(text, width - 1).rstrip()}…" if cell_len(text) > width else text


def one_line(text: str | None) -> str:
    """Return the text on one line, without the escape codes that could control a terminal."""
    return " ".join(printable(text or "").split())


def local_time(iso_time: str | None) -> str:
    """Return an ISO 8601 time as a date and time in this machine's zone."""
    return times.stamp(as_time(iso_time))


def source_at_machine(source: str, machine: str | None) -> str:
    """Return a name such as "codex@desk", or only "codex" for this machine."""
    return f"{source}@{machine}" if machine else source
