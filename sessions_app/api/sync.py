"""The routes that another dshviz pulls from. They read only the archive, so they work the same for every agent."""

from collections.abc import Callable
from functools import wraps

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from django.views.decorators.http import require_safe

from sessions_app.lib.compression import compress_smaller
from sessions_app.lib.json_values import dump
from sessions_app.models import KeptLog
from sessions_app.queries import peers
from sessions_app.queries.paging import INTEGER_LIMIT
from sessions_app.queries.raw import side_file
from sessions_app.sync.protocol import MAX_TEXT_PER_ANSWER, PAGE_SIZE, URL_ROOT
from sessions_app.web.common import View, int_param


def sync_route(build_body: Callable[..., bytes]) -> View:
    """Make a view that sends the function's result compressed. It refuses every request while no token is set."""

    @wraps(build_body)
    def view(request: HttpRequest, **arguments: int) -> HttpResponse:
        if not settings.TOKEN:
            return JsonResponse({"error": "Other machines can pull only once DSHVIZ_TOKEN is set."}, status=403)
        return HttpResponse(compress_smaller(build_body(request, **arguments)), content_type="application/zstd")

    return require_safe(view)


@sync_route
def offers(request: HttpRequest) -> bytes:
    """List the logs that can be pulled, starting after the session id in `after`."""
    items = peers.list_offers(int_param(request, "after", INTEGER_LIMIT) or 0, PAGE_SIZE)
    return dump({"items": items, "total": peers.count_offers()}).encode()


@sync_route
def manifest(request: HttpRequest, session_id: int) -> bytes:
    """Describe one log. `continues` says whether it starts with the `have` bytes that the caller already holds."""
    log = _offered_log_or_404(session_id)
    prefix_digest, full_digest = peers.prefix_and_full_digest(log, int_param(request, "have", INTEGER_LIMIT) or 0)
    description = {
        "generation": log.generation,
        "size": log.size,
        "torn": log.torn,
        "facts": log.facts,
        "started_at": log.session.started_at,
        "digest": full_digest,
        "continues": prefix_digest == request.GET.get("digest"),
        "files": peers.side_file_names(log),
    }
    return dump(description).encode()


@sync_route
def text(request: HttpRequest, session_id: int) -> bytes:
    """Send one chunk of a log's text, from the byte offset in `start`."""
    start = int_param(request, "start", INTEGER_LIMIT) or 0
    return b"".join(peers.kept_text(_offered_log_or_404(session_id), start, start + MAX_TEXT_PER_ANSWER))


@sync_route
def file(request: HttpRequest, session_id: int) -> bytes:
    """Send the side file that `name` names."""
    data = side_file(_offered_log_or_404(session_id).session, request.GET.get("name", ""))
    if data is None:
        raise Http404
    return data


def _offered_log_or_404(session_id: int) -> KeptLog:
    log = peers.find_offered_log(session_id)
    if not log:
        raise Http404
    return log


urlpatterns = [
    path(URL_ROOT, offers, name="sync-offers"),
    path(f"{URL_ROOT}/<int:session_id>", manifest, name="sync-manifest"),
    path(f"{URL_ROOT}/<int:session_id>/text", text, name="sync-text"),
    path(f"{URL_ROOT}/<int:session_id>/file", file, name="sync-file"),
]
