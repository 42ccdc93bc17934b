"""What all pages share: reading parameters, rendering, and error pages."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.log import log_response
from django.utils.translation import gettext as _

from sessions_app.db.errors import is_unreachable
from sessions_app.db.store import database
from sessions_app.formatting import times
from sessions_app.formatting.links import session_url, with_query
from sessions_app.ingest.progress import current_import
from sessions_app.ingest.requested import is_import_running
from sessions_app.lib.durations import MINUTE
from sessions_app.lib.json_values import LATEST_TIME
from sessions_app.models import Session, current_viewer, now_ms
from sessions_app.queries.errors import AmbiguousSessionError, BadRequestError, NoSuchSessionError, NotOwnerError
from sessions_app.queries.library import count_import_problems
from sessions_app.queries.sessions import sessions_version
from sessions_app.sync.background import pull_progress

View = Callable[..., HttpResponse]
MAX_DIGITS = 18


def whole_number(text: str | None) -> int | None:
    return int(text) if text and text.isascii() and text.isdigit() and len(text) <= MAX_DIGITS else None


def int_param(request: HttpRequest, name: str, maximum: int = 1 << 31) -> int | None:
    """Return a query parameter as a whole number of at most `maximum`, or None if it is not a whole number."""
    number = whole_number(request.GET.get(name))
    return None if number is None else min(number, maximum)


def time_range(request: HttpRequest) -> tuple[int | None, int | None]:
    """Return the `from` and `to` parameters in Unix milliseconds.

    Each may be given in milliseconds, or as a date or time in the viewer's zone. A form gives the time of day
    apart from the date, as `from_time` and `to_time`.
    """
    start = int_param(request, "from", LATEST_TIME) or times.parse_time(_date_and_time(request, "from"))
    end = int_param(request, "to", LATEST_TIME) or times.parse_time(_date_and_time(request, "to"), is_end=True)
    return start, end


def _date_and_time(request: HttpRequest, name: str) -> str:
    date = request.GET.get(name, "")
    time_of_day = request.GET.get(f"{name}_time")
    return f"{date}T{time_of_day}" if date and time_of_day else date


def is_fragment(request: HttpRequest) -> bool:
    """Return whether a script asks for the page's content alone, without the top bar around it."""
    return bool(getattr(request, "htmx", False))


def is_api_request(request: HttpRequest) -> bool:
    return request.path.startswith(reverse("api:api-root"))


def can_change_settings() -> bool:
    """On a hub, rules and prices are the team's, and only an admin changes them."""
    viewer = current_viewer.get()
    return viewer is None or viewer.is_admin


def pulse_token() -> str:
    """Return a text that changes whenever open pages may have something new to show.

    It includes the current minute, because a running session counts as interrupted after a time with no events.
    """
    progress = f"{current_import.progress}-{is_import_running()}-{pull_progress()}"
    return f"{sessions_version()}-{progress}-{now_ms() // MINUTE}"


def render_page(request: HttpRequest, template: str, context: dict[str, Any], status: int = 200) -> HttpResponse:
    """Render a whole page, or only its content if htmx asks."""
    if not is_fragment(request):
        problem_count = 0 if settings.IS_HUB else count_import_problems()
        context = {"pulse_token": pulse_token(), "source_problem_count": problem_count, **context}
    return _render_without_queries(request, template, context, status)


def _render_without_queries(request: HttpRequest, template: str, context: dict[str, Any], status: int) -> HttpResponse:
    def current_url(**changes: object) -> str:
        """Return this page's address with some parameters changed. None removes a parameter."""
        return with_query(request.path, **{**dict(request.GET.lists()), **changes})

    shared = {
        "fragment": is_fragment(request),
        "current_url": current_url,
        "importing": current_import.progress,
        "utc_offset": times.utc_offset_minutes,
    }
    response = render(request, template, shared | context, status=status)
    response["Vary"] = "HX-Request, Cookie"
    response["Cache-Control"] = "private, no-cache"
    return response


def handle_errors(view: View) -> View:
    """Wrap a view so that an unknown id, an ambiguous id or a bad parameter gives an error page."""

    @wraps(view)
    def wrapper(request: HttpRequest, **arguments: str) -> HttpResponse:
        try:
            return view(request, **arguments)
        except AmbiguousSessionError as error:
            links = _links_to_matches(request, error.matches, arguments.get("view", ""))
            return error_response(request, 409, _("More than one session has an id like that"), matches=links)
        except NoSuchSessionError:
            return error_response(request, 404, _("No session has that id"))
        except NotOwnerError:
            detail = _("Raw lines and files can hold secrets. The other views show the session with secrets masked.")
            return error_response(request, 403, _("Only the session's owner can do this"), detail=detail)
        except BadRequestError as error:
            return error_response(request, 400, _("That request cannot be answered"), detail=str(error))

    return wrapper


def _links_to_matches(request: HttpRequest, matches: list[Session], view_name: str) -> dict[Session, str]:
    """Return a link to the requested view for each session that an ambiguous id matches."""
    params = dict(request.GET.lists())
    return {match: session_url(match, view_name, **params | {"source": match.source}) for match in matches}


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, 404, _("There is no such page"))


def server_error(request: HttpRequest) -> HttpResponse:
    """Answer with status 500. This reads nothing from the store, which may be the cause of the error."""
    error = sys.exception()
    if isinstance(error, Exception) and is_unreachable(error):
        return _database_down(request, error)
    title = _("Something went wrong")
    if is_api_request(request):
        return JsonResponse({"error": title}, status=500)
    detail = _("The terminal that runs dshviz shows the cause. Your logs and the store are unharmed.")
    return _render_without_queries(request, "error.html", {"title": title, "detail": detail}, 500)


def _database_down(request: HttpRequest, error: Exception) -> HttpResponse:
    """Answer with status 503. Only the terminal gets the cause, which names the server."""
    title = _("The database cannot be reached")
    context = {"title": title, "detail": _("Nothing is lost. Try again in a moment.")}
    response = JsonResponse({"error": title}, status=503) if is_api_request(request) else None
    page = response or _render_without_queries(request, "error.html", context, 503)
    page["Retry-After"] = "5"
    # Django logs no traceback for a response that is already logged.
    log_response("%s", database.explain_failure(error), response=page, request=request)
    return page


def error_response(request: HttpRequest, status: int, title: str, **context: object) -> HttpResponse:
    if is_api_request(request):
        return JsonResponse({"error": title}, status=status)
    return render_page(request, "error.html", {"title": title, **context}, status)
