"""The two ways to show the token: a Bearer header, or the cookie that the login form gives for it."""

from hashlib import sha256
from hmac import compare_digest

from django.conf import settings
from django.core.signing import BadSignature, TimestampSigner
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.http.request import split_domain_port
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

LOGIN_SECONDS = 30 * 24 * 3600


def has_bearer(request: HttpRequest) -> bool:
    scheme, _space, token = request.headers.get("Authorization", "").partition(" ")
    # WSGI hands over a header's bytes as Latin-1.
    return scheme.lower() == "bearer" and _is_token(token.encode("latin-1", "replace"))


def has_cookie(request: HttpRequest) -> bool:
    try:
        _signer().unsign(request.COOKIES.get(_cookie_name(request), ""), max_age=LOGIN_SECONDS)
    except BadSignature:
        return False
    return True


def challenge(request: HttpRequest) -> HttpResponse:
    """A browser gets the form in place of the page that it asked for."""
    if _wants_page(request):
        return _form(request, request.get_full_path() if request.method == "GET" else "/", status=401)
    return JsonResponse({"error": "Unauthorized"}, status=401, headers={"WWW-Authenticate": "Bearer"})


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def log_in(request: HttpRequest) -> HttpResponse:
    if not settings.TOKEN:
        return HttpResponseRedirect("/")
    target = request.POST.get("next", "")
    if not target.startswith("/") or not url_has_allowed_host_and_scheme(target, None):
        target = "/"
    if request.method != "POST":
        return _form(request, target)
    if not _is_token(request.POST.get("token", "").encode()):
        return _form(request, target, _("That is not the token."), 401)
    response = HttpResponseRedirect(target)
    secure = request.is_secure() or request.headers.get("Origin", "").startswith("https:")
    response.set_cookie(
        _cookie_name(request), _signer().sign("in"), LOGIN_SECONDS, secure=secure, httponly=True, samesite="Lax"
    )
    return response


@require_POST
def log_out(request: HttpRequest) -> HttpResponse:
    response = HttpResponseRedirect("/login/")
    response.delete_cookie(_cookie_name(request))
    return response


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Django's own page needs an inline style, which the policy forbids."""
    if _wants_page(request):
        return render(request, "login.html", {"forged": True, "reason": reason}, status=403)
    return JsonResponse({"error": f"The CSRF check failed: {reason}"}, status=403)


def _is_token(given: bytes) -> bool:
    # Hashed first, so that the time taken does not tell the token's length either.
    return compare_digest(sha256(given.strip()).digest(), sha256(settings.TOKEN.encode()).digest())


def _signer() -> TimestampSigner:
    """Keyed by the token, so that a login outlives a restart and ends when the token changes."""
    return TimestampSigner(key=settings.TOKEN, salt="dshviz.login")


def _cookie_name(request: HttpRequest) -> str:
    """All ports of a host share cookies, and a tunnel puts a second dshviz on localhost."""
    return f"dshviz_login{split_domain_port(request.get_host())[1]}"


def _wants_page(request: HttpRequest) -> bool:
    return "text/html" in request.headers.get("Accept", "")


def _form(request: HttpRequest, target: str, error: str = "", status: int = 200) -> HttpResponse:
    response = render(request, "login.html", {"next": target, "error": error}, status=status)
    response["WWW-Authenticate"], response["Cache-Control"] = "Bearer", "no-store"
    return response
