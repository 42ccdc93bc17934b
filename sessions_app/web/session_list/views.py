from itertools import chain, groupby
from typing import NamedTuple

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from sessions_app.agents import usual_folders
from sessions_app.formatting import times
from sessions_app.formatting.audit import verification_labels
from sessions_app.models import Session
from sessions_app.queries.costs import session_costs
from sessions_app.queries.errors import AmbiguousSessionError, NoSuchSessionError
from sessions_app.queries.git import recent_branches
from sessions_app.queries.library import distinct_values
from sessions_app.queries.projects import project_names
from sessions_app.queries.session_list import load_session_list
from sessions_app.queries.sessions import SessionFilter, find_session
from sessions_app.web.common import handle_errors, int_param, render_page
from sessions_app.web.filters import checked_time_range, filter_choices
from sessions_app.web.session_list import orders

# This machine's name is empty, but an empty choice in the menu means every machine.
THIS_MACHINE = "."
# Each of these parameters sets the field of SessionFilter that has the same name.
PLAIN_FILTERS = ("q", "project", "source", "owner", "status", "verification", "has", "file", "model", "branch")
ALL_FILTERS = (*PLAIN_FILTERS, "machine", "starred", "from", "to")


class Heading(NamedTuple):
    text: str = ""
    detail: str = ""


@require_safe
@handle_errors
def session_list_page(request: HttpRequest) -> HttpResponse:
    """Show the sessions that match the filters, or a welcome page if the store has no sessions."""
    sort = request.GET.get("sort") or orders.DEFAULT_SORT
    grouping = _grouping(request.GET.get("group"), sort)
    page_number = int_param(request, "page") or 1
    group_by = grouping if grouping in ("project", "owner") else None
    listing = load_session_list(_session_filter(request), sort, page_number, group_by=group_by)
    context = {
        "listing": listing,
        "groups": _group_sessions(listing.sessions, grouping),
        "costs": session_costs(chain(listing.live, listing.sessions, *listing.subagents.values())),
        "sort": sort,
        "orders": orders,
        "grouping": grouping,
        "picked": _picked_session(request),
        "set_filters": [name for name in ALL_FILTERS if request.GET.get(name)],
        "evidence_options": _evidence_options(),
        "branch_options": recent_branches(),
        "machine_options": _machine_options(),
        **filter_choices(request, listing.project_totals),
    }
    if not context["sources"]:
        context["usual_folders"] = usual_folders()
    return render_page(request, "sessions.html", context)


def _session_filter(request: HttpRequest) -> SessionFilter:
    params = request.GET
    start, end = checked_time_range(request)
    machine = params.get("machine") or None
    return SessionFilter(
        **{name: params[name] for name in PLAIN_FILTERS if params.get(name)},  # type: ignore[arg-type]
        machine="" if machine == THIS_MACHINE else machine,
        starred="starred" in params,
        started_after=start,
        started_before=end,
        children=True if params.get("q") else None,  # a filter by words finds subagents too
    )


def _picked_session(request: HttpRequest) -> Session | None:
    """Return the session that waits for another to be compared with. An id that names no one session is ignored."""
    key = request.GET.get("compare")
    try:
        return find_session(key, request.GET.get("compare_source")) if key else None
    except (NoSuchSessionError, AmbiguousSessionError):
        return None


def _grouping(wanted: str | None, sort: str) -> str:
    """Return "day", "project", "owner" or "none"."""
    if wanted in ("project", "owner", "none"):
        return wanted
    # In any other order, the sessions of one day are not next to each other.
    return "day" if sort.endswith("started_at") else "none"


def _group_sessions(sessions: list[Session], grouping: str) -> list[tuple[Heading, list[Session]]]:
    """Split sorted sessions into groups by day, project or owner, each with its heading."""
    names = project_names()

    def heading_of(session: Session) -> Heading:
        if grouping == "day":
            return Heading(times.day(session.started_at))
        if grouping == "project":
            return Heading(names.get(session.project) or _("No project"), session.project)
        if grouping == "owner":
            return Heading(session.owner or _("No member"))
        return Heading()

    return [(heading, list(members)) for heading, members in groupby(sessions, heading_of)]


def _evidence_options() -> list[tuple[str, str]]:
    """Return the options of the test evidence menu. Its "Failed" must not look like that of the status menu."""
    return [(state, _("Tests: %(state)s") % {"state": label}) for state, label in verification_labels().items()]


def _machine_options() -> list[tuple[str, str]]:
    """Return the values and labels of the machine menu, or none if all sessions come from this machine."""
    others = [(name, name) for name in distinct_values("machine") if name]
    return [(THIS_MACHINE, _("This machine")), *others] if others and not settings.IS_HUB else others
