"""What exports say about themselves."""

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from sessions_app.formatting import times
from sessions_app.models import now_ms


def masking_note(masked: int | None) -> str:
    if masked is None:
        return _("Secrets are not masked in this file.")
    found = ngettext("%(num)s secret was masked.", "%(num)s secrets were masked.", masked) % {"num": masked}
    caveat = _("Masking is best effort: read before you share.")
    return " ".join([found if masked else _("No secrets were found."), caveat])


def origin_note() -> str:
    now = now_ms()
    values = {"time": times.stamp(now), "zone": times.stamp(now, "UTC%z")}
    return _("Exported by dshviz on %(time)s (%(zone)s). Times are in that time zone.") % values
