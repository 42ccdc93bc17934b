"""The right pane, which shows one event in full."""

from functools import lru_cache

from django.template.loader import render_to_string
from django.utils.translation import get_language
from markupsafe import Markup

from sessions_app.db.sqlite.version import store_version
from sessions_app.formatting.times import viewer_zone
from sessions_app.models import Session
from sessions_app.queries.event_details import EventBody, load_body, load_surroundings
from sessions_app.queries.event_links import permanent_name
from sessions_app.queries.events import find_event
from sessions_app.queries.findings import problems
from sessions_app.queries.inspection import STRUCTURE_KINDS, Inspection
from sessions_app.transcript import Kind
from sessions_app.web.session.frame import Context, Frame

# When these events have no text, the inspector shows their line of the log.
BOOKKEEPING_KINDS = (Kind.NOTE, Kind.DECISION)


def find_inspection(frame: Frame) -> Inspection | None:
    """The selected event. With nothing selected it is the first problem, or else the final answer."""
    event = frame.selected_event
    if not event:
        findings = problems(frame.scope)
        number = findings[0].event_number if findings else frame.session.answer_number
        event = find_event(frame.session, number or 0)
    return Inspection(frame.session, event) if event else None


def load_search_hit(frame: Frame) -> EventBody | None:
    """The body of the selected row if a search led to it. That row starts unfolded, so that the hit is visible."""
    if not (frame.selected_event and frame.query.terms):
        return None
    return load_body(Inspection(frame.session, frame.selected_event))


def context(frame: Frame) -> Context:
    inspection = find_inspection(frame)
    if not inspection:
        return {"body": None}
    content = _choose_content(inspection, frame.params.get("panel"))
    return {
        "body": load_body(inspection),
        "around": load_surroundings(inspection, with_related=content in ("relations", "members")),
        "event_name": permanent_name(frame.session, inspection.event.event_number),
        "row_number": inspection.row_number,
        "content": content,
        "raw_lines": inspection.raw_lines if content in ("raw", "source") else [],
    }


def _choose_content(inspection: Inspection, panel: str | None) -> str:
    """The name of what the template shows below the tabs."""
    if panel in ("raw", "relations"):
        return panel
    kind = inspection.event.kind
    if kind in STRUCTURE_KINDS:
        return "members"  # the other events of its turn or step
    if kind in BOOKKEEPING_KINDS and not inspection.call and not inspection.text:
        return "source"
    return "body"


def render_inspector(frame: Frame) -> Markup:
    if frame.params.values:
        return _render(frame)
    return _render_default(frame.session, store_version(), frame.status, get_language(), viewer_zone.get())


def _render(frame: Frame) -> Markup:
    return Markup(render_to_string("session/parts/inspector.html", frame.context() | context(frame)))


# With no query string every view shows the same inspector, and rendering it would add about 40% to a page's time.
@lru_cache(maxsize=32)
def _render_default(session: Session, *cache_key: object) -> Markup:
    return _render(Frame(session))
