"""The outcomes of all documents in a folder."""

import os

from django.db.models import Q
from django.http import HttpRequest, HttpResponse, QueryDict

from dshviz.workspace.models import Document, Folder
from dshviz.workspace.outcomes.records import OutcomeRecord, list_outcomes
from dshviz.workspace.web.common import find, page_view
from dshviz.workspace.web.outcomes import named_record, outcome_context
from dshviz.workspace.web.page_context import live_context
from dshviz.workspace.web.rendering import render_document
from sessions_app.web.common import render_page, whole_number


@page_view
def page(request: HttpRequest, folder_id: int) -> HttpResponse:
    """List the outcomes. The selected one is shown with its document, and neither can be changed here."""
    context = live_context()
    folder = find(Folder.objects.all(), folder_id)
    # A document belongs to the folder through which it was last opened, which may lie inside this one.
    records = list_outcomes(Q(document__path__startswith=folder.path.rstrip(os.sep) + os.sep))
    documents = {record.outcome.document for record in records}
    selected = named_record(request, records)
    context |= {
        "folder": folder,
        "back": Document.objects.defer("text").filter(pk=whole_number(request.GET.get("back")) or 0).first(),
        "records": [record for record in records if _matches(record, request.GET)],
        "total": len(records),
        "document_options": sorted(((str(item.pk), item.name) for item in documents), key=lambda option: option[1]),
        "record": selected,
    }
    if selected:
        document = selected.outcome.document
        document.refresh_from_db(fields=["text", "hash"])  # listing the outcomes has just read the file
        context |= outcome_context(selected, document)
        context |= {"document": document, "document_html": render_document(document.text, document.pk).html}
    return render_page(request, "workspace/overview.html", context)


def _matches(record: OutcomeRecord, params: QueryDict) -> bool:
    values = {
        "document": str(record.outcome.document_id),
        "kind": record.kind,
        "state": record.state,
        "basis": "changed" if record.has_changed_basis else "unchanged",
    }
    return all(params.get(name) in (None, "", value) for name, value in values.items())
