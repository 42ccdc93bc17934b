"""Load the audit's rules: the user's own, and the built-in ones with the user's changes."""

from dataclasses import fields, replace

from sessions_app.analysis.audit.builtin_rules import BUILT_IN
from sessions_app.analysis.audit.rules import Rule, Rulebook
from sessions_app.db.caching import cache_until_store_changes
from sessions_app.models import UserRule

BUILT_IN_BY_KEY = {rule.key: rule for rule in BUILT_IN}
STORED_RULE_FIELDS = [field.name for field in fields(Rule) if field.name != "custom"]


# A page asks for every finding that it shows. The cache makes that 0.01 ms instead of 0.3 ms.
@cache_until_store_changes
def all_rules() -> list[Rule]:
    """Return the user's own rules and then the built-in ones, including those that are switched off."""
    stored = {row["key"]: Rule(**row) for row in UserRule.objects.order_by("pk").values(*STORED_RULE_FIELDS)}
    own = [replace(rule, custom=True) for key, rule in stored.items() if key not in BUILT_IN_BY_KEY]
    built_in = [stored.get(key, original) for key, original in BUILT_IN_BY_KEY.items()]
    return own + [replace(rule, custom=_was_edited(rule)) for rule in built_in]


def _was_edited(rule: Rule) -> bool:
    """Return whether the user has changed a built-in rule. Switching it off does not count as a change."""
    return replace(rule, enabled=True) != BUILT_IN_BY_KEY[rule.key]


def load_rulebook() -> Rulebook:
    """Return a new rulebook. Load one for each page or command, so that a slow rule's time is added up over it."""
    return Rulebook(all_rules())
