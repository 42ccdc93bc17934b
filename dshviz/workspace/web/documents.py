"""The page of one document."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_GET

from dshviz.workspace.documents import store
from dshviz.workspace.documents.folders import link_target
from dshviz.workspace.web.common import handle_errors, page_view
from dshviz.workspace.web.document_pane import pane_context_unless_fragment
from dshviz.workspace.web.folders import go_to_file, tree_context
from dshviz.workspace.web.rail import rail_context
from sessions_app.web.common import is_fragment, render_page


@page_view
def page(request: HttpRequest, document_id: int) -> HttpResponse:
    document = store.get_document(document_id)
    context = pane_context_unless_fragment(request, document) | rail_context(document)
    if not is_fragment(request):
        context |= tree_context(document.folder, document.name)
    return render_page(request, "workspace/document.html", context)


@require_GET
@handle_errors
def follow_link(request: HttpRequest, document_id: int) -> HttpResponse:
    """Go to the Markdown file that a link in this document names."""
    document = store.get_document(document_id)
    return go_to_file(request, document.folder, link_target(document, request.GET.get("to", "")))
