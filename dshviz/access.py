"""Who may come in: without a token only this machine, and with one whoever has it."""

from collections.abc import Callable
from ipaddress import IPv6Address, ip_address

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.cache import patch_cache_control

from dshviz import login

POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; object-src 'none'"
# Static files are open too: they are answered before the token is asked for.
OPEN_PATHS = {"/login/", "/health", "/stats"}
PROXY_HEADERS = ("HTTP_FORWARDED", "HTTP_X_FORWARDED_", "HTTP_X_REAL_IP")
View = Callable[[HttpRequest], HttpResponse]


def is_loopback(host: str) -> bool:
    try:
        address = ip_address(host.strip("[]"))
    except ValueError:
        return host == "localhost"
    return ((isinstance(address, IPv6Address) and address.ipv4_mapped) or address).is_loopback


def settings_fault() -> str:
    """Why no server should start with these settings."""
    if settings.NAMED_HOSTS and not settings.TOKEN:
        return "DSHVIZ_ALLOWED_HOSTS opens dshviz to other machines, so DSHVIZ_TOKEN must be set too."
    return ""


def guard(get_response: View) -> View:
    """Comes first, so that it covers static files and errors."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = _refusal(request) or get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware


def require_token(get_response: View) -> View:
    """Comes after the language and CSRF middleware, which the login form needs."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not settings.TOKEN or request.path_info in OPEN_PATHS:
            return get_response(request)
        if login.has_bearer(request):
            # No other site can make a browser send this header, so there is no forgery to prevent.
            request._dont_enforce_csrf_checks = True  # type: ignore[attr-defined]
        elif login.has_cookie(request):
            request.logged_in = True  # type: ignore[attr-defined]
        else:
            return login.challenge(request)
        response = get_response(request)
        patch_cache_control(response, private=True)
        return response

    return middleware


def _refusal(request: HttpRequest) -> HttpResponse | None:
    try:
        request.get_host()
    except DisallowedHost:
        advice = "add it to DSHVIZ_ALLOWED_HOSTS" + ("" if settings.TOKEN else " and set DSHVIZ_TOKEN")
        error = f"This host name is not allowed. Open dshviz at localhost, or {advice}."
        return JsonResponse({"error": error}, status=400)
    if settings.TOKEN:
        return None
    proxied = any(name.startswith(PROXY_HEADERS) for name in request.META)
    if proxied or not is_loopback(request.META.get("REMOTE_ADDR", "")):
        error = "dshviz answers only on its own machine, and not through a proxy, until DSHVIZ_TOKEN is set."
        return JsonResponse({"error": error}, status=403)
    return None
