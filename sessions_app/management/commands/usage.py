from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from datetime import date
from typing import Any, get_args

from sessions_app.formatting import labels, numbers, times
from sessions_app.formatting.money import cost_text, dollar_parts, why_unpriced
from sessions_app.management.arguments import add_owner_argument, add_source_argument, valid_text
from sessions_app.management.reading import ReadingCommand, one_line
from sessions_app.queries.errors import NO_SESSIONS_YET
from sessions_app.queries.stored_sessions import has_sessions
from sessions_app.queries.usage import UsageFilter, UsageTotals, usage_report
from sessions_app.serializers.usage import Grouping, UsageOut, usage_out

HEADINGS = ("SESSIONS", "COST", "TOKENS", "WORKING", "FAILED CALLS")


class Command(ReadingCommand):
    help = "Add up cost, tokens and time, by day, model, agent, project or owner."
    examples = ("usage", "usage --by model --since 2026-09-01", "usage --by project --source codex --json")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--by", choices=get_args(Grouping), default="day", help="default: %(default)s")
        parser.add_argument("--since", type=_parse_date, metavar="DATE", help="the first day")
        parser.add_argument("--until", type=_parse_date, metavar="DATE", help="the last day")
        add_source_argument(parser)
        parser.add_argument("--project", type=valid_text, metavar="DIR", help="a directory, or just its last name")
        add_owner_argument(parser)
        parser.add_argument("--model", type=valid_text, help="only this model")

    def load_data(self, **options: Any) -> UsageOut:
        names = ("since", "until", "source", "project", "model", "owner")
        usage_filter = UsageFilter(*(options[name] for name in names))
        self.report = usage_report(usage_filter, times.viewer_zone.get())
        group_count = len(getattr(self.report, f"{options['by']}s"))
        return usage_out(self.report, options["by"], None, max(group_count, 1))

    def format_lines(self, data: UsageOut, **options: Any) -> Iterator[str]:
        total = self.report.total
        if not total.sessions:
            self.print_note("No usage matches." if has_sessions() else NO_SESSIONS_YET)
            return
        by = options["by"]
        groups = sorted(self.report.days.items()) if by == "day" else self.report.ranked(f"{by}s", "cost")
        rows = [_row(str(key) or "(none)", totals) for key, totals in [*groups, ("TOTAL", total)]]
        # The empty last column takes the place of the one that a table cuts to fit, so every figure is aligned.
        yield from self.format_table((by.upper(), *HEADINGS, ""), rows, right_aligned=range(1, len(HEADINGS) + 1))
        if total.cost.usd:
            parts = dollar_parts(total.cost.usd_by_kind)
            yield ""
            yield "By kind: " + ", ".join(f"{labels.token_parts()[kind].lower()} {usd}" for kind, usd in parts.items())
            self.print_note("Costs are estimates in US dollars, and not a bill.")
        for missing in sorted(total.cost.missing):
            self.print_note(one_line(f"Unpriced: {missing.model or '?'}. {why_unpriced(missing)}"))


def _row(name: str, totals: UsageTotals) -> tuple[str, ...]:
    figures = (
        numbers.count(len(totals.sessions)),
        cost_text(totals.cost),
        numbers.short(totals.tokens),
        times.duration(totals.working_ms),
        f"{totals.failed_tool_calls:,}/{totals.tool_calls:,}",
    )
    return name, *(figure or "-" for figure in figures), ""


def _parse_date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a date such as 2026-09-14") from None
