"""Costs in words."""

from django.utils.translation import gettext as _
from markupsafe import Markup

from sessions_app.analysis.cost.totals import Cost, MissingPrice, Reason


def dollars(usd: float) -> str:
    if 0 < usd < 0.0001:
        return "<$0.0001"
    return f"${usd:.4f}" if 0 < usd < 0.01 else f"${usd:,.2f}"


def cost_text(cost: Cost) -> str:
    if cost.usd is None:
        return _("unpriced") if cost.missing else ""
    return _("%(cost)s + unpriced") % {"cost": f"~{dollars(cost.usd)}"} if cost.missing else f"~{dollars(cost.usd)}"


def cost_label(cost: Cost) -> Markup:
    """With a tip that says what the figure leaves out."""
    if not cost:
        return Markup()
    tip = _("Estimated cost in US dollars")
    if cost.missing:
        reasons = [f"{missing.model[:80] or '?'}: {why_unpriced(missing)}" for missing in sorted(cost.missing)[:5]]
        tip = "\n".join([*reasons, _("You can set a price in Settings.")])
    style = "cost muted" if cost.usd is None else "cost"
    return Markup('<span class="{}" title="{}">{}</span>').format(style, tip, cost_text(cost))


def why_unpriced(missing: MissingPrice) -> str:
    if not missing.model:
        return _("The log does not name the model.")
    reasons = {
        Reason.MODEL: _("No price list has this model."),
        Reason.PROVIDER: _("%(provider)s sets its own prices, and this one is not listed."),
        Reason.SPEED: _("The speed “%(speed)s” has its own rate, which is not listed for these calls."),
        Reason.PROMPT_SIZE: _("Long prompts have their own rate, which is not listed."),
    }
    return reasons[missing.reason] % {"provider": missing.provider[:80], "speed": missing.speed[:80]}
