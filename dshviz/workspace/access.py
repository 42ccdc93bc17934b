"""Who may use the workspace. It edits files and runs commands, which is far more than reading logs."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _

from dshviz.access import View, is_owner_at_this_machine
from sessions_app.web.common import render_page


def refuse_token_holders(get_response: View) -> View:
    """Middleware that keeps the workspace from the other machines and people who were given the token."""

    def middleware(request: HttpRequest) -> HttpResponse:
        is_workspace = settings.TOKEN and request.path.startswith(reverse("workspace:home"))
        if is_workspace and not is_owner_at_this_machine(request):
            title = _("The workspace opens only for the user who runs dshviz, at localhost or through an SSH tunnel.")
            return render_page(request, "workspace/error.html", {"title": title}, 403)
        return get_response(request)

    return middleware
