"""Keep a login that was made over HTTPS from being sent over plain HTTP."""

from django.http import HttpRequest, HttpResponse

from dshviz.access import View
from dshviz.login import is_over_tls


def secure_cookies(get_response: View) -> View:
    """Middleware that decides this for each request. Django's own setting would break logins on loopback."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if is_over_tls(request):
            for cookie in response.cookies.values():
                cookie["secure"] = True
        return response

    return middleware
