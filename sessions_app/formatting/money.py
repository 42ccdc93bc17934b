"""Costs as text."""

from collections.abc import Mapping
from typing import TypeVar

from django.utils.translation import gettext as _
from markupsafe import Markup

from sessions_app.analysis.cost.totals import Cost, MissingPrice, MissingPriceReason

MAX_MODELS_IN_TOOLTIP = 5
MAX_NAME_LENGTH = 80
Key = TypeVar("Key")


def dollars(usd: float) -> str:
    """Return an amount such as "$1,234.50". An amount below one cent gets four decimals."""
    if 0 < usd < 0.0001:
        return "<$0.0001"
    return f"${usd:.4f}" if 0 < usd < 0.01 else f"${usd:,.2f}"


def round_dollars(usd: float) -> str:
    """Return a round amount for an axis, with only the decimals that it needs: "$50", "$0.50" or "$0.015"."""
    whole, decimals = f"{usd:,.6f}".split(".")
    decimals = decimals.rstrip("0")
    return f"${whole}.{decimals:0<2}" if decimals else f"${whole}"


def dollar_parts(usd_by_key: Mapping[Key, float]) -> dict[Key, str]:
    """Return the parts of a total as texts, rounded so that they add up to what `dollars` shows for the total."""
    total = sum(usd_by_key.values())
    decimals = 4 if total < 0.01 else 2
    exact = {key: usd * 10**decimals for key, usd in usd_by_key.items()}
    units = {key: int(amount) for key, amount in exact.items()}
    left_over = round(round(total, decimals) * 10**decimals) - sum(units.values())
    for key in sorted(exact, key=lambda key: units[key] - exact[key])[:left_over]:
        units[key] += 1
    texts = {key: f"${count / 10**decimals:,.{decimals}f}" for key, count in units.items()}
    too_small = {key: f"<${10**-decimals:.{decimals}f}" for key, count in units.items() if exact[key] and not count}
    return texts | too_small


def cost_text(cost: Cost) -> str:
    """Return an estimate such as "~$2.00". It also says "unpriced" if some calls have no price."""
    if cost.usd is None:
        return _("unpriced") if cost.missing else ""
    estimate = f"~{dollars(cost.usd)}"
    return _("%(cost)s + unpriced") % {"cost": estimate} if cost.missing else estimate


def cost_html(cost: Cost) -> Markup:
    """Return the cost as HTML, with a tooltip that names the models that have no price."""
    if not cost:
        return Markup()
    tooltip = _("Estimated cost in US dollars")
    if cost.missing:
        reasons = [
            f"{missing.model[:MAX_NAME_LENGTH] or '?'}: {why_unpriced(missing)}"
            for missing in sorted(cost.missing)[:MAX_MODELS_IN_TOOLTIP]
        ]
        tooltip = "\n".join([*reasons, _("You can set a price in Settings.")])
    css_class = "cost muted" if cost.usd is None else "cost"
    return Markup('<span class="{}" title="{}">{}</span>').format(css_class, tooltip, cost_text(cost))


def why_unpriced(missing: MissingPrice) -> str:
    """Return a sentence that tells the user why a call has no price."""
    if not missing.model:
        return _("The log does not name the model.")
    reasons = {
        MissingPriceReason.MODEL: _("No price list has this model."),
        MissingPriceReason.PROVIDER: _("%(provider)s sets its own prices, and this one is not listed."),
        MissingPriceReason.SPEED: _("The speed “%(speed)s” has its own rate, which is not listed for these calls."),
        MissingPriceReason.PROMPT_SIZE: _("Long prompts have their own rate, which is not listed."),
    }
    names = {"provider": missing.provider[:MAX_NAME_LENGTH], "speed": missing.speed[:MAX_NAME_LENGTH]}
    return reasons[missing.reason] % names
