"""Pieces that a session's page asks for after it has loaded, and the changes that a user can make."""

from collections.abc import Callable
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST, require_safe

from sessions_app.db.changes import change_sessions
from sessions_app.db.sqlite.masked import mask_reads, snapshot
from sessions_app.lib.json_values import as_text
from sessions_app.models import Event, Session
from sessions_app.queries.events import text_of
from sessions_app.queries.exports import learn_secrets
from sessions_app.queries.inspection import first_compacted
from sessions_app.queries.problems import neighbour
from sessions_app.queries.raw import RawLine, RawLog, side_file
from sessions_app.web.common import explained
from sessions_app.web.session import excerpts
from sessions_app.web.session.evidence_pack import evidence_pack
from sessions_app.web.session.frame import Frame
from sessions_app.web.session.timeline import axis_of

# Told by content, since a type named in a log could make a browser run it.
PICTURES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif", b"RIFF": "image/webp"}


def _selected(frame: Frame) -> Event:
    if not frame.selected:
        raise Http404
    return frame.selected


def _download(content: Any, name: str) -> Any:
    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    return StreamingHttpResponse(content, content_type="text/plain; charset=utf-8", headers=headers)


def more_text(frame: Frame) -> HttpResponse:
    event = _selected(frame)
    parts = excerpts.opened(text_of(event), frame.integer("start") or 0, frame.integer("end") or 0)
    return frame.render("session/parts/more.html", event=event, parts=parts)


def _line(frame: Frame) -> RawLine:
    if not (line := RawLog(frame.session).line(frame.line or 0)):
        raise Http404
    return line


def raw_line(frame: Frame) -> HttpResponse:
    return frame.render("session/parts/line.html", line=_line(frame))


def picture(frame: Frame) -> HttpResponse:
    data = side_file(frame.session, frame.request.GET.get("name", "")) or b""
    for start, media_type in PICTURES.items():
        if data.startswith(start):
            return HttpResponse(data, content_type=media_type, headers={"Cache-Control": "private, max-age=86400"})
    raise Http404


def log_file(frame: Frame) -> Any:
    dropped = "dropped" in frame.request.GET
    return _download(RawLog(frame.session).text(dropped=dropped), "dropped-lines.jsonl" if dropped else "session.jsonl")


def jump(frame: Frame) -> HttpResponse:
    given = frame.request.GET
    number = neighbour(frame.session, given.get("target", ""), frame.selected_row or 0, forwards="back" not in given)
    return JsonResponse({"event": number})


def open_replaced(frame: Frame) -> HttpResponse:
    """Go to a message that a compaction replaced."""
    compaction = frame.integer("before")
    event = first_compacted(frame.session, compaction) if compaction else frame.selected
    return HttpResponseRedirect(frame.link(event.event_number if event else 1))


def whole_text(frame: Frame) -> Any:
    if frame.line:
        return _download([_line(frame).data], f"line-{frame.line}.json")
    return _download([text_of(_selected(frame))], f"event-{_selected(frame).event_number}.txt")


def pack(frame: Frame) -> HttpResponse:
    url = frame.request.build_absolute_uri(frame.link(_selected(frame).event_number, "audit"))
    with snapshot():  # a pack is made to be passed on, so it is masked like an export
        mask_reads(learn_secrets(frame.session))
        seen = Frame(frame.request, Session.objects.get(pk=frame.session.pk)).inspection
        assert seen
        return HttpResponse(evidence_pack(seen, url), content_type="text/plain; charset=utf-8")


def pick_range(frame: Frame) -> HttpResponse:
    """The times under two pixels of a drawing."""
    found = axis_of(frame.session, frame.timeline_width, frame.zoom, real="real" in frame.request.GET)
    if not found:
        raise Http404
    return JsonResponse(
        {name: found[0].time_at(frame.integer(edge) or 0) for name, edge in (("from", "left"), ("to", "right"))}
    )


def _template(name: str) -> Callable[[Frame], HttpResponse]:
    return lambda frame: frame.render(f"session/parts/{name}.html")


PARTS: dict[str, Callable[[Frame], Any]] = {
    "head": _template("head"),
    "sidebar": _template("sidebar"),
    "inspector": _template("inspector"),
    "body": _template("body"),
    "more": more_text,
    "line": raw_line,
    "picture": picture,
    "text": whole_text,
    "pack": pack,
    "log": log_file,
    "jump": jump,
    "open": open_replaced,
    "range": pick_range,
}


@require_safe
@explained
def session_part(request: HttpRequest, key: str, part: str) -> HttpResponse:
    response: HttpResponse = PARTS[part](Frame(request, key, request.GET.get("view", "")))
    return response


@require_POST
@explained
def mark_session(request: HttpRequest, key: str) -> HttpResponse:
    """Star or rename. An empty name brings the agent's title back."""
    frame, given = Frame(request, key, request.GET.get("view", "")), request.POST
    changes: dict[str, object] = {"starred": given["starred"] == "1"} if "starred" in given else {}
    if "name" in given:
        changes["name"] = " ".join(as_text(given["name"]).split())[:200]
    change_sessions(Session.objects.filter(pk=frame.session.pk), **changes)
    return Frame(request, key, frame.view).render("session/parts/head.html")
