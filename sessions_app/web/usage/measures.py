"""The names and number formats of what the Usage page can measure."""

from collections.abc import Callable

from django.utils.translation import gettext as _

from sessions_app.formatting import numbers, times
from sessions_app.formatting.money import dollars

FORMATTERS: dict[str, Callable[[float], str]] = {
    "cost": dollars,
    "tokens": numbers.short,
    "working": times.duration,
    "active": times.duration,
    "failures": "{:.1%}".format,
}


def measure_labels(selected: str) -> dict[str, str]:
    """Return the labels of the four measures to show. Active time replaces working time when it is selected."""
    time_label = {"active": _("Active time")} if selected == "active" else {"working": _("Working time")}
    return {"cost": _("Estimated cost"), "tokens": _("Tokens"), **time_label, "failures": _("Tool failure rate")}


def format_measure(measure: str, value: float | None) -> str:
    return "" if value is None else FORMATTERS[measure](value)
