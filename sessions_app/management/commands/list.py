from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from sessions_app.analysis.audit.kinds import Verification
from sessions_app.formatting import times
from sessions_app.formatting.money import dollars
from sessions_app.lib.paths import base_name
from sessions_app.management.arguments import add_filter_arguments, valid_text
from sessions_app.management.reading import ReadingCommand, cut_to_width, local_time, one_line, source_at_machine
from sessions_app.models import qualified_id
from sessions_app.queries.errors import NO_SESSIONS_YET
from sessions_app.queries.filters import short_ids
from sessions_app.queries.sessions import HAS_COLUMNS, SORTS, SessionFilter
from sessions_app.queries.stored_sessions import has_sessions
from sessions_app.serializers.sessions import SessionList, SessionOut, session_list
from sessions_app.transcript import Status

MAX_PROJECT_WIDTH = 20
HEADINGS = ("ID", "SOURCE", "STARTED", "STATUS", "ACTIVE", "CHECKS", "PROBLEMS", "FILES", "COST", "PROJECT", "TITLE")
NUMBER_COLUMNS = ("ACTIVE", "PROBLEMS", "FILES", "COST")
LEAST_NEEDED_FIRST = ("ACTIVE", "SOURCE", "PROBLEMS", "PROJECT", "STARTED", "FILES", "STATUS", "COST", "CHECKS")
NOTHING = "-"


class Command(ReadingCommand):
    help = "List sessions, newest first."
    examples = ("list --project shop --status failed", "list --sort tokens -n 5", "list --since 2026-09-01 --json")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("words", nargs="*", type=valid_text, metavar="WORD", help="of the title, id or directory")
        add_filter_arguments(parser)
        parser.add_argument("--status", choices=[status.value for status in Status])
        parser.add_argument("--verification", choices=[state.value for state in Verification], help="test evidence")
        parser.add_argument("--has", choices=list(HAS_COLUMNS))
        parser.add_argument("--model", type=valid_text)
        parser.add_argument("--branch", type=valid_text, help="a Git branch that it was on, or committed to")
        parser.add_argument("--starred", action="store_true", help="only starred sessions")
        parser.add_argument("--children", action="store_true", default=None, help="add subagents")
        parser.add_argument("--sort", choices=list(SORTS), default="started_at", help="highest first")
        parser.add_argument("--reverse", action="store_true", help="lowest first")

    def load_data(self, **options: Any) -> SessionList:
        filter_options = (
            "source",
            "machine",
            "owner",
            "project",
            "model",
            "branch",
            "status",
            "verification",
            "has",
            "starred",
            "children",
        )
        session_filter = SessionFilter(
            **{name: options[name] for name in filter_options},
            q=" ".join(options["words"]),
            started_after=options["since"],
            started_before=options["until"],
        )
        sort = options["sort"] if options["reverse"] else f"-{options['sort']}"
        return session_list(session_filter, sort, options["cursor"], options["limit"])

    def format_lines(self, data: SessionList, **options: Any) -> Iterator[str]:
        sessions = data["items"]
        if not sessions:
            self.print_note("No session matches." if has_sessions() else NO_SESSIONS_YET)
            return
        short_id_by_key = short_ids(session["id"] for session in sessions)
        rows = [
            (qualified_id(session.get("owner"), short_id_by_key[session["id"]]), *_cells(session))
            for session in sessions
        ]
        right_aligned = [HEADINGS.index(name) for name in NUMBER_COLUMNS]
        droppable = [HEADINGS.index(name) for name in LEAST_NEEDED_FIRST]
        yield from self.format_table(HEADINGS, rows, right_aligned, droppable)
        if data["next_cursor"]:
            self.print_note(f"{len(sessions)} of {data['total']}. For more, add: --cursor {data['next_cursor']}")


def _cells(session: SessionOut) -> tuple[str, ...]:
    """Return the cells that follow the id."""
    counts = session["counts"]
    return (
        source_at_machine(session["source"], session["machine"]),
        local_time(session["started_at"]),
        session["status"],
        times.duration(session["time_ms"]["active"]),
        NOTHING if session["verification"] == Verification.NONE else session["verification"],
        str(counts["problems"] or NOTHING),
        str(counts["changed_files"] or NOTHING),
        _cost(session),
        cut_to_width(one_line(base_name(session["project"] or "")), MAX_PROJECT_WIDTH),
        session["title"] or "",
    )


def _cost(session: SessionOut) -> str:
    """Return the estimated cost. A plus marks one that lacks the calls of an unpriced model."""
    if session["cost_usd"] is None:
        return "unpriced" if session["unpriced_models"] else NOTHING
    return f"~{dollars(session['cost_usd'])}{'+' if session['unpriced_models'] else ''}"
