"""The HTML report: the session's views one after another, in a file that needs no server and no scripts."""

import base64
import hashlib
from collections.abc import Iterator

from django.template.loader import render_to_string
from markupsafe import Markup

from sessions_app.exports import highlights
from sessions_app.exports.wording import masking_note, origin_note
from sessions_app.lib.escapes import CONTROL
from sessions_app.models import DerivedRow, Session
from sessions_app.queries import samples
from sessions_app.queries.exports import tool_totals
from sessions_app.queries.scope import Window
from sessions_app.web.session import approvals, summary, tokens
from sessions_app.web.session.frame import Context, Frame
from sessions_app.web.session.timeline_layout import build_timeline
from sessions_app.web.static_files import STYLESHEETS, join_stylesheets

TIMELINE_WIDTH = 860
MAX_ROWS = 200  # of problems, of approvals and of turns
SECTIONS = ("summary", "timeline", "story", "flow", "files", "reasoning", "approvals", "tokens")


class ReportFrame(Frame):
    """A frame whose links lead to places in the report. The URL of anything that the report lacks is empty."""

    for_file = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.included_events: set[int] = set()

    def view_url(self, view: str, /, **changes: object) -> str:
        return f"#{view}-section" if view in SECTIONS else ""

    def event_url(self, number: int, view: str = "story") -> str:
        return f"#e{number}" if number in self.included_events else ""


def write(session: Session, masked_count: int | None) -> Iterator[str]:
    frame = ReportFrame(session)
    messages = highlights.choose_messages(session)
    calls = highlights.choose_calls(session)
    changes = highlights.choose_changes(session)
    thoughts = highlights.choose_thoughts(session)
    approval_sample = samples.sample_approvals(session, MAX_ROWS)
    turn_sample = samples.sample_turns(session, MAX_ROWS)
    thought_events = [thought.event for thought in thoughts.items]
    view_contexts: dict[str, Context] = {
        "summary": summary.context(frame, MAX_ROWS) | {"max_unfolded_problems": MAX_ROWS},
        "timeline": {"timeline": build_timeline(session, TIMELINE_WIDTH)},
        "reasoning": {"window": _single_window(thought_events), "thoughts": thoughts.items},
        "approvals": approvals.context_for_window(frame, _single_window(approval_sample.items)),
        "tokens": tokens.context_for_window(frame, _single_window(turn_sample.items)),
    }
    # The Tokens view lists the turns only when it has charts.
    listed_turns = turn_sample.items if view_contexts["tokens"]["charts"] else []
    frame.included_events = {
        *(row.number for row in messages.items),
        *(row.call.event_number for row in calls.items),
        *(change.event_number for change, _diff in changes.items),
        *(row.event_number for row in [*thought_events, *approval_sample.items, *listed_turns]),
    }
    context = {
        **frame.context(),
        **_style_context(),
        "is_masked": masked_count is not None,
        "masking_note": masking_note(masked_count),
        "origin_note": origin_note(),
        "views": {name: _render_view(frame, name, context) for name, context in view_contexts.items()},
        "tool_totals": tool_totals(session),
        "messages": messages,
        "calls": calls,
        "changes": changes,
        "thoughts": thoughts,
        "approvals": approval_sample,
        "turns": turn_sample,
    }
    # The report may be printed to a terminal, which would act on control characters from the log.
    yield CONTROL.sub("", render_to_string("report/report.html", context))


def _single_window(rows: list[DerivedRow]) -> Window[DerivedRow]:
    """A window that offers no earlier and no later rows."""
    return Window(rows, False, None)


def _render_view(frame: Frame, name: str, context: Context) -> Markup:
    """The content of a view, without the header and the side panes."""
    return Markup(render_to_string(f"session/{name}.html", frame.context() | context | {"fragment": True}))


def _style_context() -> Context:
    """All style sheets as one text, and the hash by which the report's content security policy allows it."""
    style = join_stylesheets(*STYLESHEETS, "report.css")
    digest = hashlib.sha256(style.encode()).digest()
    return {"style": Markup(style), "style_hash": base64.b64encode(digest).decode()}
