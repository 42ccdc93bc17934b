"""Messages that tell the user what is damaged, cut off or missing in a session's log."""

from django.utils.translation import gettext as _

from sessions_app.models import Session
from sessions_app.transcript import Damage, Json

SOURCE_MISSING = "source_missing"


def notices_of(session: Session) -> list[Json]:
    """Return the session's notices, each with a `message`. A notice that the log is gone comes first."""
    notices = list(session.notices)
    if session.missing:
        notices.insert(0, {"code": SOURCE_MISSING, "line": None, "event": None, "detail": session.path})
    return [{**notice, "message": notice_text(notice)} for notice in notices]


def notice_text(notice: Json) -> str:
    """Return the notice as a sentence in the user's language."""
    templates = {
        SOURCE_MISSING: _("The log is no longer at %(detail)s. This is the copy that dshviz kept."),
        Damage.BAD_LINE: _("Line %(line)s is not a JSON object, or is nested too deeply."),
        Damage.BAD_RECORD: _("Line %(line)s has a form that dshviz did not expect, so a part of it is not shown."),
        Damage.BAD_FRAME: _("Compressed bytes %(detail)s are damaged, so lines are missing at line %(line)s."),
        Damage.LONG_LINE: _("Line %(line)s was left out: at %(detail)s bytes it is over the limit of 64 MB."),
        Damage.CUT: _("The log is cut off at line %(line)s. The rest is read if it arrives."),
        Damage.SEQUENCE: _("Events are missing or repeated at line %(line)s (seq %(detail)s)."),
        Damage.NEWER_FORMAT: _("Format %(detail)s is newer than this dshviz knows, so some facts may be missing."),
        Damage.MISSING_FILE: _("Line %(line)s names a file that was not found: %(detail)s."),
        Damage.DROPPED: _("The log has lost %(detail)s of its records. They are shown from the copy that dshviz kept."),
    }
    text = templates[notice["code"]] % notice
    if notice.get("more"):
        text += " " + _("%(more)s more notices are not listed.") % notice
    return text
