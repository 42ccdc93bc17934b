from itertools import chain, groupby

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from sessions_app.agents import usual_folders
from sessions_app.formatting import times
from sessions_app.models import Session
from sessions_app.queries import library
from sessions_app.queries.costs import session_costs
from sessions_app.queries.sessions import SessionFilter
from sessions_app.web.common import handle_errors, int_param, render_page, time_range
from sessions_app.web.filters import filter_choices

# This machine's name is empty, but an empty choice in the menu means every machine.
THIS_MACHINE = "."
COLUMNS_SORTED_ASCENDING_FIRST = ("title", "project", "source")


@require_safe
@handle_errors
def session_list_page(request: HttpRequest) -> HttpResponse:
    """Show the sessions that match the filters, or a welcome page if the store has no sessions."""
    sort = request.GET.get("sort") or "-started_at"
    grouping = request.GET.get("group", "day")
    if grouping == "day" and not sort.endswith("started_at"):
        grouping = "none"  # in any other order, the sessions of one day are not next to each other
    page_number = int_param(request, "page") or 1
    listing = library.load_session_list(_session_filter(request), sort, page_number, by_project=grouping == "project")
    context = {
        "listing": listing,
        "groups": _group_sessions(listing.sessions, grouping),
        "costs": session_costs(chain(listing.live, listing.sessions, *listing.subagents.values())),
        "sort": sort,
        "sort_after_click": _sort_after_click,
        "grouping": grouping,
        "machine_options": _machine_options(),
        **filter_choices(),
    }
    if not context["sources"]:
        context["usual_folders"] = usual_folders()
    return render_page(request, "sessions.html", context)


def _session_filter(request: HttpRequest) -> SessionFilter:
    params = request.GET
    start, end = time_range(request)
    machine = params.get("machine") or None
    return SessionFilter(
        source=params.get("source"),
        machine="" if machine == THIS_MACHINE else machine,
        project=params.get("project"),
        model=params.get("model"),
        status=params.get("status"),
        verification=params.get("verification"),
        file=params.get("file"),
        has=params.get("has"),
        q=params.get("q"),
        starred="starred" in params,
        started_after=start,
        started_before=end,
        children=bool(params.get("q")),  # a filter by words finds subagents too
    )


def _group_sessions(sessions: list[Session], grouping: str) -> list[tuple[str, list[Session]]]:
    """Split sorted sessions into groups by day or by project, each with its heading."""

    def heading_of(session: Session) -> str:
        if grouping == "day":
            return times.day(session.started_at)
        return session.project if grouping == "project" else ""

    return [(heading, list(members)) for heading, members in groupby(sessions, heading_of)]


def _sort_after_click(column: str, current_sort: str) -> str:
    """Return the `sort` parameter that a click on a column's heading sets. A second click reverses the order."""
    first, second = f"-{column}", column
    if column in COLUMNS_SORTED_ASCENDING_FIRST:
        first, second = second, first
    return second if current_sort == first else first


def _machine_options() -> list[tuple[str, str]]:
    """Return the values and labels of the machine menu, or none if all sessions come from this machine."""
    others = [(name, name) for name in library.distinct_values("machine") if name]
    return [(THIS_MACHINE, _("This machine")), *others] if others else []
