"""The header above every view: the title, the totals, the minimap and the tabs."""

from functools import lru_cache

from django.utils.translation import get_language

from sessions_app.models import Session
from sessions_app.queries.costs import total_cost
from sessions_app.queries.projects import project_names
from sessions_app.queries.resume import resume_of
from sessions_app.queries.session_frame import last_error, load_parent
from sessions_app.transcript import Status
from sessions_app.web.session.frame import Context, Frame
from sessions_app.web.session.timeline_layout import build_timeline
from sessions_app.web.session.timeline_shapes import Timeline

MINIMAP_WIDTH = 720


def context(frame: Frame) -> Context:
    session = frame.session
    return {
        "last_error": last_error(session) if frame.status == Status.FAILED else None,
        "session_cost": total_cost(session),
        "project_name": project_names().get(session.project),
        "parent": load_parent(session),
        "resume": resume_of(session),
        "minimap": _minimap(session, session.changed_at, get_language()),
    }


# Every view shows the same minimap, and building it would add about a quarter to the time of a page.
@lru_cache(maxsize=32)
def _minimap(session: Session, changed_at: int, language: str) -> Timeline | None:
    """The small timeline of the whole session. The last two arguments are only part of the cache key."""
    return build_timeline(session, MINIMAP_WIDTH)
