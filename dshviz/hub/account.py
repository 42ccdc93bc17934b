"""A member's own page: their tokens, their password, and the sessions that they have withdrawn."""

from typing import cast

from django import forms
from django.contrib import auth
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from dshviz.hub import tokens
from dshviz.hub.guesses import TooManyGuessesError, check_guess
from dshviz.hub.login import advice_to_wait
from dshviz.hub.models import Token
from sessions_app.ingest.forget import undo_forget
from sessions_app.queries.stored_sessions import forgotten_by
from sessions_app.web.common import render_page

MAX_TOKENS = 100
MAX_LISTED_WITHDRAWN = 200


class TokenForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Token
        fields = ["name"]


@require_safe
def account_page(request: HttpRequest) -> HttpResponse:
    return _render_account(request)


@require_POST
def add_token(request: HttpRequest) -> HttpResponse:
    """Make a token, and show its text this once. A redirect would have to keep that text somewhere."""
    member = _member(request)
    form = TokenForm(request.POST, instance=Token(member=member))
    if member.tokens.count() >= MAX_TOKENS:
        return _render_account(request, 400, token_errors=[_("You have too many tokens. Revoke one first.")])
    if not form.is_valid():
        return _render_account(request, 400, token_errors=form.errors["name"])
    return _render_account(request, new_token=tokens.issue(form.instance))


@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    _member(request).tokens.filter(pk=token_id).delete()
    return HttpResponseRedirect(reverse("account"))


@require_POST
def change_password(request: HttpRequest) -> HttpResponse:
    """Change the password. That ends the member's other logins, and keeps this one."""
    member = _member(request)
    form = PasswordChangeForm(member, request.POST)
    try:
        check_guess(request, member.username, lambda: not form.has_error("old_password"))
    except TooManyGuessesError as error:
        return _render_account(request, 429, password_errors={"old_password": [advice_to_wait(error)]})
    if not form.is_valid():
        return _render_account(request, 400, password_errors=form.errors)
    auth.update_session_auth_hash(request, form.save())
    return HttpResponseRedirect(f"{reverse('account')}?saved=password#password")


@require_POST
def allow_again(request: HttpRequest, forgotten_id: int) -> HttpResponse:
    """Let the member push a withdrawn session again."""
    for forgotten in forgotten_by(_member(request).username).filter(pk=forgotten_id):
        undo_forget(forgotten)
    return HttpResponseRedirect(f"{reverse('account')}#withdrawn")


def _member(request: HttpRequest) -> User:
    return cast(User, request.user)


def _render_account(request: HttpRequest, status: int = 200, **results: object) -> HttpResponse:
    member = _member(request)
    context = {
        "tokens": list(member.tokens.order_by("-pk")),
        "withdrawn": list(forgotten_by(member.username)[:MAX_LISTED_WITHDRAWN]),
        "password_errors": {},
    }
    return render_page(request, "hub/account.html", context | results, status)
