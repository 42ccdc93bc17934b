"""The routes that another dshviz pulls from. They read only the archive, so they serve every agent alike."""

from collections.abc import Callable
from functools import wraps

import pyzstd
from django.conf import settings
from django.db.models import F
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from django.views.decorators.http import require_safe

from sessions_app.lib.json_values import dump
from sessions_app.models import SideFile
from sessions_app.queries.peers import digests, kept_text, offered_logs
from sessions_app.queries.raw import side_file
from sessions_app.sync.protocol import CHUNK, PAGE_SIZE, ROOT
from sessions_app.web.common import View, integer

LARGEST = 1 << 62


def for_peers(answer: Callable[..., bytes]) -> View:
    @wraps(answer)
    def view(request: HttpRequest, **arguments: int) -> HttpResponse:
        if not settings.TOKEN:
            return JsonResponse({"error": "Other machines can pull only once DSHVIZ_TOKEN is set."}, status=403)
        return HttpResponse(pyzstd.compress(answer(request, **arguments)), content_type="application/zstd")

    return require_safe(view)


@for_peers
def offers(request: HttpRequest) -> bytes:
    logs = offered_logs().filter(pk__gt=integer(request, "after", LARGEST) or 0).order_by("pk")
    columns = {name: F(f"session__{name}") for name in ("id", "source", "key", "changed_at")}
    items = list(logs.values("generation", "size", **columns)[:PAGE_SIZE])
    return dump({"items": items, "total": offered_logs().count()}).encode()


@for_peers
def manifest(request: HttpRequest, number: int) -> bytes:
    log = get_object_or_404(offered_logs(), pk=number)
    beginning, whole = digests(log, integer(request, "have", LARGEST) or 0)
    told = {
        **{name: getattr(log, name) for name in ("generation", "size", "torn", "facts")},
        "started_at": log.session.started_at,
        "digest": whole,
        "continues": beginning == request.GET.get("digest"),
        "files": list(SideFile.objects.filter(session_id=number).values_list("name", flat=True)),
    }
    return dump(told).encode()


@for_peers
def text(request: HttpRequest, number: int) -> bytes:
    start = integer(request, "start", LARGEST) or 0
    return b"".join(kept_text(get_object_or_404(offered_logs(), pk=number), start, start + CHUNK))


@for_peers
def file(request: HttpRequest, number: int) -> bytes:
    data = side_file(get_object_or_404(offered_logs(), pk=number).session, request.GET.get("name", ""))
    if data is None:
        raise Http404
    return data


urlpatterns = [
    path(ROOT, offers),
    path(f"{ROOT}/<int:number>", manifest),
    path(f"{ROOT}/<int:number>/text", text),
    path(f"{ROOT}/<int:number>/file", file),
]
