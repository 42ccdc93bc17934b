from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from sessions_app.queries.prompts import first_prompts
from sessions_app.queries.sessions import SessionFilter
from sessions_app.queries.terms import SearchQuery
from sessions_app.web.common import handle_errors, int_param, render_page
from sessions_app.web.filters import checked_time_range, filter_choices, period_starts


@require_safe
@handle_errors
def prompts_page(request: HttpRequest) -> HttpResponse:
    """Show each session's first prompt. The `unfiled` parameter keeps only the sessions that have no project."""
    params = request.GET
    start, end = checked_time_range(request)
    query = SearchQuery(params.get("q", ""))
    session_filter = SessionFilter(
        source=params.get("source"),
        owner=params.get("owner"),
        project=params.get("project"),
        started_after=start,
        started_before=end,
    )
    prompts = first_prompts(session_filter, query, int_param(request, "page") or 1, unfiled="unfiled" in params)
    context = {"prompts": prompts, "query": query, "period_starts": period_starts(), **filter_choices(request)}
    return render_page(request, "prompts.html", context)
