"""The views of one session."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_safe

from sessions_app.models import Approval, Event, ToolCall, Turn
from sessions_app.queries import spans, steps, story, tokens
from sessions_app.queries.audit import NodeType, audit
from sessions_app.queries.findings import skipped_rules
from sessions_app.queries.raw import RawLog
from sessions_app.queries.scope import window
from sessions_app.queries.sessions import final_texts
from sessions_app.web.common import explained
from sessions_app.web.session.charts import TokenCharts
from sessions_app.web.session.files import files_view
from sessions_app.web.session.frame import Context, Frame
from sessions_app.web.session.summary import spending, summary_view
from sessions_app.web.session.timeline import timeline as draw_timeline

RAW_LINES = 100


def story_view(frame: Frame) -> Context:
    found, rows = story.story(
        frame.scope,
        frame.place(tail=frame.live),
        conversation_only="talk" in frame.request.GET,
        groups=frame.groups,
        wanted=frame.selected,
    )
    return {
        "window": found,
        "rows": list(story.folded(rows, frame.rules)),
        "answers": final_texts(child for row in rows for child in row.subagents),
        "outline": lambda: story.outline(frame.scope, found.first),
    }


def timeline_view(frame: Frame) -> Context:
    drawing = draw_timeline(frame.session, frame.timeline_width, frame.zoom, real="real" in frame.request.GET)
    return {"timeline": drawing, "split": spans.time_split(frame.scope), "longest": spans.longest_spans(frame.scope, 6)}


def flow_view(frame: Frame) -> Context:
    calls = frame.scope.rows(ToolCall).filter(parent=None)
    found = window(frame.session, calls, frame.place(tail=frame.live), 60)
    stages, nested = steps.flow(found.rows)
    return {
        "window": found,
        "stages": stages,
        "nested": nested,
        "subagents": story.subagents_by_call(frame.session, found.rows),
    }


def reasoning_view(frame: Frame) -> Context:
    found = window(frame.session, steps.reasoning_events(frame.scope), frame.place(tail=frame.live), 30)
    return {"window": found, "thoughts": steps.thoughts(frame.session, found.rows)}


def todos_view(frame: Frame) -> Context:
    found = window(frame.session, steps.todo_events(frame.scope), frame.place(tail=True), 12)
    snapshots = steps.snapshots(frame.session, found.rows)
    tasks = list(dict.fromkeys(task for snapshot in snapshots for task in snapshot.items))
    return {"window": found, "snapshots": snapshots, "tasks": tasks}


def approvals_view(frame: Frame) -> Context:
    approvals = frame.scope.rows(Approval).select_related("call")
    found = window(frame.session, approvals, frame.place(), 40)
    counts, waited, longest = steps.approval_totals(frame.scope)
    followed = steps.what_followed(frame.session, found.rows)
    return {"window": found, "counts": counts, "waited": waited, "longest": longest, "followed": followed}


def tokens_view(frame: Frame) -> Context:
    session, scope = frame.session, frame.scope
    points, by_turn = tokens.series(scope)
    limit, with_cache = tokens.context_window(scope), "nocache" not in frame.request.GET
    return {
        "window": window(session, scope.rows(Turn), frame.place(), 30),
        **spending(scope),
        "charts": TokenCharts(points, limit, tokens.compactions(scope), with_cache=with_cache) if points else None,
        "by_turn": by_turn,
        "purposes": tokens.by_purpose(scope),
        "speed": tokens.speed(scope),
        "volume": tokens.volume(session),
    }


def audit_view(frame: Frame) -> Context:
    types = [name for name in frame.request.GET.getlist("type") if name in set(NodeType)]
    found, blocks = audit(frame.scope, frame.place(), types)
    return {
        "window": found,
        "blocks": blocks,
        "types": types,
        "folded": story.folded,
        "skipped_rules": skipped_rules(frame.session),
    }


def raw_view(frame: Frame) -> Context:
    log, chosen = RawLog(frame.session), frame.line or (frame.selected.line if frame.selected else None)
    until, opening = frame.integer("until"), frame.scope.rows(Event).first() if frame.scope.ranged else None
    top = chosen - 10 if chosen else opening.line if opening else 1
    first = frame.integer("at") or max(until - RAW_LINES if until else top, 1)
    lines = list(log.lines(first, min(RAW_LINES, (until or 1 << 62) - first)))
    after = first + len(lines)
    return {
        "log": log,
        "lines": lines,
        "chosen": chosen,
        "absent_seq": frame.integer("seq") if frame.line is None else None,
        "window": {
            "first": first,
            "earlier": first > 1 and not frame.integer("at"),
            "following": after if after <= log.length and not until else None,
        },
    }


VIEWS: dict[str, Callable[[Frame], Context]] = {
    "": summary_view,
    "story": story_view,
    "timeline": timeline_view,
    "flow": flow_view,
    "files": files_view,
    "reasoning": reasoning_view,
    "todos": todos_view,
    "approvals": approvals_view,
    "tokens": tokens_view,
    "audit": audit_view,
    "raw": raw_view,
}


@require_safe
@ensure_csrf_cookie
@explained
def session_page(request: HttpRequest, key: str, view: str = "") -> HttpResponse:
    frame = Frame(request, key, view)
    return frame.render(f"session/{view or 'summary'}.html", **VIEWS[view](frame))
