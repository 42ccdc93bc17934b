"""The settings page, where rules are added, overridden and disabled."""

import secrets
from dataclasses import asdict, replace
from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from sessions_app.analysis.audit.matching import leaves_out_routine
from sessions_app.analysis.audit.rules import Rule, Rulebook, Sort, compiled
from sessions_app.db.rules import ORIGINALS, STORED, all_rules
from sessions_app.formatting.links import with_query
from sessions_app.ingest.audit.refresh import apply_changed_rules
from sessions_app.models import UserRule
from sessions_app.queries.rule_preview import RulePreview, preview_rule
from sessions_app.web.common import is_fragment, page
from sessions_app.web.settings.prices import PriceForm, price_context
from sessions_app.web.settings.rule_examples import example_for

# The fields that each sort of rule has besides its text and its tool.
FIELDS = {
    Sort.SUMMARY: ("pattern", "unless"),
    Sort.FOLD: ("pattern", "unless", "threshold"),
    Sort.COMMAND: ("pattern", "unless"),
    Sort.OUTPUT: ("pattern", "unless"),
    Sort.LARGE: ("unless", "threshold"),
    Sort.REPEATED: ("unless", "threshold"),
    Sort.UNRESOLVED: ("unless",),
    Sort.NO_RESULT: ("unless",),
}
# Runs of one character are what most runaway patterns choke on.
AWKWARD_TEXTS = [f"{piece * 200}\0!" for piece in ("a", "x", "1", " ", "a ", "a/")]


def check_pattern(pattern: str) -> None:
    try:
        compiled(pattern)
    except ValueError as error:
        raise forms.ValidationError(_("This is not a usable pattern: %(reason)s.") % {"reason": error}) from error
    book, rule = Rulebook([]), Rule("", "", "", pattern=pattern, custom=True)
    for text in AWKWARD_TEXTS:
        book.search(rule, text)
    if book.slow:
        raise forms.ValidationError(_("This pattern is too slow. Avoid a repeat inside a repeat."))


class RuleForm(forms.Form):
    text = forms.CharField(max_length=200)
    tool = forms.CharField(max_length=200, required=False, validators=[check_pattern])
    pattern = forms.CharField(max_length=1000, strip=False, validators=[check_pattern])
    unless = forms.CharField(max_length=1000, strip=False, required=False, validators=[check_pattern])
    threshold = forms.IntegerField(min_value=2, max_value=1_000_000_000)

    def __init__(self, rule: Rule, data: Any = None) -> None:
        super().__init__(data, initial=asdict(rule))
        self.rule = rule
        self.example = example_for(rule.sort)
        self.leaves_out_routine = leaves_out_routine(rule)
        self.fields["pattern"].required = rule.sort != Sort.FOLD
        self.fields = {name: self.fields[name] for name in ("text", "tool", *FIELDS[Sort(rule.sort)])}

    def preview(self) -> RulePreview | None:
        """None until the patterns are usable. The rule's text may still be missing."""
        patterns = ("tool", "pattern", "unless")
        if "pattern" not in self.fields or any(name in self.errors for name in patterns):
            return None
        return preview_rule(replace(self.rule, **{name: self.cleaned_data[name] for name in patterns}))


def _rule(given: Any) -> Rule | None:
    """The one that a request names, or a blank one of the sort that it names."""
    if given.get("rule"):
        return next((rule for rule in all_rules() if rule.key == given["rule"]), None)
    return Rule("", given["sort"], "", "shell") if given.get("sort") in FIELDS else None


def settings_page(request: HttpRequest, status: int = 200, **context: Any) -> HttpResponse:
    shown = {"rules": all_rules(), "originals": ORIGINALS, "preview": None, **price_context(PriceForm()), **context}
    return page(request, "settings.html", shown, status)


@require_safe
def settings(request: HttpRequest) -> HttpResponse:
    rule = _rule(request.GET)
    return settings_page(request, rule_form=RuleForm(rule) if rule else None)


def _show_matches(request: HttpRequest, form: RuleForm) -> HttpResponse:
    preview = form.preview()
    if is_fragment(request):
        return page(request, "settings/rule_matches.html", {"rule_form": form, "preview": preview})
    return settings_page(request, rule_form=form, preview=preview)


@require_POST
def change_rule(request: HttpRequest) -> HttpResponse:
    if not (rule := _rule(request.POST)):
        raise Http404
    action, key = request.POST.get("action"), rule.key or f"own-{secrets.token_hex(4)}"
    if action == "preview":
        return _show_matches(request, RuleForm(rule, request.POST))
    values = {name: getattr(rule, name) for name in STORED if name != "key"}
    if action == "remove":
        UserRule.objects.filter(key=key).delete()
    elif action in ("enable", "disable") and rule.key:
        UserRule.objects.update_or_create(key=key, defaults=values | {"enabled": action == "enable"})
    elif (form := RuleForm(rule, request.POST)).is_valid():
        UserRule.objects.update_or_create(key=key, defaults=values | form.cleaned_data)
    else:
        return settings_page(request, 400, rule_form=form)
    if original := ORIGINALS.get(key):  # a copy of it would keep a later release's version from applying
        UserRule.objects.filter(**{name: getattr(original, name) for name in STORED}).delete()
    if rule.sort not in (Sort.SUMMARY, Sort.FOLD):
        apply_changed_rules()
    return HttpResponseRedirect(f"{with_query('/settings/', saved=key)}#rule-{key}")
