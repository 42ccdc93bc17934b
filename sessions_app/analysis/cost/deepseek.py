"""The days on which DeepSeek charges peak rates. genai-prices mentions them but does not apply them."""

from dataclasses import replace
from datetime import date

from sessions_app.analysis.cost.rates import PricePeriod, day_start_ms
from sessions_app.lib.durations import DAY

MODELS = ("deepseek-v4-pro", "deepseek-v4-flash", "deepseek-flash")
PEAK_SINCE = day_start_ms(date(2026, 8, 17))
WEEKDAYS_ONLY_SINCE = day_start_ms(date(2026, 8, 23))
PEAK_FACTOR = 2
# The first and last day of China's public holidays, which are off-peak. They are announced a year at a time.
HOLIDAYS = [
    (date(2026, 9, 25), date(2026, 9, 27)),
    (date(2026, 10, 1), date(2026, 10, 7)),
    (date(2027, 1, 1), date(2027, 1, 1)),
    (date(2027, 2, 5), date(2027, 2, 12)),
    (date(2027, 4, 5), date(2027, 4, 5)),
    (date(2027, 5, 1), date(2027, 5, 5)),
    (date(2027, 6, 9), date(2027, 6, 9)),
    (date(2027, 9, 15), date(2027, 9, 15)),
    (date(2027, 10, 1), date(2027, 10, 7)),
]


def with_peak_days(periods: list[PricePeriod]) -> list[PricePeriod]:
    """Return the listed periods, corrected so that peak rates apply only on the days that had them.

    In the list, the peak hours apply on every day and only the latest peak rates are given.
    """
    peak_hours = [period.hours for period in periods if period.hours]
    off_peak_periods = [period for period in periods if not period.hours]
    corrected = []
    # The first period that applies is used, so the order is holidays, peak hours, and then all other times.
    for off_peak in off_peak_periods:
        for first_day, last_day in HOLIDAYS:
            since = max(off_peak.since, day_start_ms(first_day))
            corrected.append(replace(off_peak, since=since, until=day_start_ms(last_day) + DAY))
        peak_tiers = [(size, rates and [rate * PEAK_FACTOR for rate in rates]) for size, rates in off_peak.tiers]
        for hours in peak_hours:
            peak = PricePeriod(peak_tiers, max(off_peak.since, PEAK_SINCE), hours=hours)
            corrected += [replace(peak, until=WEEKDAYS_ONLY_SINCE), replace(peak, weekdays_only=True)]
        corrected.append(off_peak)
    return corrected
