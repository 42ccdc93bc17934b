"""Adding, testing, pulling, editing and removing other machines."""

from copy import copy

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.urls import path, re_path
from django.views.decorators.http import require_http_methods, require_POST

from sessions_app.models import Peer
from sessions_app.sync import registry
from sessions_app.sync.pull import check, pull
from sessions_app.web.common import page
from sessions_app.web.sources.machine_form import PeerForm

# Leaves time for the import within the minute that proxies wait for a page.
BUTTON_SECONDS = 30
SECTION = "/sources/#machines"


@require_http_methods(["GET", "HEAD", "POST"])
def edit(request: HttpRequest, number: int | None = None) -> HttpResponse:
    peer = None if number is None else get_object_or_404(Peer, pk=number)
    form = PeerForm(request.POST if request.method == "POST" else None, copy(peer))
    if form.is_valid():
        try:
            form.save()
            return HttpResponseRedirect(SECTION)
        except registry.PeerError as error:
            form.add_error("name", str(error))
    return page(request, "machine.html", {"form": form, "peer": peer}, 400 if form.errors else 200)


@require_POST
def act(request: HttpRequest, number: str, action: str) -> HttpResponse:
    peer = get_object_or_404(Peer, pk=int(number))
    if action == "test":
        check(peer)
    elif action == "pull":
        pull(peer, BUTTON_SECONDS)
    else:
        try:
            registry.remove(peer)
        except registry.PeerError as error:
            registry.note_outcome(peer, str(error), failed=True)
    return HttpResponseRedirect(SECTION)


urlpatterns = [
    path("sources/machines/new/", edit),
    path("sources/machines/<int:number>/", edit),
    re_path(r"^sources/machines/(?P<number>[0-9]{1,18})/(?P<action>test|pull|remove)$", act),
]
