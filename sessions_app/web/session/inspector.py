"""The right pane, which shows one event in full."""

from django.template.loader import render_to_string
from markupsafe import Markup

from sessions_app.queries.event_details import EventBody, load_body, load_surroundings
from sessions_app.queries.inspection import STRUCTURE_KINDS, Inspection
from sessions_app.transcript import Kind
from sessions_app.web.session.frame import Context, Frame

# When these events have no text, the inspector shows their line of the log.
BOOKKEEPING_KINDS = (Kind.NOTE, Kind.DECISION)


def find_inspection(frame: Frame) -> Inspection | None:
    return Inspection(frame.session, frame.selected_event) if frame.selected_event else None


def load_search_hit(frame: Frame) -> EventBody | None:
    """The body of the selected row if a search led to it. That row starts unfolded, so that the hit is visible."""
    if not (frame.selected_event and frame.query.terms):
        return None
    return load_body(Inspection(frame.session, frame.selected_event))


def context(frame: Frame) -> Context:
    inspection = find_inspection(frame)
    if not inspection:
        return {"body": None}
    panel = frame.params.get("panel") or ""
    content = _choose_content(inspection, panel)
    return {
        "body": load_body(inspection),
        "around": load_surroundings(inspection, with_related=content in ("relations", "members")),
        "panel": panel,
        "content": content,
        "raw_lines": inspection.raw_lines if content in ("raw", "source") else [],
    }


def _choose_content(inspection: Inspection, panel: str) -> str:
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
    """The inspector for a whole page. It is rendered apart, so that its names cannot clash with those of a view."""
    if not frame.selected_event:
        return Markup()
    return Markup(render_to_string("session/parts/inspector.html", frame.context() | context(frame)))
