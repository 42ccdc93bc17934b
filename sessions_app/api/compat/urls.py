"""The routes, and agent-session-query's manners: its methods, its errors and its counters."""

import json
import re
from collections import Counter
from collections.abc import Callable
from threading import Lock

from django.http import HttpRequest, HttpResponse
from django.urls import path, re_path
from django.views.decorators.csrf import csrf_exempt

from sessions_app.agents import SOURCES
from sessions_app.api.compat.messages import final_of, first_messages
from sessions_app.api.compat.records import matching, record_of
from sessions_app.queries.messages import sessions_with_facts
from sessions_app.transcript import Json

USUAL_LIMIT = 50
MAX_CONNECTIONS = 100  # waitress's limit
OPTIONS = {"Access-Control-Allow-Methods": "GET, OPTIONS", "Access-Control-Allow-Headers": "Content-Type"}

_counts, _counting = Counter[str](), Lock()


class NotFoundError(Exception):
    pass


def route(answer: Callable[..., Json]) -> Callable[..., HttpResponse]:
    @csrf_exempt  # nothing here writes, and a POST has to get its 501
    def view(request: HttpRequest, **arguments: str) -> HttpResponse:
        _count(total_connections=1, active_connections=1)
        try:
            response = _respond(request, lambda: answer(request, **arguments))
        finally:
            _count(active_connections=-1)
        _count(bad_requests=response.status_code >= 400)
        if request.method == "HEAD":
            response["Content-Length"], response.content = len(response.content), b""
        return response

    return view


def _respond(request: HttpRequest, answer: Callable[[], Json]) -> HttpResponse:
    if request.method == "OPTIONS":
        return HttpResponse(headers=OPTIONS)
    if request.method not in ("GET", "HEAD"):
        return HttpResponse(f"Unsupported method ('{request.method}')", "text/plain; charset=utf-8", 501)
    try:
        payload, status = answer(), 200
    except NotFoundError as error:
        payload, status = {"error": str(error)}, 404
    body = json.dumps(payload, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
    return HttpResponse(body, "application/json; charset=utf-8", status, headers={"Cache-Control": "no-store"})


def _count(**changes: int) -> None:
    with _counting:
        _counts.update(changes)


def stats(request: HttpRequest) -> Json:
    names = ("active_connections", "total_connections", "bad_requests")
    return {"max_connections": MAX_CONNECTIONS, **{name: int(_counts[name]) for name in names}}


def health(request: HttpRequest) -> Json:
    """Open without the token, so it tells nothing of what the store holds."""
    return {"status": "ok", "mode": "all", "sources": list(SOURCES), "stats": stats(request)}


def sessions(request: HttpRequest) -> Json:
    records = [record_of(session) for session in sessions_with_facts()]
    return {"sessions": records, "total": len(records)}


def session(request: HttpRequest, pattern: str, part: str = "") -> Json:
    if not (found := matching(pattern)):
        raise NotFoundError("Session not found")
    if part == "messages":
        messages = first_messages(found, _limit(request))
        return {"messages": messages, "total": len(messages)}
    return final_of(found) if part == "final" else record_of(found)


def _limit(request: HttpRequest) -> int:
    given = request.GET.getlist("limit")
    return int(given[0]) if len(given) == 1 and re.fullmatch(r"[-+]?[0-9]{1,19}", given[0]) else USUAL_LIMIT


def unknown(request: HttpRequest) -> Json:
    raise NotFoundError("Not found")


urlpatterns = [
    path("health", route(health)),
    path("stats", route(stats)),
    path("sessions", route(sessions)),
    re_path(r"^(?:health|stats|sessions(?:/.*)?)/$", route(unknown)),
    # The server has already decoded %2F, so a pattern may hold slashes.
    re_path(r"^sessions/(?P<pattern>.+?)(?:/(?P<part>messages|final))?$", route(session)),
]
