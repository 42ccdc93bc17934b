"""The filters that the pages across sessions share: project, agent and period."""

from datetime import timedelta

from django.http import HttpRequest
from django.utils.translation import gettext as _

from sessions_app.formatting import times
from sessions_app.queries.errors import BadRequestError
from sessions_app.queries.library import distinct_values
from sessions_app.queries.sessions import list_projects
from sessions_app.web.common import time_range

PERIOD_DAYS = (1, 7, 30)


def filter_choices() -> dict[str, object]:
    """Return the options of the project menu, as values and labels, and the agents that have sessions."""
    return {
        "project_options": [(project, f"{project} ({count})") for project, count in list_projects()],
        "sources": distinct_values("source"),
    }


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
