"""Times in the viewer's zone, and lengths of time. A time is given in Unix milliseconds."""

import re
from contextvars import ContextVar
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from sessions_app.lib.json_values import LATEST_TIME

DATE_ONLY = re.compile(r"\d{4}-?\d\d-?\d\d")
UTC_OFFSET = r"Z|[+-][\d:]+"
TIME_WITHOUT_SECONDS = re.compile(rf"{DATE_ONLY.pattern}[T ]\d\d:?\d\d(?:{UTC_OFFSET})?")

# None means the zone of this machine.
viewer_zone: ContextVar[ZoneInfo | None] = ContextVar("viewer_zone", default=None)


def local_datetime(ms: int) -> datetime:
    return datetime.fromtimestamp(ms / 1000, UTC).astimezone(viewer_zone.get())


def _local_now() -> datetime:
    return datetime.now(UTC).astimezone(viewer_zone.get())


def utc_offset_minutes() -> int:
    offset = _local_now().utcoffset() or timedelta()
    return offset // timedelta(minutes=1)


def today() -> date:
    return _local_now().date()


def end_of_range(parsed: datetime, text: str) -> datetime:
    """Return the last millisecond that the text covers: a date covers its whole day, and 23:59 its whole minute."""
    if DATE_ONLY.fullmatch(text):
        return parsed.replace(hour=23, minute=59, second=59, microsecond=999_000)
    if TIME_WITHOUT_SECONDS.fullmatch(text):
        return parsed.replace(second=59, microsecond=999_000)
    return parsed


def parse_time(text: str, *, is_end: bool = False) -> int | None:
    """Return an ISO 8601 date or time in Unix milliseconds, or None if the text is neither.

    A day or a minute means its start, or its end if `is_end` is set.
    """
    try:
        parsed = datetime.fromisoformat(text)
        if is_end:
            parsed = end_of_range(parsed, text)
        if not parsed.tzinfo:
            parsed = parsed.replace(tzinfo=viewer_zone.get())
        ms = round(parsed.timestamp() * 1000)
    except (ValueError, OverflowError, OSError):
        return None
    return min(max(ms, 1), LATEST_TIME)


def stamp(ms: int | None, pattern: str = "%Y-%m-%d %H:%M") -> str:
    """Return a date and time such as "2026-03-09 14:05", or an empty string if the time is unknown."""
    return local_datetime(ms).strftime(pattern) if ms else ""


def clock(ms: int | None) -> str:
    """Return the time of day, such as "14:05:30"."""
    return stamp(ms, "%H:%M:%S")


def day(ms: int | None) -> str:
    """Return "Today", "Yesterday" or the date."""
    if not ms:
        return _("No date")
    local_date = local_datetime(ms).date()
    days_ago = (today() - local_date).days
    return {0: _("Today"), 1: _("Yesterday")}.get(days_ago) or local_date.isoformat()


def duration(ms: float | None) -> str:
    """Return a length of time in at most two units, such as "850 ms", "4.2 s" or "1h 5m"."""
    if ms is None:
        return ""
    # The limits are a little low so that rounding never gives "1000 ms" or "60.0 s".
    if ms < 999.5:
        return f"{ms:.0f} ms"
    if ms < 59_950:
        return f"{ms / 1000:.1f} s"
    minutes, seconds = divmod(round(ms / 1000), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    if days:
        return f"{days}d {hours}h".removesuffix(" 0h")
    if hours:
        return f"{hours}h {minutes}m".removesuffix(" 0m")
    return f"{minutes}m {seconds}s".removesuffix(" 0s")
