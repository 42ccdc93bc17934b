"""The form that adds or changes a rule."""

from dataclasses import asdict, replace
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from sessions_app.analysis.audit.matching import leaves_out_routine
from sessions_app.analysis.audit.rules import Rule, Rulebook, RuleType, compiled
from sessions_app.queries.rule_preview import RulePreview, preview_rule
from sessions_app.web.settings.rule_examples import example_for

# Every rule also has the fields `text` and `tool`.
FIELDS_BY_RULE_TYPE = {
    RuleType.SUMMARY: ("pattern", "unless"),
    RuleType.FOLD: ("pattern", "unless", "threshold"),
    RuleType.COMMAND: ("pattern", "unless"),
    RuleType.OUTPUT: ("pattern", "unless"),
    RuleType.LARGE: ("unless", "threshold"),
    RuleType.REPEATED: ("unless", "threshold"),
    RuleType.UNRESOLVED: ("unless",),
    RuleType.NO_RESULT: ("unless",),
}
PATTERN_FIELDS = ("tool", "pattern", "unless")
# Most patterns that backtrack badly are slow on a text that repeats the same one or two characters.
SPEED_TEST_TEXTS = [f"{repeated * 200}\0!" for repeated in ("a", "x", "1", " ", "a ", "a/")]


def validate_pattern(pattern: str) -> None:
    """Raise ValidationError if a regular expression is invalid or too slow."""
    try:
        compiled(pattern)
    except ValueError as error:
        raise forms.ValidationError(_("This is not a usable pattern: %(reason)s.") % {"reason": error}) from error
    rulebook = Rulebook([])
    rule = Rule(key="", sort="", text="", pattern=pattern, custom=True)
    for text in SPEED_TEST_TEXTS:
        rulebook.search(rule, text)
    if rulebook.slow:
        raise forms.ValidationError(_("This pattern is too slow. Avoid a repeat inside a repeat."))


class RuleForm(forms.Form):
    """Has only the fields that the rule's type uses."""

    text = forms.CharField(max_length=200)
    tool = forms.CharField(max_length=200, required=False, validators=[validate_pattern])
    pattern = forms.CharField(max_length=1000, strip=False, validators=[validate_pattern])
    unless = forms.CharField(max_length=1000, strip=False, required=False, validators=[validate_pattern])
    threshold = forms.IntegerField(min_value=2, max_value=1_000_000_000)

    def __init__(self, rule: Rule, data: Any = None) -> None:
        super().__init__(data, initial=asdict(rule))
        self.rule = rule
        self.example = example_for(rule.sort)
        self.ignores_routine_commands = leaves_out_routine(rule)
        self.fields["pattern"].required = rule.sort != RuleType.FOLD
        used_fields = ("text", "tool", *FIELDS_BY_RULE_TYPE[RuleType(rule.sort)])
        self.fields = {name: self.fields[name] for name in used_fields}

    def preview(self) -> RulePreview | None:
        """Return what the typed patterns match in the latest calls, or None if a pattern is missing or invalid.

        The other fields do not have to be valid yet.
        """
        if "pattern" not in self.fields or any(name in self.errors for name in PATTERN_FIELDS):
            return None
        return preview_rule(replace(self.rule, **{name: self.cleaned_data[name] for name in PATTERN_FIELDS}))
