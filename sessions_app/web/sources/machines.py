"""The views that add, edit, test, pull from and remove other machines."""

from copy import copy

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from sessions_app.models import Peer
from sessions_app.queries.machines import find_peer
from sessions_app.sync import registry
from sessions_app.sync.background import start_pull
from sessions_app.sync.pull import check_connection
from sessions_app.web.common import render_page
from sessions_app.web.sources.machine_form import PeerForm


@require_http_methods(["GET", "HEAD", "POST"])
def machine_page(request: HttpRequest, peer_id: int | None = None) -> HttpResponse:
    """Show or save the form for a machine. Without an id, the form adds a new one."""
    peer = None if peer_id is None else _peer_or_404(peer_id)
    # The form changes a copy, so that the page shows the saved values if saving fails.
    form = PeerForm(request.POST if request.method == "POST" else None, copy(peer))
    if form.is_valid():
        try:
            form.save()
            return _redirect_to_machines()
        except registry.PeerError as error:
            form.add_error("name", str(error))
    return render_page(request, "machine.html", {"form": form, "peer": peer}, 400 if form.errors else 200)


@require_POST
def check_machine(request: HttpRequest, peer_id: int) -> HttpResponse:
    """Test the connection to a machine. The Sources page then shows the result."""
    check_connection(_peer_or_404(peer_id))
    return _redirect_to_machines()


@require_POST
def pull_machine(request: HttpRequest, peer_id: int) -> HttpResponse:
    """Start to fetch a machine's changed logs. The Sources page shows the progress, and then the result."""
    start_pull(_peer_or_404(peer_id))
    return _redirect_to_machines()


@require_POST
def remove_machine(request: HttpRequest, peer_id: int) -> HttpResponse:
    """Delete a machine's address and token. The sessions that came from it stay."""
    peer = _peer_or_404(peer_id)
    try:
        registry.remove(peer)
    except registry.PeerError as error:
        registry.save_outcome(peer, str(error), failed=True)
    return _redirect_to_machines()


def _peer_or_404(peer_id: int) -> Peer:
    peer = find_peer(peer_id)
    if peer is None:
        raise Http404
    return peer


def _redirect_to_machines() -> HttpResponse:
    return HttpResponseRedirect(f"{reverse('sources')}#machines")
