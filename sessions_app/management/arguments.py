"""Command-line options that several commands share, and the functions that parse their values."""

from argparse import ArgumentParser, ArgumentTypeError

from sessions_app.agents import SOURCES
from sessions_app.formatting import times
from sessions_app.lib.json_values import REPLACEMENT, SURROGATE
from sessions_app.queries.paging import MAX_PAGE_SIZE

DEFAULT_LIMIT = 100
DEFAULT_PORT = 8765
SHARED_ID_HELP = "decides between agents that share an id"


def add_filter_arguments(parser: ArgumentParser) -> None:
    """Add the options that filter by agent, machine, owner, project and time, and those for paging."""
    add_source_argument(parser)
    parser.add_argument("--machine", type=valid_text, metavar="NAME", help='only this machine\'s; "" is this one')
    add_owner_argument(parser)
    parser.add_argument("--project", type=valid_text, metavar="DIR", help="a working directory, or just its last name")
    parser.add_argument("--since", type=_parse_time, metavar="TIME", help="a date, or an ISO 8601 time")
    parser.add_argument("--until", type=_parse_end_time, metavar="TIME", help="likewise; that day or minute counts")
    add_paging_arguments(parser)


def add_source_argument(parser: ArgumentParser, help: str = "only this agent's sessions") -> None:
    parser.add_argument("--source", choices=list(SOURCES), help=help)


def add_owner_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--owner", type=valid_text, metavar="NAME", help="on a team hub, only this member's")


def add_paging_arguments(parser: ArgumentParser, limit: int = DEFAULT_LIMIT) -> None:
    parser.add_argument("-n", "--limit", type=_parse_limit, default=limit, metavar="N", help="default: %(default)s")
    parser.add_argument("--cursor", help="go on where an earlier answer ended")


def valid_text(argument: str) -> str:
    """Replace the bytes of an argument that are not UTF-8. Python keeps them as surrogates, which SQLite refuses."""
    return SURROGATE.sub(REPLACEMENT, argument)


def _parse_limit(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= MAX_PAGE_SIZE):
        raise ArgumentTypeError(f"give a number from 1 to {MAX_PAGE_SIZE}")
    return int(text)


def _parse_time(text: str, *, is_end: bool = False) -> int:
    ms = times.parse_time(text, is_end=is_end)
    if ms is None:
        raise ArgumentTypeError(f"{text!r} is not a date or time such as 2026-09-14 or 2026-09-14T08:30")
    return ms


def _parse_end_time(text: str) -> int:
    return _parse_time(text, is_end=True)
