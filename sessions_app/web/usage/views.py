from datetime import date

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from sessions_app.formatting import times
from sessions_app.queries.errors import BadRequestError
from sessions_app.queries.paging import numbered_page
from sessions_app.queries.stored_sessions import sessions_by_id
from sessions_app.queries.usage import MEASURES, UsageFilter, usage_report
from sessions_app.web.common import handle_errors, int_param, render_page
from sessions_app.web.filters import checked_time_range, filter_choices, period_starts
from sessions_app.web.usage.chart import UsageChart, stack_choices
from sessions_app.web.usage.measures import format_measure, measure_labels

SESSIONS_PER_PAGE = 20


@require_safe
@handle_errors
def usage_page(request: HttpRequest) -> HttpResponse:
    """Show one measure, such as cost, by day, model, agent, project and session."""
    params = request.GET
    start, end = checked_time_range(request)
    first_day, last_day = _local_date(start), _local_date(end)
    usage_filter = UsageFilter(first_day, last_day, *map(params.get, ("source", "project", "model", "owner")))
    report = usage_report(usage_filter, times.viewer_zone.get())
    default_measure = "tokens" if report.total.cost.usd is None else "cost"
    measure = params.get("measure") or default_measure
    if measure not in MEASURES:
        raise BadRequestError(_("measure must be one of %(names)s.") % {"names": ", ".join(MEASURES)})

    ranked = report.ranked("sessions", measure)
    page = numbered_page(int_param(request, "page") or 1, len(ranked), SESSIONS_PER_PAGE)
    on_this_page = ranked[page.rows]
    sessions = sessions_by_id(int(pk) for pk, _totals in on_this_page)
    context = {
        "report": report,
        "measure": measure,
        "measures": measure_labels(measure),
        "format_measure": format_measure,
        "chart": UsageChart(report, first_day, last_day, measure, params.get("stack")) if report.days else None,
        "stack_choices": stack_choices(measure),
        "sessions": [(sessions[int(pk)], totals) for pk, totals in on_this_page if pk in sessions],
        "page_number": page.number,
        "total_pages": page.page_count,
        "period_starts": period_starts(),
        **filter_choices(request),
    }
    return render_page(request, "usage.html", context)


def _local_date(ms: int | None) -> date | None:
    return times.local_datetime(ms).date() if ms else None
