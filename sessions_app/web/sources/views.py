from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from sessions_app.formatting.links import with_query
from sessions_app.ingest.folders import followed_folders
from sessions_app.ingest.run import ingest
from sessions_app.queries import library
from sessions_app.queries.peers import peers_with_session_counts
from sessions_app.queries.stored_sessions import count_missing_logs
from sessions_app.web.common import render_page


@require_safe
def sources_page(request: HttpRequest) -> HttpResponse:
    """Show the imported folders, the files that could not be read, and the other machines."""
    context = {
        "folders": library.folder_reports(),
        "peers": peers_with_session_counts(),
        "absent_folders": library.absent_folders(),
        "damaged_sessions": list(library.damaged_sessions()[: library.MAX_LISTED_FILES]),
        "missing_log_count": count_missing_logs(),
    }
    return render_page(request, "sources.html", context)


@require_POST
def rescan(request: HttpRequest) -> HttpResponse:
    """Import what has changed, then go back to the Sources page, or to the home page if the request came from it."""
    report = ingest(followed_folders())
    if "first" in request.POST:
        return HttpResponseRedirect(reverse("sessions"))
    # The counts are strings, because with_query would leave out a 0.
    counts = {name: str(report.counts[name]) for name in ("new", "updated", "unchanged")}
    return HttpResponseRedirect(with_query(reverse("sources"), **counts))
