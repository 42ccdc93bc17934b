"""The Usage and Prompts pages."""

from datetime import date, timedelta

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from sessions_app.formatting import times
from sessions_app.formatting.money import why_unpriced
from sessions_app.models import Session
from sessions_app.queries.errors import BadRequestError
from sessions_app.queries.paging import page_count
from sessions_app.queries.prompts import first_prompts
from sessions_app.queries.sessions import SessionFilter
from sessions_app.queries.terms import Query
from sessions_app.queries.usage import MEASURES, UsageFilter, usage_report
from sessions_app.web.common import explained, integer, page, scope_choices, time_range
from sessions_app.web.usage.chart import DayChart, figure, measure_names

SESSIONS_PER_PAGE = 20


def _range(request: HttpRequest) -> tuple[int | None, int | None]:
    start, end = time_range(request)
    for name, moment in (("from", start), ("to", end)):
        if request.GET.get(name) and moment is None:
            raise BadRequestError(_("%(name)s must be a date such as 2026-03-09.") % {"name": name})
    return start, end


def _choices() -> dict[str, object]:
    recent = {days: (times.today() - timedelta(days - 1)).isoformat() for days in (1, 7, 30)}
    return {**scope_choices(), "recent": recent}


def _day(ms: int | None) -> date | None:
    return times.local(ms).date() if ms else None


@require_safe
@explained
def usage(request: HttpRequest) -> HttpResponse:
    given, (start, end) = request.GET, _range(request)
    chosen = UsageFilter(_day(start), _day(end), given.get("source"), given.get("project"), given.get("model"))
    report = usage_report(chosen, times.viewer_zone.get())
    measure = given.get("measure") or ("tokens" if report.total.cost.usd is None else "cost")
    if measure not in MEASURES:
        raise BadRequestError(_("measure must be one of %(names)s.") % {"names": ", ".join(MEASURES)})

    ranked = report.ranked("sessions", measure)
    pages = page_count(len(ranked), SESSIONS_PER_PAGE)
    number = min(integer(request, "page") or 1, pages)
    shown = ranked[(number - 1) * SESSIONS_PER_PAGE : number * SESSIONS_PER_PAGE]
    sessions = Session.objects.in_bulk([pk for pk, _tally in shown])
    context = {
        "report": report,
        "measure": measure,
        "measures": measure_names(measure),
        "why_unpriced": why_unpriced,
        "figure": figure,
        "chart": DayChart(report.days, chosen.first, chosen.last, measure) if report.days else None,
        "sessions": [(sessions[pk], tally) for pk, tally in shown if pk in sessions],
        "page": number,
        "pages": pages,
    }
    return page(request, "usage.html", context | _choices())


@require_safe
@explained
def prompts(request: HttpRequest) -> HttpResponse:
    given, (start, end), query = request.GET, _range(request), Query(request.GET.get("q", ""))
    chosen = SessionFilter(given.get("source"), project=given.get("project"), started_after=start, started_before=end)
    archive = first_prompts(chosen, query, integer(request, "page") or 1, unfiled="unfiled" in given)
    return page(request, "prompts.html", {"archive": archive, "query": query, **_choices()})
