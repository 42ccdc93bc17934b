from itertools import groupby

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from sessions_app.queries.search import EventFilter, search
from sessions_app.queries.sessions import SessionFilter, find_session
from sessions_app.queries.stored_sessions import queryset_of
from sessions_app.queries.terms import SearchQuery
from sessions_app.web.common import handle_errors, render_page, time_range
from sessions_app.web.filters import filter_choices

HITS_PER_PAGE = 60
MAX_HITS_PER_SESSION = 5


@require_safe
@handle_errors
def search_page(request: HttpRequest) -> HttpResponse:
    """Show the events that match `q`, grouped by session. The `session` parameter limits the search to one."""
    params = request.GET
    query = SearchQuery(params.get("q", ""))
    only_session = find_session(params["session"], params.get("source")) if params.get("session") else None
    if only_session:
        sessions = queryset_of(only_session)
    else:
        sessions = SessionFilter(source=params.get("source"), project=params.get("project"), children=True).sessions()
    results = search(
        query,
        sessions,
        EventFilter(params.getlist("kind"), *time_range(request)),
        params.get("cursor"),
        HITS_PER_PAGE,
        per_session=None if only_session else MAX_HITS_PER_SESSION,
        inherited=bool(only_session),
    )
    groups = [(session, list(hits)) for session, hits in groupby(results.items, lambda hit: hit.session)]
    context = {"query": query, "results": results, "groups": groups, "only_session": only_session}
    return render_page(request, "search.html", context | filter_choices())
