"""Access control. If a token is set, every request must have it.

Without one, only this machine is served: the user who owns the store freely, and anyone else with the generated key.
"""

from collections.abc import Callable
from ipaddress import IPv6Address, ip_address

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.request import split_domain_port
from django.urls import reverse
from django.utils.cache import patch_cache_control

from dshviz import credentials, login
from dshviz.socket_owner import FROM_NETWORK, SOCKET, is_from_owner
from sessions_app.db.store import database

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' blob:; "  # the workspace shows diagrams as images that its script makes
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'; object-src 'none'"
)
# Static files need no token either, because an earlier middleware serves them.
ROUTES_WITHOUT_TOKEN = ("login", "compat-health", "compat-stats")
PROXY_HEADERS = ("HTTP_FORWARDED", "HTTP_X_FORWARDED_", "HTTP_X_REAL_IP")
View = Callable[[HttpRequest], HttpResponse]


def is_loopback(host: str) -> bool:
    """Return whether a host name or an IP address means this machine."""
    try:
        address = ip_address(host.strip("[]"))
    except ValueError:
        return host == "localhost"
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        return address.ipv4_mapped.is_loopback
    return address.is_loopback


def needs_login() -> bool:
    """Return whether everyone must log in. Only then may other machines connect."""
    return settings.IS_HUB or bool(settings.TOKEN)


def access_settings_error() -> str:
    """Return why it is unsafe to start a server with these settings, or an empty string."""
    if settings.NAMED_HOSTS and not needs_login():
        return "DSHVIZ_ALLOWED_HOSTS opens dshviz to other machines, so DSHVIZ_TOKEN must be set too."
    return ""


def link_with_key(url: str) -> str:
    """Return the link to print for a server. Without a token, it holds the key for those who are not recognised."""
    return url if needs_login() else f"{url}?{login.KEY_PARAMETER}={credentials.secret()}"


def restrict_hosts(get_response: View) -> View:
    """Middleware that refuses hosts and clients that are not allowed, and adds the content security policy.

    It must come first, so that it also covers static files and error pages.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        response = _refuse_if_not_allowed(request) or get_response(request)
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        return response

    return middleware


def require_token(get_response: View) -> View:
    """Middleware that asks for the token if one is set, and otherwise for the key of anyone but the store's owner.

    It must come after the language and CSRF middleware, because the login form needs them.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        open_routes = ROUTES_WITHOUT_TOKEN if settings.TOKEN else ("login",)
        try:
            if request.path in map(reverse, open_routes):
                return get_response(request)
            if not settings.TOKEN and _is_owner(request):
                return login.redirect_without_key(request) or get_response(request)
            return _serve_if_logged_in(request, get_response)
        except credentials.TooManyGuessesError:
            return login.refuse_guess(request)

    return middleware


def is_owner_at_this_machine(request: HttpRequest) -> bool:
    """Return whether the store's owner sent the request, and no proxy of theirs passed it on for someone else."""
    host, _port = split_domain_port(request.get_host())
    return is_loopback(host) and _is_direct(request) and _is_owner(request)


def _is_direct(request: HttpRequest) -> bool:
    is_proxied = any(name.startswith(PROXY_HEADERS) for name in request.META)
    return not is_proxied and is_loopback(request.META.get("REMOTE_ADDR", ""))


def _is_owner(request: HttpRequest) -> bool:
    """Return whether the request comes from the store's owner. A server that hides its socket cannot tell."""
    is_made_in_this_process = not request.META.get(FROM_NETWORK)
    return is_made_in_this_process or is_from_owner(request.META.get(SOCKET), database.data_folder())


def _serve_if_logged_in(request: HttpRequest, get_response: View) -> HttpResponse:
    if login.has_valid_bearer(request):
        # No other site can make a browser send this header, so there is no forgery to prevent.
        request._dont_enforce_csrf_checks = True  # type: ignore[attr-defined]
        response = get_response(request)
    elif login.has_valid_cookie(request):
        request.logged_in = True  # type: ignore[attr-defined]
        response = login.redirect_without_key(request) or get_response(request)
    elif login.has_valid_key_in_link(request):
        response = login.redirect_without_key(request) or get_response(request)
        login.set_cookie(request, response)
    else:
        return login.ask_for_token(request)
    # A browser that kept the page would show it again on Back, after the user has logged out.
    patch_cache_control(response, private=True, no_store=True)
    return response


def _refuse_if_not_allowed(request: HttpRequest) -> HttpResponse | None:
    """Return an error for an unknown host name, or for another machine while no token is set. Otherwise return None."""
    try:
        request.get_host()
    except DisallowedHost:
        advice = "add it to DSHVIZ_ALLOWED_HOSTS" + ("" if needs_login() else " and set DSHVIZ_TOKEN")
        error = f"This host name is not allowed. Open dshviz at localhost, or {advice}."
        return JsonResponse({"error": error}, status=400)
    if needs_login():
        return None
    if not _is_direct(request):
        error = "dshviz answers only on its own machine, and not through a proxy, until DSHVIZ_TOKEN is set."
        return JsonResponse({"error": error}, status=403)
    return None
