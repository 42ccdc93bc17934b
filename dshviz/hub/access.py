"""Who may do what on a hub. Only the login form and static files are served without a login."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.cache import patch_cache_control
from django.utils.translation import gettext as _

from dshviz.access import View
from dshviz.hub import login, tokens
from sessions_app.models import Viewer, current_viewer
from sessions_app.web.common import error_response

# These routes would read the hub's own disk, reach other machines from it, or give away raw lines.
OFF_ROUTES = {
    "sources",
    "api:sources",
    "rescan",
    "remove-folder",
    "add-machine",
    "edit-machine",
    "test-machine",
    "pull-machine",
    "remove-machine",
    "sync-offers",
    "sync-manifest",
    "sync-text",
    "sync-file",
}
SETTINGS_ROUTES = {"change-rule", "prices"}
# A stolen token must not be able to make another one that outlives it.
PASSWORD_ROUTES = {"account", "add-token", "revoke-token", "change-password"}


class RequireMember:
    """Middleware that makes `request.user` the member whom a token or a login names, and refuses anyone else."""

    def __init__(self, get_response: View) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.path == reverse("login"):
            return self.get_response(request)
        if (token := _bearer_token(request)) is not None:
            member = tokens.member_with(token)
            if member is None:
                return login.unauthorized("This token is wrong, or it has been revoked.")
            request.user = member
            # No other site can make a browser send this header, so there is no forgery to prevent.
            request._dont_enforce_csrf_checks = True  # type: ignore[attr-defined]
        elif not request.user.is_authenticated:
            return login.ask_for_login(request)
        earlier = current_viewer.set(Viewer(request.user.get_username(), request.user.is_staff))
        try:
            response = self.get_response(request)
        finally:
            current_viewer.reset(earlier)
        # A browser that kept the page would show it again on Back, after the member has logged out.
        patch_cache_control(response, private=True, no_store=True)
        return response

    def process_view(self, request: HttpRequest, *_view: Any) -> HttpResponse | None:
        assert request.resolver_match
        route, app = request.resolver_match.view_name, request.resolver_match.namespace
        if route in OFF_ROUTES or app == "workspace":
            return error_response(request, 403, _("A team hub does not offer this"))
        is_change = request.method not in ("GET", "HEAD")
        has_token = _bearer_token(request) is not None
        if app == "api" and is_change and not has_token:  # the API has no CSRF check, so a cookie is not enough
            return error_response(request, 403, _("This needs a token"))
        if (app == "admin" or (route in SETTINGS_ROUTES and is_change)) and not request.user.is_staff:
            return error_response(request, 403, _("Only an admin can do this"))
        if (route in PASSWORD_ROUTES or app == "admin") and has_token:
            return error_response(request, 403, _("This needs a login with a password"))
        return None


def _bearer_token(request: HttpRequest) -> str | None:
    scheme, _space, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None
