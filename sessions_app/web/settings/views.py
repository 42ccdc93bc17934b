"""The Settings page, and the views that change the user's rules and prices."""

import secrets
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from sessions_app.analysis.audit.rules import Rule, RuleType
from sessions_app.db.rules import BUILT_IN_BY_KEY, STORED_RULE_FIELDS, all_rules
from sessions_app.formatting.links import with_query
from sessions_app.ingest.audit.refresh import apply_changed_rules
from sessions_app.models import UserRule
from sessions_app.queries.costs import list_user_prices, unpriced_models
from sessions_app.queries.own_prices import find_price
from sessions_app.queries.rule_preview import RulePreview
from sessions_app.web.common import can_change_settings, int_param, is_fragment, render_page
from sessions_app.web.settings.price_form import NAME_FIELDS, PriceForm
from sessions_app.web.settings.rule_form import FIELDS_BY_RULE_TYPE, RuleForm

MAX_UNPRICED_MODELS = 30
# These rules change only how calls are shown, so the stored findings do not depend on them.
DISPLAY_RULE_TYPES = (RuleType.SUMMARY, RuleType.FOLD)


@require_safe
def settings_page(request: HttpRequest) -> HttpResponse:
    """Show the rules and prices. The `rule` parameter opens a rule's form, and `sort` opens one for a new rule."""
    rule = _requested_rule(request.GET) if can_change_settings() else None
    return _render_settings(request, RuleForm(rule) if rule else None)


@require_POST
def change_rule(request: HttpRequest) -> HttpResponse:
    """Preview, remove, enable or disable a rule, as `action` says. Without an action, save the rule's form."""
    rule = _requested_rule(request.POST)
    if not rule:
        raise Http404
    action = request.POST.get("action")
    form = RuleForm(rule, request.POST)
    if action == "preview":
        return _render_preview(request, form)

    key = rule.key or f"own-{secrets.token_hex(4)}"
    if action == "remove":
        UserRule.objects.filter(key=key).delete()
    elif action in ("enable", "disable") and rule.key:
        _save_rule(key, rule, {"enabled": action == "enable"})
    elif form.is_valid():
        _save_rule(key, rule, form.cleaned_data)
    else:
        return _render_settings(request, form, status=400)
    if rule.sort not in DISPLAY_RULE_TYPES:
        apply_changed_rules()
    return HttpResponseRedirect(f"{with_query(reverse('settings'), saved=key)}#rule-{key}")


@require_http_methods(["GET", "HEAD", "POST"])
def prices_page(request: HttpRequest) -> HttpResponse:
    """Show, save or remove one of the user's prices.

    The `id` parameter names the price to change. `model`, `provider` and `speed` fill in the form for a new one.
    """
    price = find_price(int_param(request, "id") or 0)
    if "remove" in request.POST:
        if price:
            price.delete()
        return _redirect_to_prices()
    if "id" in request.GET and not price:
        raise Http404
    if request.method == "POST":
        form = PriceForm(request.POST, instance=price)
        if form.is_valid():
            form.save()
            return _redirect_to_prices()
    elif price:
        form = PriceForm(instance=price)
    else:
        form = PriceForm(initial={name: request.GET.get(name) for name in NAME_FIELDS})
    return render_page(request, "prices.html", _prices_context(form), 400 if form.errors else 200)


def _requested_rule(params: QueryDict) -> Rule | None:
    """Return the rule whose key is in `rule`, or an empty rule of the type in `sort`, or None."""
    if params.get("rule"):
        return next((rule for rule in all_rules() if rule.key == params["rule"]), None)
    rule_type = params.get("sort", "")
    return Rule(key="", sort=rule_type, text="", tool="shell") if rule_type in FIELDS_BY_RULE_TYPE else None


def _save_rule(key: str, rule: Rule, changes: dict[str, Any]) -> None:
    """Store the rule with these changes, unless that makes it equal to the built-in rule."""
    values = {name: getattr(rule, name) for name in STORED_RULE_FIELDS if name != "key"}
    UserRule.objects.update_or_create(key=key, defaults=values | changes)
    if built_in := BUILT_IN_BY_KEY.get(key):
        # An exact copy would hide the changes that a later release makes to the built-in rule.
        UserRule.objects.filter(**{name: getattr(built_in, name) for name in STORED_RULE_FIELDS}).delete()


def _render_preview(request: HttpRequest, form: RuleForm) -> HttpResponse:
    """Show what the rule in the form matches: only the list for htmx, and otherwise the whole page."""
    preview = form.preview()
    if is_fragment(request):
        return render_page(request, "settings/rule_matches.html", {"rule_form": form, "preview": preview})
    return _render_settings(request, form, preview)


def _render_settings(
    request: HttpRequest, rule_form: RuleForm | None, preview: RulePreview | None = None, status: int = 200
) -> HttpResponse:
    context = {"rules": all_rules(), "built_in_rules": BUILT_IN_BY_KEY, "rule_form": rule_form, "preview": preview}
    return render_page(request, "settings.html", context | _prices_context(PriceForm()), status)


def _prices_context(form: PriceForm) -> dict[str, Any]:
    return {"price_form": form, "own_prices": list_user_prices(), "unpriced": unpriced_models()[:MAX_UNPRICED_MODELS]}


def _redirect_to_prices() -> HttpResponse:
    return HttpResponseRedirect(f"{reverse('settings')}#prices")
