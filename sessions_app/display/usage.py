"""Money, and the columns of the Usage page."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from django.utils.translation import gettext as _
from markupsafe import Markup

from sessions_app.analysis.cost.totals import Cost, MissingPrice, Reason
from sessions_app.display import numbers, times
from sessions_app.display.charts import HEIGHT, MOST_COLUMNS, WIDTH, ceiling, column_width
from sessions_app.queries.usage import Tally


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


def measure_names(chosen: str) -> dict[str, str]:
    """Active time takes the place of working time only when it is asked for."""
    time = {"active": _("Active time")} if chosen == "active" else {"working": _("Working time")}
    return {
        "cost": _("Estimated cost"),
        "tokens": _("Tokens"),
        **time,
        "failures": _("Tool failure rate"),
    }


def figure(measure: str, value: float | None) -> str:
    if value is None:
        return ""
    formats: dict[str, Callable[[float], str]] = {
        "cost": dollars,
        "tokens": numbers.short,
        "working": times.duration,
        "active": times.duration,
        "failures": "{:.1%}".format,
    }
    return formats[measure](value)


@dataclass
class DayColumn:
    first: date
    last: date
    tally: Tally
    x: float
    height: float


class DayChart:
    """A long range has several days to a column."""

    def __init__(self, days: dict[date, Tally], first: date | None, last: date | None, measure: str) -> None:
        self.first, self.last = first or min(days), last or max(days)
        length = (self.last - self.first).days + 1
        self.per_column = math.ceil(length / MOST_COLUMNS)
        slot = WIDTH / math.ceil(length / self.per_column)
        self.width = round(column_width(slot), 1)

        tallies: dict[int, Tally] = {}
        for day, tally in sorted(days.items()):
            tallies.setdefault((day - self.first).days // self.per_column, Tally()).include(tally)
        self.top = _top(measure, max(tally.value(measure) or 0 for tally in tallies.values()))
        self.columns = [
            DayColumn(
                self.first + timedelta(at * self.per_column),
                self.first + timedelta(min((at + 1) * self.per_column, length) - 1),
                tally,
                round((at + 0.5) * slot - self.width / 2, 1),
                round(max(HEIGHT * value / self.top, 0.8), 2) if (value := tally.value(measure)) else 0,
            )
            for at, tally in tallies.items()
        ]


def _top(measure: str, most: float) -> float:
    unit = next((unit for unit in (3_600_000, 60_000) if measure in ("working", "active") and most > unit), 1)
    return ceiling(most / unit) * unit
