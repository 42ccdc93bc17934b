"""The HTML report: the pages' own views, one after another, in a file that needs nothing else."""

import base64
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.template.loader import render_to_string
from markupsafe import Markup

from sessions_app.exports import highlights
from sessions_app.exports.standalone import standalone
from sessions_app.exports.wording import masking_note, origin_note
from sessions_app.models import Approval, Session, Turn
from sessions_app.queries import steps
from sessions_app.queries.exports import tool_totals
from sessions_app.queries.scope import Window
from sessions_app.web.jinja import STYLESHEETS
from sessions_app.web.session.frame import Frame
from sessions_app.web.session.pages import VIEWS
from sessions_app.web.session.timeline import timeline

TIMELINE_WIDTH = 860
MOST_ROWS = 200


class ReportFrame(Frame):
    """A frame whose links stay inside the file."""

    def __init__(self, session: Session) -> None:
        super().__init__(HttpRequest(), session)

    def url(self, view: str | None = None, /, **changes: object) -> str:
        return f"#{view}-section"

    def link(self, number: int, view: str = "story") -> str:
        return f"#e{number}"

    def content(self, view: str, **context: Any) -> Markup:
        shared = {"frame": self, "session": self.session, "query": self.query, "request": self.request}
        return Markup(render_to_string(f"session/{view}.html", {**shared, "fragment": True, **context}))


def write(session: Session, masked: int | None) -> Iterator[str]:
    frame, style = ReportFrame(session), _style()
    approvals = highlights.both_ends(Approval.own(session).select_related("call"), MOST_ROWS)
    turns = highlights.both_ends(Turn.own(session), MOST_ROWS)
    thoughts = highlights.key_reasoning(session)

    def view(name: str, rows: list[Any], **changes: object) -> Markup:
        return frame.content(name, **VIEWS[name](frame) | {"window": Window(rows, False, None), **changes})

    context = {
        "frame": frame,
        "session": session,
        "style": Markup(style),
        "style_hash": base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        "masked": masked,
        "masking_note": masking_note(masked),
        "origin_note": origin_note(),
        "views": {
            "summary": frame.content("summary", **VIEWS[""](frame) | {"problems_shown": MOST_ROWS}),
            "timeline": view("timeline", [], timeline=timeline(session, TIMELINE_WIDTH)),
            "reasoning": view("reasoning", thoughts.items, thoughts=highlights.with_actions(session, thoughts.items)),
            "approvals": view("approvals", approvals.items, followed=steps.what_followed(session, approvals.items)),
            "tokens": view("tokens", turns.items),
        },
        "messages": highlights.conversation(session),
        "tools": tool_totals(session),
        "made": highlights.calls(session),
        "changes": highlights.changes(session),
        "thoughts": thoughts,
        "approvals": approvals,
        "turns": turns,
    }
    yield standalone(render_to_string("report/report.html", context))


def _style() -> str:
    folder = Path(settings.STATICFILES_DIRS[0], "css")
    return "".join((folder / name).read_text(encoding="utf-8") for name in (*STYLESHEETS, "report.css"))
