"""Members log in and out with Django's own accounts and sessions."""

from django.contrib import auth
from django.contrib.auth.forms import AuthenticationForm
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from dshviz.hub.guesses import TooManyGuessesError, check_guess
from dshviz.login import accepts_html, page_after_login


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def log_in(request: HttpRequest) -> HttpResponse:
    next_url = page_after_login(request)
    if request.method != "POST":
        return _render_form(request, next_url)
    form = AuthenticationForm(request, request.POST)
    # The field gives the name in the one spelling that is looked up.
    name = form.fields["username"].to_python(request.POST.get("username", "")[:1000]) or ""
    try:
        is_right = check_guess(request, name, form.is_valid)
    except TooManyGuessesError as error:
        response = _render_form(request, next_url, advice_to_wait(error), 429)
        response["Retry-After"] = error.seconds
        return response
    if not is_right:
        return _render_form(request, next_url, _("The name or the password is wrong."), 401)
    auth.login(request, form.get_user())
    request.session.clear_expired()
    return HttpResponseRedirect(next_url)


@require_POST
def log_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return HttpResponseRedirect(reverse("login"))


def ask_for_login(request: HttpRequest) -> HttpResponse:
    """Answer with status 401: the login form for a browser, and JSON for a program."""
    if not accepts_html(request):
        return unauthorized("Unauthorized")
    return _render_form(
        request, request.get_full_path() if request.method == "GET" else reverse("sessions"), status=401
    )


def unauthorized(error: str) -> HttpResponse:
    return JsonResponse({"error": error}, status=401, headers={"WWW-Authenticate": "Bearer"})


def advice_to_wait(error: TooManyGuessesError) -> str:
    return _("There were too many wrong passwords. Try again in %(seconds)s s.") % {"seconds": error.seconds}


def _render_form(request: HttpRequest, next_url: str, error: str = "", status: int = 200) -> HttpResponse:
    response = render(request, "hub/login.html", {"next": next_url, "error": error}, status=status)
    response["WWW-Authenticate"] = "Bearer"
    response["Cache-Control"] = "no-store"
    return response
