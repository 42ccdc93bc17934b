"""Who may come in: this machine only, under a name that it really has."""

from collections.abc import Callable
from ipaddress import IPv6Address, ip_address

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse

POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; object-src 'none'"
View = Callable[[HttpRequest], HttpResponse]


def is_loopback(host: str) -> bool:
    try:
        address = ip_address(host.strip("[]"))
    except ValueError:
        return host == "localhost"
    return ((isinstance(address, IPv6Address) and address.ipv4_mapped) or address).is_loopback


def guard(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = _refusal(request) or get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware


def _refusal(request: HttpRequest) -> HttpResponse | None:
    try:
        request.get_host()
    except DisallowedHost:
        return JsonResponse({"error": "This host name is not allowed. Open dshviz at localhost."}, status=400)
    forwarded = any(name == "HTTP_FORWARDED" or name.startswith("HTTP_X_FORWARDED_") for name in request.META)
    if forwarded or not is_loopback(request.META.get("REMOTE_ADDR", "")):
        return JsonResponse({"error": "dshviz answers only on this machine, and not through a proxy."}, status=403)
    return None
