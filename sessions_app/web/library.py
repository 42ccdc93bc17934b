"""Pages across sessions."""

from itertools import chain, groupby
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.views.decorators.http import require_POST, require_safe

from sessions_app.agents import usual_folders
from sessions_app.formatting import times
from sessions_app.formatting.links import with_query
from sessions_app.ingest.folders import followed_folders
from sessions_app.ingest.run import ingest
from sessions_app.models import Session
from sessions_app.queries import library
from sessions_app.queries.costs import session_costs
from sessions_app.queries.peers import peer_reports
from sessions_app.queries.search import EventFilter, search
from sessions_app.queries.sessions import SessionFilter, find_session
from sessions_app.queries.terms import Query
from sessions_app.web.common import explained, integer, page, pulse_token, scope_choices, time_range

HITS, HITS_PER_SESSION = 60, 5


@require_safe
@explained
def sessions(request: HttpRequest) -> HttpResponse:
    given, (start, end) = request.GET, time_range(request)
    texts: dict[str, Any] = {name: given.get(name) for name in ("source", "project", "model", "status", "q")}
    # An empty choice means every machine, so a dot stands for this one.
    texts["machine"] = {"": None, ".": ""}.get(given.get("machine", ""), given.get("machine"))
    texts |= {name: given.get(name) for name in ("verification", "file", "has")}
    # Looking for something finds subagents too.
    chosen = SessionFilter(
        **texts, started_after=start, started_before=end, starred="starred" in given, children=bool(given.get("q"))
    )
    sort, grouping = given.get("sort") or "-started_at", given.get("group", "day")
    if grouping == "day" and not sort.endswith("started_at"):
        grouping = "none"
    listing = library.listing(chosen, sort, integer(request, "page") or 1, by_project=grouping == "project")

    def heading(session: Session) -> str:
        return {"day": times.day(session.started_at), "project": session.project}.get(grouping, "")

    groups = [(name, list(members)) for name, members in groupby(listing.sessions, heading)]
    context = {"listing": listing, "groups": groups, "sort": sort, "grouping": grouping, **scope_choices()}
    context["machines"] = [name for name in library.values_of("machine") if name]
    context["costs"] = session_costs(chain(listing.live, listing.sessions, *listing.subagents.values()))
    if not context["sources"]:
        context["looked"] = usual_folders()
    return page(request, "sessions.html", context)


@require_safe
@explained
def hits(request: HttpRequest) -> HttpResponse:
    given, query = request.GET, Query(request.GET.get("q", ""))
    within = find_session(given["session"], given.get("source")) if given.get("session") else None
    if within:
        among = Session.objects.filter(pk=within.pk)
    else:
        among = SessionFilter(source=given.get("source"), project=given.get("project"), children=True).sessions()
    only = EventFilter(given.getlist("kind"), *time_range(request))
    per_session = None if within else HITS_PER_SESSION
    results = search(query, among, only, given.get("cursor"), HITS, per_session=per_session, inherited=bool(within))
    groups = [(session, list(found)) for session, found in groupby(results.items, lambda hit: hit.session)]
    return page(
        request,
        "search.html",
        {"query": query, "results": results, "groups": groups, "within": within, **scope_choices()},
    )


@require_safe
def sources(request: HttpRequest) -> HttpResponse:
    followed_folders()  # so that an agent's folder shows before its first import
    context = {
        "folders": library.folder_reports(),
        "peers": peer_reports(),
        "absent": library.absent_folders(),
        "damaged": library.damaged_sessions()[: library.MOST_LISTED_FILES],
        "missing": Session.objects.filter(missing=True).count(),
    }
    return page(request, "sources.html", context)


@require_POST
def rescan(request: HttpRequest) -> HttpResponse:
    report = ingest(followed_folders())
    counts = {name: str(report.counts[name]) for name in ("new", "updated", "unchanged")}
    return HttpResponseRedirect("/" if "first" in request.POST else with_query("/sources/", **counts))


@require_safe
def pulse(request: HttpRequest) -> HttpResponse:
    return HttpResponse(pulse_token(), content_type="text/plain", headers={"Cache-Control": "no-store"})
