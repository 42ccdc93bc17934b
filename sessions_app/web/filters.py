"""The filters that the pages across sessions share: project, agent, member and period."""

from collections.abc import Mapping
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest
from django.utils.translation import gettext as _

from sessions_app.formatting import times
from sessions_app.queries.errors import BadRequestError
from sessions_app.queries.library import distinct_values
from sessions_app.queries.projects import matching_projects, project_names
from sessions_app.web.common import time_range

PERIOD_DAYS = (1, 7, 30)


def filter_choices(request: HttpRequest, session_counts: Mapping[str, int] | None = None) -> dict[str, object]:
    """Return the projects' names, the options of their menu, and the agents and members that have sessions.

    With `session_counts`, each option shows its project's number of sessions.
    """
    names = project_names()
    given = request.GET.get("project", "")
    chosen = matching_projects(given) if given else []
    options = []
    for project, name in sorted(names.items(), key=lambda item: item[1].casefold()):
        label = name if session_counts is None else f"{name} ({session_counts.get(project, 0)})"
        # The address may name the project by its last name, and the menu must show it as chosen then too.
        options.append((given if chosen == [project] else project, label))
    if len(chosen) > 1:
        options.insert(0, (given, _("%(name)s (%(count)s projects)") % {"name": given, "count": len(chosen)}))
    owners = [(name, name) for name in distinct_values("owner") if name] if settings.IS_HUB else []
    return {"project_names": names, "project_options": options, "sources": distinct_values("source"), "owners": owners}


def period_starts() -> dict[int, str]:
    """Return the first date of each period that ends today, by the period's length in days."""
    return {days: (times.today() - timedelta(days - 1)).isoformat() for days in PERIOD_DAYS}


def checked_time_range(request: HttpRequest) -> tuple[int | None, int | None]:
    """Return `from` and `to` in Unix milliseconds, and raise BadRequestError if one is given but is not a time."""
    start, end = time_range(request)
    for name, parsed in (("from", start), ("to", end)):
        if request.GET.get(name) and parsed is None:
            raise BadRequestError(_("%(name)s must be a date such as 2026-03-09.") % {"name": name})
    return start, end
