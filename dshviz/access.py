"""Access control. If no token is set, only this machine is served. If one is set, every request must have it."""

from collections.abc import Callable
from ipaddress import IPv6Address, ip_address

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse
from django.utils.cache import patch_cache_control

from dshviz import login

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; object-src 'none'"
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


def access_settings_error() -> str:
    """Return why it is unsafe to start a server with these settings, or an empty string."""
    if settings.NAMED_HOSTS and not settings.TOKEN:
        return "DSHVIZ_ALLOWED_HOSTS opens dshviz to other machines, so DSHVIZ_TOKEN must be set too."
    return ""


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
    """Middleware that asks for the token, if one is set.

    It must come after the language and CSRF middleware, because the login form needs them.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        if not settings.TOKEN or request.path in map(reverse, ROUTES_WITHOUT_TOKEN):
            return get_response(request)
        if login.has_valid_bearer(request):
            # No other site can make a browser send this header, so there is no forgery to prevent.
            request._dont_enforce_csrf_checks = True  # type: ignore[attr-defined]
        elif login.has_valid_cookie(request):
            request.logged_in = True  # type: ignore[attr-defined]
        else:
            return login.ask_for_token(request)
        response = get_response(request)
        patch_cache_control(response, private=True)
        return response

    return middleware


def _refuse_if_not_allowed(request: HttpRequest) -> HttpResponse | None:
    """Return an error for an unknown host name, or for another machine while no token is set. Otherwise return None."""
    try:
        request.get_host()
    except DisallowedHost:
        advice = "add it to DSHVIZ_ALLOWED_HOSTS" + ("" if settings.TOKEN else " and set DSHVIZ_TOKEN")
        error = f"This host name is not allowed. Open dshviz at localhost, or {advice}."
        return JsonResponse({"error": error}, status=400)
    if settings.TOKEN:
        return None
    is_proxied = any(name.startswith(PROXY_HEADERS) for name in request.META)
    if is_proxied or not is_loopback(request.META.get("REMOTE_ADDR", "")):
        error = "dshviz answers only on its own machine, and not through a proxy, until DSHVIZ_TOKEN is set."
        return JsonResponse({"error": error}, status=403)
    return None
