"""Checks the token. A program sends it in a Bearer header, and a browser logs in with it once to get a cookie."""

from hashlib import sha256
from hmac import compare_digest

from django.conf import settings
from django.core.signing import BadSignature, TimestampSigner
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.http.request import split_domain_port
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

MAX_LOGIN_SECONDS = 30 * 24 * 3600


def has_valid_bearer(request: HttpRequest) -> bool:
    scheme, _space, token = request.headers.get("Authorization", "").partition(" ")
    # WSGI decodes a header as Latin-1, so encoding it again gives the bytes that were sent.
    return scheme.lower() == "bearer" and _is_right_token(token.encode("latin-1", "replace"))


def has_valid_cookie(request: HttpRequest) -> bool:
    try:
        _signer().unsign(request.COOKIES.get(_cookie_name(request), ""), max_age=MAX_LOGIN_SECONDS)
    except BadSignature:
        return False
    return True


def ask_for_token(request: HttpRequest) -> HttpResponse:
    """Answer with status 401: the login form for a browser, and JSON for a program."""
    if _accepts_html(request):
        next_url = request.get_full_path() if request.method == "GET" else reverse("sessions")
        return _render_login_form(request, next_url, status=401)
    return JsonResponse({"error": "Unauthorized"}, status=401, headers={"WWW-Authenticate": "Bearer"})


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def log_in(request: HttpRequest) -> HttpResponse:
    """Show the login form. For the right token, set the cookie and go on to the page that was asked for."""
    if not settings.TOKEN:
        return HttpResponseRedirect(reverse("sessions"))
    next_url = request.POST.get("next", "")
    if not next_url.startswith("/") or not url_has_allowed_host_and_scheme(next_url, None):
        next_url = reverse("sessions")
    if request.method != "POST":
        return _render_login_form(request, next_url)
    if not _is_right_token(request.POST.get("token", "").encode()):
        return _render_login_form(request, next_url, _("That is not the token."), 401)
    response = HttpResponseRedirect(next_url)
    secure = request.is_secure() or request.headers.get("Origin", "").startswith("https:")
    response.set_cookie(
        _cookie_name(request), _signer().sign("in"), MAX_LOGIN_SECONDS, secure=secure, httponly=True, samesite="Lax"
    )
    return response


@require_POST
def log_out(request: HttpRequest) -> HttpResponse:
    response = HttpResponseRedirect(reverse("login"))
    response.delete_cookie(_cookie_name(request))
    return response


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Answer a failed CSRF check. Django's own page has an inline style, which our security policy forbids."""
    if _accepts_html(request):
        return render(request, "login.html", {"csrf_failed": True, "reason": reason}, status=403)
    return JsonResponse({"error": f"The CSRF check failed: {reason}"}, status=403)


def _is_right_token(candidate: bytes) -> bool:
    # Hashes are compared, so that the time taken does not reveal the token's length.
    return compare_digest(sha256(candidate.strip()).digest(), sha256(settings.TOKEN.encode()).digest())


def _signer() -> TimestampSigner:
    """Return the cookie's signer. Its key is the token, so a login survives a restart and ends if the token changes."""
    return TimestampSigner(key=settings.TOKEN, salt="dshviz.login")


def _cookie_name(request: HttpRequest) -> str:
    """Return the name of the login cookie.

    It includes the port, because all ports of a host share cookies, and a tunnel can put a second dshviz on localhost.
    """
    return f"dshviz_login{split_domain_port(request.get_host())[1]}"


def _accepts_html(request: HttpRequest) -> bool:
    return "text/html" in request.headers.get("Accept", "")


def _render_login_form(request: HttpRequest, next_url: str, error: str = "", status: int = 200) -> HttpResponse:
    response = render(request, "login.html", {"next": next_url, "error": error}, status=status)
    response["WWW-Authenticate"] = "Bearer"
    response["Cache-Control"] = "no-store"
    return response
