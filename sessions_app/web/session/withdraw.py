"""The page on which a member of a hub takes one of their sessions back."""

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from sessions_app.ingest.forget import forget
from sessions_app.queries.withdrawal import sessions_to_withdraw
from sessions_app.web.common import handle_errors, render_page


@require_http_methods(["GET", "HEAD", "POST"])
@handle_errors
def withdraw_page(request: HttpRequest, key: str) -> HttpResponse:
    """List what would be removed, and remove it when the form is sent."""
    sessions = sessions_to_withdraw(key, request.GET.get("source"))
    if request.method != "POST":
        return render_page(request, "hub/withdraw.html", {"session": sessions[0], "copies": sessions[1:]})
    forget(*sessions)
    return HttpResponseRedirect(f"{reverse('account')}#withdrawn")
