"""Checks the token or key. A program sends it as a Bearer header, and a browser uses it once to get a cookie."""

import secrets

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

from dshviz import credentials
from dshviz.socket_owner import SOCKET, is_from_owner
from sessions_app.db.store import database

MAX_LOGIN_SECONDS = 30 * 24 * 3600
# The cookie outlives the login, so that the form can say that the login has ended.
MAX_COOKIE_SECONDS = 2 * MAX_LOGIN_SECONDS
KEY_PARAMETER = "key"


def has_valid_bearer(request: HttpRequest) -> bool:
    scheme, _space, token = request.headers.get("Authorization", "").partition(" ")
    # WSGI decodes a header as Latin-1, so encoding it again gives the bytes that were sent.
    return scheme.lower() == "bearer" and _is_right(request, token.encode("latin-1", "replace"))


def has_valid_cookie(request: HttpRequest) -> bool:
    cookie = request.COOKIES.get(_cookie_name(request), "")
    try:
        _signer().unsign(cookie, max_age=MAX_LOGIN_SECONDS)
    except BadSignature:
        return False
    return not credentials.has_login_ended(cookie)


def has_valid_key_in_link(request: HttpRequest) -> bool:
    """A token is never accepted in a link, because proxies write links to their logs."""
    key = request.GET.get(KEY_PARAMETER)
    return not settings.TOKEN and key is not None and _is_right(request, key.encode())


def redirect_without_key(request: HttpRequest) -> HttpResponse | None:
    """Take the key out of a browser's address, so that it is not copied with a link. Return None if there is none."""
    is_local_path = url_has_allowed_host_and_scheme(request.path, None)
    if KEY_PARAMETER not in request.GET or not (request.method == "GET" and accepts_html(request) and is_local_path):
        return None
    query = request.GET.copy()
    del query[KEY_PARAMETER]
    path = request.get_full_path().partition("?")[0]
    return HttpResponseRedirect(f"{path}?{query.urlencode()}" if query else path)


def set_cookie(request: HttpRequest, response: HttpResponse) -> None:
    """Log the browser in. Each login has its own random value, so that it can be ended alone."""
    secure = is_over_tls(request)
    value = _signer().sign(secrets.token_urlsafe(12))
    response.set_cookie(_cookie_name(request), value, MAX_COOKIE_SECONDS, secure=secure, httponly=True, samesite="Lax")


def is_over_tls(request: HttpRequest) -> bool:
    """Return whether the browser uses HTTPS. A form's origin shows that even if the proxy does not say so."""
    return request.is_secure() or request.headers.get("Origin", "").startswith("https:")


def refuse_guess(request: HttpRequest) -> HttpResponse:
    error = _("There were too many wrong attempts. Try again in a moment.")
    if accepts_html(request):
        return _render_login_form(request, reverse("sessions"), error, 429)
    return JsonResponse({"error": error}, status=429, headers={"Retry-After": "1"})


def ask_for_token(request: HttpRequest) -> HttpResponse:
    """Answer with status 401: the login form for a browser, and JSON for a program."""
    if accepts_html(request):
        next_url = request.get_full_path() if request.method == "GET" else reverse("sessions")
        return _render_login_form(request, next_url, _reason_for_asking(request), 401)
    advice = "Unauthorized. Send the key from the link that dshviz printed, as a Bearer token."
    return JsonResponse(
        {"error": "Unauthorized" if settings.TOKEN else advice}, status=401, headers={"WWW-Authenticate": "Bearer"}
    )


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def log_in(request: HttpRequest) -> HttpResponse:
    """Show the login form. For the right token, set the cookie and go on to the page that was asked for."""
    if not settings.TOKEN and request.method != "POST":  # the first page shows the form to those who need the key
        return HttpResponseRedirect(reverse("sessions"))
    next_url = page_after_login(request)
    if request.method != "POST":
        return _render_login_form(request, next_url)
    try:
        is_right = _is_right(request, request.POST.get("token", "").encode())
    except credentials.TooManyGuessesError:
        return refuse_guess(request)
    if not is_right:
        error = _("That is not the token.") if settings.TOKEN else _("That is not the key.")
        return _render_login_form(request, next_url, error, 401)
    response = HttpResponseRedirect(next_url)
    set_cookie(request, response)
    return response


def page_after_login(request: HttpRequest) -> str:
    """Return the address that the login form names, unless it leads to another site."""
    next_url = request.POST.get("next", "")
    is_local = next_url.startswith("/") and url_has_allowed_host_and_scheme(next_url, None)
    return next_url if is_local else reverse("sessions")


@require_POST
def log_out(request: HttpRequest) -> HttpResponse:
    if has_valid_cookie(request):
        credentials.end_login(request.COOKIES[_cookie_name(request)])
    response = HttpResponseRedirect(reverse("login"))
    # An invalid cookie is left, so that other tabs can say that the login has ended.
    response.set_cookie(_cookie_name(request), "ended", httponly=True, samesite="Lax")
    return response


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Answer a failed CSRF check. Django's own page has an inline style, which our security policy forbids."""
    if accepts_html(request):
        return render(request, "login.html", {"csrf_failed": True, "reason": reason}, status=403)
    return JsonResponse({"error": f"The CSRF check failed: {reason}"}, status=403)


def _reason_for_asking(request: HttpRequest) -> str:
    if KEY_PARAMETER in request.GET and not settings.TOKEN:
        return _("That is not the key.")
    return _("Your login has ended.") if _cookie_name(request) in request.COOKIES else ""


def _is_right(request: HttpRequest, candidate: bytes) -> bool:
    """The store's owner has a count of guesses apart from other users, who connect from the same address."""
    is_direct = "X-Forwarded-For" not in request.headers
    try:
        return credentials.is_right_secret(candidate, request.META.get("REMOTE_ADDR", ""))
    except credentials.TooManyGuessesError:
        if is_direct and is_from_owner(request.META.get(SOCKET), database.data_folder()):
            return credentials.is_right_secret(candidate, "owner")
        raise


def _signer() -> TimestampSigner:
    """Return the cookie's signer. It signs with the secret, so a login survives a restart and ends if that changes."""
    return TimestampSigner(key=credentials.secret(), salt="dshviz.login")


def _cookie_name(request: HttpRequest) -> str:
    """Return the name of the login cookie.

    It includes the port, because all ports of a host share cookies, and a tunnel can put a second dshviz on localhost.
    """
    return f"dshviz_login{split_domain_port(request.get_host())[1]}"


def accepts_html(request: HttpRequest) -> bool:
    return "text/html" in request.headers.get("Accept", "")


def _render_login_form(request: HttpRequest, next_url: str, error: str = "", status: int = 200) -> HttpResponse:
    context = {"next": next_url, "error": error, "asks_for_key": not settings.TOKEN}
    response = render(request, "login.html", context, status=status)
    response["WWW-Authenticate"] = "Bearer"
    response["Cache-Control"] = "no-store"
    return response
