"""The rules in force: the user's own first, then the built-in ones with the user's overrides."""

from dataclasses import fields, replace

from sessions_app.analysis.audit.builtin_rules import BUILT_IN
from sessions_app.analysis.audit.rules import Rule, Rulebook
from sessions_app.db.sqlite.version import until_the_store_changes
from sessions_app.models import UserRule

ORIGINALS = {rule.key: rule for rule in BUILT_IN}
STORED = [field.name for field in fields(Rule) if field.name != "custom"]


@until_the_store_changes
def all_rules() -> list[Rule]:
    stored = {row["key"]: Rule(**row) for row in UserRule.objects.order_by("pk").values(*STORED)}
    own = [replace(rule, custom=True) for key, rule in stored.items() if key not in ORIGINALS]
    overridden = [stored.get(key, original) for key, original in ORIGINALS.items()]
    return own + [replace(rule, custom=replace(rule, enabled=True) != ORIGINALS[rule.key]) for rule in overridden]


def load_rulebook() -> Rulebook:
    """Load one for each page or command, so that a slow rule's time is counted over all of it."""
    return Rulebook(all_rules())
