"""What all pages share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from sessions_app.formatting import times
from sessions_app.formatting.links import session_url, with_query
from sessions_app.ingest.progress import current_import
from sessions_app.lib.json_values import LATEST_TIME
from sessions_app.models import now_ms
from sessions_app.queries.errors import AmbiguousSessionError, BadRequestError, NoSuchSessionError
from sessions_app.queries.library import trouble_count, values_of
from sessions_app.queries.sessions import projects, sessions_version

View = Callable[..., HttpResponse]


def integer(request: HttpRequest, name: str, most: int = 1 << 31) -> int | None:
    value = request.GET.get(name, "")
    return min(int(value), most) if value.isascii() and value.isdigit() and len(value) < 19 else None


def time_range(request: HttpRequest) -> tuple[int | None, int | None]:
    """`from` and `to`, as Unix milliseconds or as a date or time in the viewer's zone."""
    start, end = (integer(request, name, LATEST_TIME) for name in ("from", "to"))
    return start or times.moment(request.GET.get("from", "")), end or times.moment(request.GET.get("to", ""), end=True)


def scope_choices() -> dict[str, object]:
    return {"projects": projects(), "sources": values_of("source")}


def is_fragment(request: HttpRequest) -> bool:
    return bool(getattr(request, "htmx", False))


def pulse_token() -> str:
    """Changes when lists have something new to show. The minute is in it because silence ends a running session."""
    return f"{sessions_version()}-{current_import.progress}-{now_ms() // 60_000}"


def page(request: HttpRequest, template: str, context: dict[str, Any], status: int = 200) -> HttpResponse:
    """The whole page, or for htmx only its content."""

    def here(**changes: object) -> str:
        return with_query(request.path, **{**dict(request.GET.lists()), **changes})

    shared = {
        "fragment": is_fragment(request),
        "here": here,
        "importing": current_import.progress,
        "pulse_token": pulse_token,
        "trouble_count": trouble_count,
        "utc_offset": times.utc_offset,
    }
    response = render(request, template, shared | context, status=status)
    response["Vary"] = "HX-Request, Cookie"
    response["Cache-Control"] = "private, no-cache"
    return response


def explained(view: View) -> View:
    """Turn what a visitor can get wrong into a page that says so."""

    @wraps(view)
    def wrapper(request: HttpRequest, **arguments: str) -> HttpResponse:
        try:
            return view(request, **arguments)
        except AmbiguousSessionError as error:
            view_name, given = arguments.get("view", ""), dict(request.GET.lists())
            links = {
                match: session_url(match, view_name, **given | {"source": match.source}) for match in error.matches
            }
            return _error(request, 409, _("More than one session has an id like that"), matches=links)
        except NoSuchSessionError:
            return _error(request, 404, _("No session has that id"))
        except BadRequestError as error:
            return _error(request, 400, _("That request cannot be answered"), detail=str(error))

    return wrapper


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _error(request, 404, _("There is no such page"))


def server_error(request: HttpRequest) -> HttpResponse:
    detail = _("The terminal that runs dshviz shows the cause. Your logs and the store are unharmed.")
    return _error(request, 500, _("Something went wrong"), detail=detail, trouble_count=int)


def _error(request: HttpRequest, status: int, title: str, **more: object) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"error": title}, status=status)
    return page(request, "error.html", {"title": title, **more}, status)
