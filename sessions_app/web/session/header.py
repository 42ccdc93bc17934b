"""The header above every view: the title, the totals, the minimap and the tabs."""

from collections import deque

from django.utils.translation import get_language

from sessions_app.queries.approvals import count_approvals
from sessions_app.queries.costs import total_cost
from sessions_app.queries.projects import project_names
from sessions_app.queries.resume import resume_of
from sessions_app.queries.session_frame import last_error, load_parent
from sessions_app.transcript import Status
from sessions_app.web.session.frame import Context, Frame
from sessions_app.web.session.timeline_layout import build_timeline
from sessions_app.web.session.timeline_shapes import Timeline

MINIMAP_WIDTH = 720
# Every view shows the same minimap, and building it would add about a third to the time of a page.
# The key is the session's id, its `changed_at` and the language.
_recent_minimaps: deque[tuple[tuple[int, int, str], Timeline | None]] = deque(maxlen=32)


def context(frame: Frame, *, wait_for_minimap: bool = True) -> Context:
    """Without `wait_for_minimap`, a minimap that is not built yet is left for the browser to ask for."""
    session = frame.session
    key = session.pk, session.changed_at, get_language()
    minimaps = dict(_recent_minimaps)
    if key not in minimaps and wait_for_minimap:
        minimaps[key] = build_timeline(session, MINIMAP_WIDTH)
        _recent_minimaps.append((key, minimaps[key]))
    return {
        "last_error": last_error(session) if frame.status == Status.FAILED else None,
        "approval_count": count_approvals(session),
        "session_cost": total_cost(session),
        "project_name": project_names().get(session.project),
        "parent": load_parent(session),
        "resume": resume_of(session),
        "minimap": minimaps.get(key),
        "minimap_follows": key not in minimaps and session.active_ms is not None,
    }
