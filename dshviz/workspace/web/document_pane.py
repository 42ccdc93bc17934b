"""The pane that shows and edits a document, and the addresses that its script calls."""

from contextlib import suppress
from typing import Any

import orjson
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from dshviz.workspace.documents import files, store
from dshviz.workspace.documents.merge import merge
from dshviz.workspace.documents.text_edit import TextEdit
from dshviz.workspace.documents.versions import diff_between
from dshviz.workspace.errors import NotFoundError, WorkspaceError
from dshviz.workspace.models import Anchor, Document
from dshviz.workspace.runs.edits import save_as_user
from dshviz.workspace.web.common import handle_errors
from dshviz.workspace.web.rendering import render_document
from sessions_app.formatting.markup import diff_html
from sessions_app.transcript import Json
from sessions_app.web.common import is_fragment


def pane_context(document: Document) -> dict[str, Any]:
    """Return what `workspace/parts/document_pane.html` needs. This reads the file, and updates the given object.

    If the file cannot be read, the pane says why and shows the text that was last seen.
    """
    state = _state(document)
    rendered = render_document(document.text, document.id)
    state |= {"text": document.text, "outline": rendered.outline}
    return {"document": document, "document_html": rendered.html, "document_state": orjson.dumps(state).decode()}


def pane_context_unless_fragment(request: HttpRequest, document: Document) -> dict[str, Any]:
    """The pane keeps itself up to date, so a script that refreshes the rest of the page does not get it."""
    if not is_fragment(request):
        return pane_context(document)
    with suppress(WorkspaceError):
        store.refresh(document)
    return {"document": document}


@require_GET
@handle_errors
def state(request: HttpRequest, document_id: int) -> HttpResponse:
    """Open pages poll this. The text is sent only if it is not the one that the page has."""
    document = store.get_document(document_id)
    answer = _state(document)
    if document.hash != request.GET.get("hash"):
        answer["text"] = document.text
    return _json_response(answer)


@require_POST
@handle_errors
def save(request: HttpRequest, document_id: int) -> HttpResponse:
    """Save the request's body, if the file still has the text that the parameter `hash` names."""
    document = save_as_user(store.get_document(document_id), _sent_text(request), request.GET.get("hash", ""))
    return _json_response(_state(document) | {"text": document.text})


@require_POST
@handle_errors
def restore(request: HttpRequest, document_id: int) -> HttpResponse:
    """Write the request's body to the document's file, which was deleted."""
    document = store.restore(store.get_document(document_id), _sent_text(request))
    return _json_response(_state(document) | {"text": document.text})


@require_POST
@handle_errors
def preview(request: HttpRequest, document_id: int) -> HttpResponse:
    """Render the request's body, which may be an unsaved draft, and say where the anchors would be in it."""
    document = store.get_document(document_id)
    text = _sent_text(request)
    anchors = _anchors(document)
    if anchors and text != document.text:
        edit = TextEdit(document.text, text)
        ranges = {anchor["id"]: edit.follow(anchor["start"], anchor["end"]) for anchor in anchors}
        anchors = [{"id": key, "start": found[0], "end": found[1]} for key, found in ranges.items() if found]
    rendered = render_document(text, document.id)
    return _json_response({"html": str(rendered.html), "outline": rendered.outline, "anchors": anchors})


@require_POST
@handle_errors
def compare(request: HttpRequest, document_id: int) -> HttpResponse:
    """Compare a draft with the stored text. The files `draft` and `base` hold the draft and the text it began from."""
    document = store.get_document(document_id)
    if not {"draft", "base"} <= set(request.FILES):
        raise WorkspaceError(_("That request cannot be answered"))
    draft, base = (_sent_text(request.FILES[name]) for name in ("draft", "base"))
    diff = str(diff_html(diff_between(document.text, draft)))
    return _json_response({"hash": document.hash, "diff": diff, "merged": merge(base, draft, document.text)})


def _state(document: Document) -> Json:
    problem = None
    try:
        store.refresh(document)
    except WorkspaceError as error:
        problem = {"message": error.message, "isMissing": isinstance(error, NotFoundError)}
    return {"hash": document.hash, "anchors": _anchors(document), "problem": problem}


def _anchors(document: Document) -> list[Json]:
    placed = Anchor.objects.filter(document=document, is_lost=False).order_by("start", "id")
    return [dict(anchor) for anchor in placed.values("id", "start", "end")]


def _sent_text(stream: Any) -> str:
    # `request.body` refuses more than 2.5 MB, which is less than the longest Chinese document takes.
    return files.clean_text(stream.read(files.MAX_BYTES + 1).decode(errors="surrogateescape"))


def _json_response(body: Json) -> HttpResponse:
    return HttpResponse(orjson.dumps(body), "application/json", headers={"Cache-Control": "no-store"})
