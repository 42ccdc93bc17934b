from datetime import date
from typing import Annotated

from pydantic import Field

from sessions_app.analysis.masking.masker import Masker
from sessions_app.mcp.budget import count_fitting, shorten
from sessions_app.mcp.tools.parameters import MAX_ITEMS, Cursor, Limit, Project, Source, checked_source
from sessions_app.queries.paging import decode_cursor, encode_cursor
from sessions_app.queries.usage import UsageFilter, UsageTotals, usage_report
from sessions_app.serializers.usage import Grouping, totals_out
from sessions_app.transcript import Json

NAME_TOKENS = 60


def usage(
    by: Grouping = "day",
    since: Annotated[date | None, Field(description="The first day.")] = None,
    until: Annotated[date | None, Field(description="The last day.")] = None,
    project: Project = "",
    source: Source = "",
    limit: Limit = 14,
    cursor: Cursor = "",
) -> Json:
    """Add up the estimated cost in US dollars, the tokens, the time and the tool calls of past sessions.

    Use it for questions such as "what did this project cost last week?". Returns the total, and a row for each day
    (the latest first) or each model, agent or project (the most expensive first). For one session use show_session.
    """
    report = usage_report(UsageFilter(since, until, checked_source(source), project), None)
    groups = sorted(report.days.items(), reverse=True) if by == "day" else report.ranked(f"{by}s", "cost")
    start = max(decode_cursor(cursor, int)[0], 0) if cursor else 0
    items = [
        {"quoted": {by: shorten(Masker().text(str(name)), NAME_TOKENS)}, **_describe(totals)}
        for name, totals in groups[start : start + min(limit, MAX_ITEMS)]
    ]
    end = start + count_fitting(items)
    return {
        "total": _describe(report.total),
        "items": items[: end - start],
        "next_cursor": encode_cursor(end) if end < len(groups) else None,
        "url": "/usage/",
    }


def _describe(totals: UsageTotals) -> Json:
    """The models without a price are only counted, because there can be many."""
    figures: Json = dict(totals_out(totals))
    return figures | {"unpriced_models": len(figures["unpriced_models"]) or None}
