"""The picker that lists what can be referred to: sections of documents, messages, and events of sessions."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_GET

from dshviz.workspace.documents import store
from dshviz.workspace.documents.file_search import find_markdown_files
from dshviz.workspace.documents.outline import outline
from dshviz.workspace.errors import WorkspaceError
from dshviz.workspace.models import Document, Node
from dshviz.workspace.web.common import handle_errors
from dshviz.workspace.web.reference_sources import read_source
from sessions_app.models import Session
from sessions_app.queries.ranking import Sort
from sessions_app.queries.search import EventFilter, Search
from sessions_app.queries.terms import SearchQuery
from sessions_app.web.common import render_page

MAX_CHOICES = 30


@require_GET
@handle_errors
def picker(request: HttpRequest, document_id: int) -> HttpResponse:
    document = store.get_document(document_id)
    choices_by_tab = {"documents": _document_choices, "discussions": _message_choices, "sessions": _event_choices}
    tab = request.GET.get("tab", "") if request.GET.get("tab") in choices_by_tab else "documents"
    context = {"document": document, "tab": tab, "query": request.GET.get("q", "").strip(), "max_choices": MAX_CHOICES}
    try:
        context |= choices_by_tab[tab](request, document)
    except WorkspaceError as error:
        context["problem"] = error.message
    return render_page(request, "workspace/parts/reference_picker.html", context)


@require_GET
def preview(request: HttpRequest) -> HttpResponse:
    """Show exactly the text that a reference to this source would hold."""
    try:
        context = {"text": read_source(request.GET).text}
    except WorkspaceError as error:
        context = {"problem": error.message}
    return render_page(request, "workspace/parts/reference_preview.html", context)


def _document_choices(request: HttpRequest, document: Document) -> dict[str, Any]:
    """Return the files whose name has the query, or else the sections of one file and the names of others."""
    query = request.GET.get("q", "").strip()
    file_names = find_markdown_files(document.folder, query, MAX_CHOICES)
    if query:
        return {"file_names": file_names}
    name = request.GET.get("file")
    source = store.open_document(document.folder, name) if name else store.refresh(document)
    other_names = [other for other in file_names if other != source.name]
    return {"source": source, "sections": outline(source.text), "file_names": other_names}


def _message_choices(request: HttpRequest, document: Document) -> dict[str, Any]:
    query = request.GET.get("q", "").strip()
    nodes = Node.objects.filter(discussion__document__folder=document.folder)
    nodes = nodes.filter(question__icontains=query) | nodes.filter(run__answer__icontains=query)
    return {"nodes": list(nodes.select_related("run", "discussion__document__folder").order_by("-pk")[:MAX_CHOICES])}


def _event_choices(request: HttpRequest, document: Document) -> dict[str, Any]:
    query = request.GET.get("q", "").strip()
    if query.startswith(("http://", "https://")) and "/s/" in query:
        return {"link": query}
    search = Search(SearchQuery(query), Session.objects.all(), EventFilter())
    return {"hits": [hit for hit in search.page(None, MAX_CHOICES, Sort.RELEVANCE).items if hit.number]}
