from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from sessions_app.formatting import numbers, times
from sessions_app.formatting.recurring_failures import fix_labels
from sessions_app.lib.escapes import printable
from sessions_app.management.arguments import add_filter_arguments
from sessions_app.management.reading import ReadingCommand, one_line
from sessions_app.models import qualified_id
from sessions_app.queries.errors import NO_SESSIONS_YET
from sessions_app.queries.projects import project_names
from sessions_app.queries.recurring_failures import FailureFilter
from sessions_app.queries.stored_sessions import has_sessions
from sessions_app.serializers.common import Items
from sessions_app.serializers.failures import FailureOut, OwnerFailuresOut, failure_list, owner_list

INDENT = "  "
# The empty last column takes the place of the one that a table cuts to fit.
OWNER_HEADINGS = ("OWNER", "FAILURES", "SESSIONS", "CALLS", "TIME LOST", "TOKENS LOST", "")


class Command(ReadingCommand):
    help = "List the failures that recur across sessions, and what made each work. Those in most sessions come first."
    examples = ("failures", "failures --project shop --since 2026-09-01", "failures --project shop -n 5 --notes")

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_filter_arguments(parser)
        parser.add_argument("--notes", action="store_true", help="print each as a short note for AGENTS.md")
        parser.add_argument("--by", choices=["owner"], help="on a team hub, add them up for each member")

    def load_data(self, **options: Any) -> Items[FailureOut] | Items[OwnerFailuresOut]:
        names = ("source", "project", "machine", "since", "until", "owner")
        chosen = FailureFilter(*(options[name] for name in names))
        return owner_list(chosen) if options["by"] else failure_list(chosen, options["cursor"], options["limit"])

    def format_lines(self, data: Items[Any], **options: Any) -> Iterator[str]:
        if options["by"] and data["items"]:
            rows = list(map(_owner_row, data["items"]))
            yield from self.format_table(OWNER_HEADINGS, rows, right_aligned=range(1, len(OWNER_HEADINGS) - 1))
            return
        for index, group in enumerate(data["items"]):
            if options["notes"]:
                yield printable(group["note"])
                continue
            if index > 0:
                yield ""
            yield f"{self.bold(one_line(group['title']))}  {_totals(group)}"
            yield from (INDENT + self.cut_to_fit(one_line(line), len(INDENT)) for line in _details(group))
        if data["next_cursor"]:
            self.print_note(f"For more, add: --cursor {data['next_cursor']}")
        elif not has_sessions():
            self.print_note(NO_SESSIONS_YET)
        elif not data["items"]:
            self.print_note("No failure has happened in more than one session.")


def _owner_row(totals: OwnerFailuresOut) -> tuple[str, ...]:
    counts = map(numbers.count, (totals["failures"], totals["sessions"], totals["count"]))
    lost = (times.duration(totals["lost_ms"]), numbers.short(totals["lost_tokens"]))
    return totals["owner"] or "(none)", *counts, *(figure or "-" for figure in lost), ""


def _totals(group: FailureOut) -> str:
    """Return a text such as "7 times in 3 sessions, lost 42 s and 310k tokens"."""
    tokens = f"{numbers.short(group['lost_tokens'])} tokens" if group["lost_tokens"] else ""
    lost = " and ".join(filter(None, (times.duration(group["lost_ms"]), tokens)))
    seen = f"{numbers.count(group['count'])} times in {numbers.count(group['sessions'])} sessions"
    return f"{seen}, lost {lost}" if lost else seen


def _details(group: FailureOut) -> Iterator[str]:
    yield group["signature"]
    if group["projects"]:
        yield f"In {', '.join(project_names().get(project, project) for project in group['projects'])}"
    for example in group["examples"][:1]:
        session_id = qualified_id(example.get("owner"), example["session_id"])
        yield f"Last in {session_id}: {example['subject'] or example['tool']}"
    for fix in group["fixes"]:
        yield f"{fix_labels()[fix['kind']]}: {fix['text']}".removesuffix(": ")
