from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from sessions_app.formatting import times
from sessions_app.lib.paths import base_name
from sessions_app.management.reading import ReadingCommand, add_scope, local_time, typed
from sessions_app.queries.filters import short_ids
from sessions_app.queries.sessions import SORTS, SessionFilter, watermark
from sessions_app.serializers.sessions import SessionList, session_list
from sessions_app.transcript import Status

MOST_PROJECT = 20  # characters


class Command(ReadingCommand):
    help = "List sessions, newest first."
    examples = ("list --project shop --status failed", "list --sort tokens -n 5", "list --since 2026-09-01 --json")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("words", nargs="*", type=typed, metavar="WORD", help="of the title, id or directory")
        add_scope(parser, limit=100)
        parser.add_argument("--status", choices=[status.value for status in Status])
        parser.add_argument("--model", type=typed)
        parser.add_argument("--starred", action="store_true", help="only starred sessions")
        parser.add_argument("--children", action="store_true", help="add subagents")
        parser.add_argument("--sort", choices=list(SORTS), default="started_at", help="highest first")
        parser.add_argument("--reverse", action="store_true", help="lowest first")

    def answer(self, **options: Any) -> SessionList:
        names = ("source", "machine", "project", "model", "status", "starred", "children")
        chosen = SessionFilter(
            **{name: options[name] for name in names},
            q=" ".join(options["words"]),
            started_after=options["since"],
            started_before=options["until"],
        )
        sort = options["sort"] if options["reverse"] else f"-{options['sort']}"
        return session_list(chosen, sort, options["cursor"], options["limit"])

    def tell(self, answer: SessionList, **options: Any) -> Iterator[str]:
        if not (sessions := answer["items"]):
            self.note("No session matches." if watermark() else "No sessions yet. Import them with: dshviz ingest")
            return
        ids = short_ids(session["id"] for session in sessions)
        rows = [
            (
                ids[session["id"]],
                "@".join(filter(None, (session["source"], session["machine"]))),
                local_time(session["started_at"]),
                session["status"],
                times.duration(session["time_ms"]["active"]),
                base_name(session["cwd"] or "")[:MOST_PROJECT],
                session["title"] or "",
            )
            for session in sessions
        ]
        yield from self.table(("ID", "SOURCE", "STARTED", "STATUS", "ACTIVE", "PROJECT", "TITLE"), rows, right=[4])
        if answer["next_cursor"]:
            self.note(f"{len(sessions)} of {answer['total']}. For more, add: --cursor {answer['next_cursor']}")
