"""The page of one document."""

from django.http import HttpRequest, HttpResponse

from dshviz.workspace.documents import store
from dshviz.workspace.web.common import handle_errors
from sessions_app.web.common import render_page


@handle_errors
def page(request: HttpRequest, document_id: int) -> HttpResponse:
    return render_page(request, "workspace/document.html", {"document": store.refresh(store.get_document(document_id))})
