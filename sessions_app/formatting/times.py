"""Times in the viewer's zone, and lengths of time."""

from contextvars import ContextVar
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from sessions_app.lib.json_values import LATEST_TIME

viewer_zone: ContextVar[ZoneInfo | None] = ContextVar("viewer_zone", default=None)


def local(ms: int) -> datetime:
    return datetime.fromtimestamp(ms / 1000, UTC).astimezone(viewer_zone.get())


def utc_offset() -> int:
    """In minutes."""
    return int((datetime.now(UTC).astimezone(viewer_zone.get()).utcoffset() or timedelta()).total_seconds() // 60)


def today() -> date:
    return datetime.now(UTC).astimezone(viewer_zone.get()).date()


def moment(text: str, *, end: bool = False) -> int | None:
    """A date or time as the viewer typed it. With `end`, a bare date means its last moment."""
    try:
        when = datetime.fromisoformat(text)
        if end and len(text) <= len("2000-01-01"):
            when = datetime.combine(when, time.max)
        ms = int((when if when.tzinfo else when.replace(tzinfo=viewer_zone.get())).timestamp() * 1000)
    except (ValueError, OverflowError, OSError):
        return None
    return min(max(ms, 1), LATEST_TIME)


def stamp(ms: int | None, pattern: str = "%Y-%m-%d %H:%M") -> str:
    return local(ms).strftime(pattern) if ms else ""


def clock(ms: int | None) -> str:
    return stamp(ms, "%H:%M:%S")


def day(ms: int | None) -> str:
    if not ms:
        return _("No date")
    when = local(ms).date()
    return {timedelta(0): _("Today"), timedelta(1): _("Yesterday")}.get(today() - when) or when.isoformat()


def duration(ms: float | None) -> str:
    if ms is None:
        return ""
    if ms < 999.5:
        return f"{ms:.0f} ms"
    if ms < 59_950:
        return f"{ms / 1000:.1f} s"
    minutes, seconds = divmod(round(ms / 1000), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    if days:
        return f"{days}d {hours}h".removesuffix(" 0h")
    return f"{hours}h {minutes}m".removesuffix(" 0m") if hours else f"{minutes}m {seconds}s".removesuffix(" 0s")
