import re

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from sessions_app.queries.projects import project_names
from sessions_app.queries.recurring_failures import (
    FailureFilter,
    describe_groups,
    find_groups,
    rank_groups,
    totals_by_owner,
)
from sessions_app.web.common import handle_errors, int_param, render_page
from sessions_app.web.filters import checked_time_range, filter_choices, period_starts

PAGE_SIZE = 20
GROUP_KEY = re.compile(r"[0-9a-f]{15}")


@require_safe
@handle_errors
def failures_page(request: HttpRequest) -> HttpResponse:
    """Show the recurring failures, or only the one that the `id` parameter names."""
    params = request.GET
    if key := params.get("id"):
        groups = find_groups([int(key, 16)]) if GROUP_KEY.fullmatch(key) else []
        context = {"groups": groups, "single": True, "project_names": project_names()}
        return render_page(request, "failures.html", context, 200 if groups else 404)
    start, end = checked_time_range(request)
    chosen = FailureFilter(params.get("source"), params.get("project"), start=start, end=end, owner=params.get("owner"))
    failures = chosen.failures()
    page = Paginator(rank_groups(failures), PAGE_SIZE).get_page(int_param(request, "page") or 1)
    context = {
        "groups": describe_groups(list(page), failures),
        "page": page,
        "by_owner": totals_by_owner(failures) if params.get("group") == "owner" else None,
        "period_starts": period_starts(),
        **filter_choices(request),
    }
    return render_page(request, "failures.html", context)
