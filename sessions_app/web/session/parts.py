"""The requests that a session's page makes after it has loaded: pieces of HTML, downloads, jumps and changes."""

from collections.abc import Callable, Iterable
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.utils.http import content_disposition_header
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST, require_safe

from sessions_app.db import changes
from sessions_app.db.store import snapshots
from sessions_app.lib.json_values import as_text
from sessions_app.models import Event
from sessions_app.queries.event_details import load_body
from sessions_app.queries.events import text_of
from sessions_app.queries.exports import build_masker
from sessions_app.queries.inspection import Inspection, first_compacted_event
from sessions_app.queries.problems import find_jump_target
from sessions_app.queries.raw import RawLine, RawLog, side_file
from sessions_app.queries.session_frame import reload_session
from sessions_app.queries.session_matches import find_matches
from sessions_app.queries.story import load_outline
from sessions_app.web.common import handle_errors, int_param, render_page
from sessions_app.web.session import excerpts, header, inspector, sidebar
from sessions_app.web.session.evidence_pack import evidence_pack
from sessions_app.web.session.frame import Context, Frame
from sessions_app.web.session.timeline_layout import build_axis, load_turn_spans

PLAIN_TEXT = "text/plain; charset=utf-8"
MAX_NAME_LENGTH = 200
# A picture's type comes from its first bytes, because a type that a log names could make the browser run the file.
PICTURE_TYPES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif", b"RIFF": "image/webp"}


def show_header(request: HttpRequest, frame: Frame) -> HttpResponse:
    return _render_part(request, frame, "head", header.context(frame))


def show_sidebar(request: HttpRequest, frame: Frame) -> HttpResponse:
    return _render_part(request, frame, "sidebar", sidebar.context(frame))


def show_inspector(request: HttpRequest, frame: Frame) -> HttpResponse:
    return _render_part(request, frame, "inspector", inspector.context(frame))


def show_event_body(request: HttpRequest, frame: Frame) -> HttpResponse:
    """The content of a row that the user unfolds."""
    inspection = inspector.find_inspection(frame)
    return _render_part(request, frame, "body", {"body": load_body(inspection) if inspection else None})


def show_turns(request: HttpRequest, frame: Frame) -> HttpResponse:
    """More entries for the Story's menu of turns."""
    return _render_part(request, frame, "turns", {"outline": load_outline(frame.scope, frame.window_position())})


def show_more_text(request: HttpRequest, frame: Frame) -> HttpResponse:
    """The next page of a gap in a long text."""
    event = _event_or_404(frame)
    pieces = excerpts.open_gap(text_of(event), int_param(request, "start") or 0, int_param(request, "end") or 0)
    return _render_part(request, frame, "more", {"event": event, "pieces": pieces})


def show_raw_line(request: HttpRequest, frame: Frame) -> HttpResponse:
    return _render_part(request, frame, "line", {"line": _line_or_404(frame)})


def show_picture(request: HttpRequest, frame: Frame) -> HttpResponse:
    data = side_file(frame.session, request.GET.get("name", "")) or b""
    for signature, media_type in PICTURE_TYPES.items():
        if data.startswith(signature):
            return HttpResponse(data, content_type=media_type, headers={"Cache-Control": "private, max-age=86400"})
    raise Http404


def show_evidence_pack(request: HttpRequest, frame: Frame) -> HttpResponse:
    """The selected event as Markdown. Secrets are masked, because a pack is made to be shared."""
    url = request.build_absolute_uri(frame.named_event_url(frame.selected_name, "audit"))
    with snapshots.read_transaction():
        snapshots.mask_reads(build_masker(frame.session))
        masked_frame = Frame(reload_session(frame.session), params=frame.params)
        inspection = Inspection(masked_frame.session, _event_or_404(masked_frame))
        return HttpResponse(evidence_pack(inspection, url), content_type=PLAIN_TEXT)


def download_text(request: HttpRequest, frame: Frame) -> StreamingHttpResponse:
    """The whole of the selected line of the log, or the whole text of the selected event."""
    if frame.selected_line:
        return _download([_line_or_404(frame).data], f"line-{frame.selected_line}.json")
    event = _event_or_404(frame)
    return _download([text_of(event)], f"event-{event.event_number}.txt")


def download_log(request: HttpRequest, frame: Frame) -> StreamingHttpResponse:
    """The log, or with `dropped` the lines that the agent removed when it rewrote the log."""
    dropped = "dropped" in request.GET
    file_name = "dropped-lines.jsonl" if dropped else "session.jsonl"
    return _download(RawLog(frame.session).text(dropped=dropped), file_name)


def jump_to_next(request: HttpRequest, frame: Frame) -> JsonResponse:
    """The number of the next or previous problem or turn, counted from the selected row."""
    target = request.GET.get("target", "")
    number = find_jump_target(frame.session, target, frame.selected_row or 0, forwards="back" not in request.GET)
    return JsonResponse({"event": number})


def list_matches(request: HttpRequest, frame: Frame) -> JsonResponse:
    """The numbers of the events that match the search, and their count in words."""
    numbers, is_complete = find_matches(frame.scope, frame.query)
    total = f"{len(numbers)}" if is_complete else f"{len(numbers)}+"
    summary = ngettext("%(count)s match", "%(count)s matches", len(numbers)) % {"count": total}
    return JsonResponse({"events": numbers, "total": total, "summary": summary})


def go_to_compacted_message(request: HttpRequest, frame: Frame) -> HttpResponse:
    """Redirect to a message that a compaction replaced. It is named by its seq, or by the compaction's number."""
    compaction_number = int_param(request, "before")
    event = first_compacted_event(frame.session, compaction_number) if compaction_number else frame.selected_event
    return HttpResponseRedirect(frame.event_url(event.event_number if event else 1))


def time_range_of_drag(request: HttpRequest, frame: Frame) -> JsonResponse:
    """The times at two pixel positions of the timeline, between which the user has dragged."""
    turns = load_turn_spans(frame.session)
    if not turns:
        raise Http404
    params = frame.params
    axis = build_axis(frame.session, turns, params.timeline_width, params.zoom, real_time="real" in params)
    left = int_param(request, "left") or 0
    right = int_param(request, "right") or 0
    return JsonResponse({"from": axis.time_at(left), "to": axis.time_at(right)})


# The key is the part's name in URLs.
PARTS: dict[str, Callable[[HttpRequest, Frame], HttpResponseBase]] = {
    "head": show_header,
    "sidebar": show_sidebar,
    "inspector": show_inspector,
    "body": show_event_body,
    "turns": show_turns,
    "more": show_more_text,
    "line": show_raw_line,
    "picture": show_picture,
    "pack": show_evidence_pack,
    "text": download_text,
    "log": download_log,
    "jump": jump_to_next,
    "matches": list_matches,
    "open": go_to_compacted_message,
    "range": time_range_of_drag,
}


@require_safe
@handle_errors
def session_part(request: HttpRequest, key: str, part: str) -> Any:
    return PARTS[part](request, Frame.from_request(request, key, request.GET.get("view", "")))


@require_POST
@handle_errors
def mark_session(request: HttpRequest, key: str) -> HttpResponse:
    """Star or rename a session, and return its new header. An empty name brings the agent's title back."""
    frame = Frame.from_request(request, key, request.GET.get("view", ""))
    values: dict[str, object] = {}
    if "starred" in request.POST:
        values["starred"] = request.POST["starred"] == "1"
    if "name" in request.POST:
        words = as_text(request.POST["name"]).split()
        values["name"] = " ".join(words)[:MAX_NAME_LENGTH]
    changes.mark_session(frame.session, **values)
    return show_header(request, Frame(reload_session(frame.session), frame.view, frame.params))


def _render_part(request: HttpRequest, frame: Frame, template_name: str, context: Context) -> HttpResponse:
    return render_page(request, f"session/parts/{template_name}.html", frame.context() | context)


def _event_or_404(frame: Frame) -> Event:
    if not frame.selected_event:
        raise Http404
    return frame.selected_event


def _line_or_404(frame: Frame) -> RawLine:
    line = RawLog(frame.session).line(frame.selected_line or 0)
    if not line:
        raise Http404
    return line


def _download(content: Iterable[str | bytes], file_name: str) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(as_attachment=True, filename=file_name) or ""}
    return StreamingHttpResponse(content, content_type=PLAIN_TEXT, headers=headers)
