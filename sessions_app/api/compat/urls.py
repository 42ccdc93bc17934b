"""The routes of agent-session-query, with its handling of HTTP methods, its errors and its request counters."""

import json
import re
from collections import Counter
from collections.abc import Callable
from threading import Lock

from django.http import HttpRequest, HttpResponse
from django.urls import path, re_path
from django.views.decorators.csrf import csrf_exempt

from sessions_app.agents import SOURCES
from sessions_app.api.compat.messages import final_out, messages_out
from sessions_app.api.compat.records import find_by_pattern, record_out
from sessions_app.queries.session_facts import sessions_with_facts
from sessions_app.transcript import Json

DEFAULT_LIMIT = 50
MAX_CONNECTIONS = 100  # waitress's limit
OPTIONS_HEADERS = {"Access-Control-Allow-Methods": "GET, OPTIONS", "Access-Control-Allow-Headers": "Content-Type"}

_counters = Counter[str]()
_counters_lock = Lock()


class NotFoundError(Exception):
    pass


def compat_view(build_body: Callable[..., Json]) -> Callable[..., HttpResponse]:
    """Make a view that sends the function's result as JSON, and counts the request for `/stats`."""

    @csrf_exempt  # nothing here writes, and a POST must get 501 and not 403
    def view(request: HttpRequest, **arguments: str) -> HttpResponse:
        _add_to_counters(total_connections=1, active_connections=1)
        try:
            response = _respond(request, lambda: build_body(request, **arguments))
        finally:
            _add_to_counters(active_connections=-1)
        _add_to_counters(bad_requests=response.status_code >= 400)
        if request.method == "HEAD":
            response["Content-Length"] = len(response.content)
            response.content = b""
        return response

    return view


def _respond(request: HttpRequest, build_body: Callable[[], Json]) -> HttpResponse:
    """Answer each HTTP method as agent-session-query does."""
    if request.method == "OPTIONS":
        return HttpResponse(headers=OPTIONS_HEADERS)
    if request.method not in ("GET", "HEAD"):
        return HttpResponse(f"Unsupported method ('{request.method}')", "text/plain; charset=utf-8", 501)
    try:
        payload, status = build_body(), 200
    except NotFoundError as error:
        payload, status = {"error": str(error)}, 404
    body = json.dumps(payload, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
    return HttpResponse(body, "application/json; charset=utf-8", status, headers={"Cache-Control": "no-store"})


def _add_to_counters(**changes: int) -> None:
    with _counters_lock:
        _counters.update(changes)


def stats(request: HttpRequest) -> Json:
    names = ("active_connections", "total_connections", "bad_requests")
    return {"max_connections": MAX_CONNECTIONS, **{name: int(_counters[name]) for name in names}}


def health(request: HttpRequest) -> Json:
    """This route needs no token, so it must not reveal what the store holds."""
    return {"status": "ok", "mode": "all", "sources": list(SOURCES), "stats": stats(request)}


def sessions(request: HttpRequest) -> Json:
    records = [record_out(session) for session in sessions_with_facts()]
    return {"sessions": records, "total": len(records)}


def session(request: HttpRequest, pattern: str, part: str = "") -> Json:
    """Return one session's record, or its messages or last answer if `part` is "messages" or "final"."""
    found = find_by_pattern(pattern)
    if not found:
        raise NotFoundError("Session not found")
    if part == "messages":
        messages = messages_out(found, _limit(request))
        return {"messages": messages, "total": len(messages)}
    return final_out(found) if part == "final" else record_out(found)


def _limit(request: HttpRequest) -> int:
    """Return the `limit` parameter, or the default if it is missing, repeated or not a number."""
    given = request.GET.getlist("limit")
    return int(given[0]) if len(given) == 1 and re.fullmatch(r"[-+]?[0-9]{1,19}", given[0]) else DEFAULT_LIMIT


def not_found(request: HttpRequest) -> Json:
    raise NotFoundError("Not found")


urlpatterns = [
    path("health", compat_view(health), name="compat-health"),
    path("stats", compat_view(stats), name="compat-stats"),
    path("sessions", compat_view(sessions), name="compat-sessions"),
    re_path(r"^(?:health|stats|sessions(?:/.*)?)/$", compat_view(not_found)),
    # The server has already decoded %2F, so a pattern may hold slashes.
    re_path(r"^sessions/(?P<pattern>.+?)(?:/(?P<part>messages|final))?$", compat_view(session), name="compat-session"),
]
