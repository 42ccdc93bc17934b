"""The days on which DeepSeek charges peak rates. genai-prices gives them in its notes, and cannot apply them."""

from dataclasses import replace
from datetime import date

from sessions_app.analysis.cost.rates import DAY_MS, Period, start_of

MODELS = ("deepseek-v4-pro", "deepseek-v4-flash", "deepseek-flash")
PEAK_SINCE = start_of(date(2026, 8, 17))
WEEKDAYS_ONLY_SINCE = start_of(date(2026, 8, 23))
PEAK_FACTOR = 2
# The first and last day of China's public holidays, which are off-peak. They are announced a year at a time.
HOLIDAYS = [
    (date(2026, 9, 25), date(2026, 9, 27)),
    (date(2026, 10, 1), date(2026, 10, 7)),
    (date(2027, 1, 1), date(2027, 1, 1)),
]


def with_peak_days(periods: list[Period]) -> list[Period]:
    """Takes the listed periods, whose peak hours hold on every day and at only the latest rates."""
    peak_hours = [period.hours for period in periods if period.hours]
    corrected = []
    for usual in (period for period in periods if not period.hours):
        for first, last in HOLIDAYS:
            corrected.append(replace(usual, since=max(usual.since, start_of(first)), until=start_of(last) + DAY_MS))
        tiers = [(size, rates and [rate * PEAK_FACTOR for rate in rates]) for size, rates in usual.tiers]
        for hours in peak_hours:
            peak = Period(tiers, max(usual.since, PEAK_SINCE), hours=hours)
            corrected += [replace(peak, until=WEEKDAYS_ONLY_SINCE), replace(peak, weekdays_only=True)]
        corrected.append(usual)
    return corrected
