"""What the commands that only show something share."""

import os
import shutil
from argparse import ArgumentParser, ArgumentTypeError, RawDescriptionHelpFormatter
from collections.abc import Iterable, Iterator, Sequence
from textwrap import fill
from typing import Any

from django.core.management.base import CommandParser, DjangoHelpFormatter
from django.core.management.color import supports_color
from django.utils.termcolors import colorize
from rich.cells import cell_len, set_cell_size

from sessions_app.agents import SOURCES
from sessions_app.formatting import times
from sessions_app.lib.escapes import printable
from sessions_app.lib.json_values import REPLACEMENT, SURROGATE, as_time, dump
from sessions_app.management.base import StoreCommand
from sessions_app.queries.paging import MOST_ITEMS
from sessions_app.transcript import Status

COLOURS: dict[str, str] = {
    Status.RUNNING: "cyan",
    Status.WAITING: "yellow",
    Status.COMPLETED: "green",
    Status.FAILED: "red",
}
LEAST_LAST_COLUMN = 24


class _Formatter(DjangoHelpFormatter, RawDescriptionHelpFormatter):
    pass


class ReadingCommand(StoreCommand):
    """Builds the API's answer, and prints it as JSON or tells it in lines."""

    examples: Sequence[str] = ()

    def answer(self, **options: Any) -> Any:
        raise NotImplementedError

    def tell(self, answer: Any, **options: Any) -> Iterable[str]:
        raise NotImplementedError

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        epilog = "examples:" + "".join(f"\n  dshviz {example}" for example in self.examples)
        parser = super().create_parser(prog_name, subcommand, epilog=epilog, formatter_class=_Formatter, **kwargs)
        parser.description = fill(self.help, 78)
        parser.add_argument("--json", action="store_true", help="print what the API returns")
        return parser

    def handle(self, *args: Any, json: bool, **options: Any) -> None:
        self.coloured = self.stdout.isatty() and supports_color() and not os.environ.get("NO_COLOR")
        answer = self.answer(**options)
        for line in [dump(answer)] if json else self.tell(answer, **options):
            self.stdout.write(line)
        self.stdout.flush()

    def paint(self, text: str, colour: str = "") -> str:
        """Bold, unless a colour is named."""
        if not self.coloured:
            return text
        return colorize(text, fg=colour) if colour else colorize(text, opts=("bold",))

    def note(self, text: str) -> None:
        """For the person, and not for whatever reads the output."""
        self.stdout.flush()
        self.stderr.write(text, style_func=str)

    def table(self, headings: Sequence[str], rows: Sequence[Sequence[str]], right: Sequence[int] = ()) -> Iterator[str]:
        """On a terminal the last column is cut to fit."""
        cells = [[one_line(cell) for cell in row] for row in (headings, *rows)]
        widths = [max(cell_len(row[column]) for row in cells) for column in range(len(headings) - 1)]
        for number, (*first, last) in enumerate(cells):
            shown = []
            for column, (cell, width) in enumerate(zip(first, widths, strict=True)):
                gap = " " * (width - cell_len(cell))
                cell = self.paint(cell, COLOURS[cell]) if cell in COLOURS else cell
                shown.append(gap + cell if column in right else cell + gap)
            line = "  ".join([*shown, self.fit(last, sum(widths) + 2 * len(widths))]).rstrip()
            yield line if number else self.paint(line)

    def fit(self, text: str, used: int) -> str:
        room = max(shutil.get_terminal_size().columns - used, LEAST_LAST_COLUMN)
        return set_cell_size(text, room - 1) + "…" if self.stdout.isatty() and cell_len(text) > room else text


def one_line(text: str | None) -> str:
    return " ".join(printable(text or "").split())


def local_time(iso: str | None) -> str:
    return times.stamp(as_time(iso))


def add_scope(parser: ArgumentParser, *, limit: int) -> None:
    parser.add_argument("--source", choices=list(SOURCES), help="only this agent's sessions")
    parser.add_argument("--machine", type=typed, metavar="NAME", help='only this machine\'s; "" is this one')
    parser.add_argument("--project", type=typed, metavar="DIR", help="a working directory, or just its last name")
    parser.add_argument("--since", type=_start, metavar="TIME", help="a date, or an ISO 8601 time")
    parser.add_argument("--until", type=_end, metavar="TIME", help="likewise; a date counts to its end")
    parser.add_argument("-n", "--limit", type=_limit, default=limit, metavar="N", help="default: %(default)s")
    parser.add_argument("--cursor", help="go on where an earlier answer ended")


def typed(text: str) -> str:
    """Bytes that are not UTF-8 arrive as surrogates, which SQLite refuses."""
    return SURROGATE.sub(REPLACEMENT, text)


def _limit(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= MOST_ITEMS):
        raise ArgumentTypeError(f"give a number from 1 to {MOST_ITEMS}")
    return int(text)


def _start(text: str, *, end: bool = False) -> int:
    if (ms := times.moment(text, end=end)) is None:
        raise ArgumentTypeError(f"{text!r} is not a date or time such as 2026-09-14 or 2026-09-14T08:30")
    return ms


def _end(text: str) -> int:
    return _start(text, end=True)
