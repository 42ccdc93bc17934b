"""The notes in an export that say when it was made and whether secrets were masked."""

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from sessions_app.formatting import times
from sessions_app.models import now_ms


def masking_note(masked_count: int | None) -> str:
    """`masked_count` is None if masking was off."""
    if masked_count is None:
        return _("Secrets are not masked in this file.")
    if settings.IS_HUB:  # it masks as it imports, so an export finds none to count
        result = _("The team hub has masked the secrets that it found.")
    elif masked_count:
        result = ngettext("%(num)s secret was masked.", "%(num)s secrets were masked.", masked_count)
        result %= {"num": masked_count}
    else:
        result = _("No secrets were found.")
    warning = _("Masking is best effort: read before you share.")
    return f"{result} {warning}"


def origin_note() -> str:
    now = now_ms()
    values = {"time": times.stamp(now), "zone": times.stamp(now, "UTC%z")}
    return _("Exported by dshviz on %(time)s (%(zone)s). Times are in that time zone.") % values
