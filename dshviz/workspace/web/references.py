"""References as pages show them, and the requests that add and change them."""

from dataclasses import dataclass

from django.http import HttpRequest

from dshviz.workspace.documents import store
from dshviz.workspace.documents.versions import diff_between
from dshviz.workspace.models import Document, Reference
from dshviz.workspace.references import unsent
from dshviz.workspace.references.freshness import Freshness, SourceChecker, SourceState, find_event
from dshviz.workspace.web import links
from dshviz.workspace.web.actions import action
from dshviz.workspace.web.common import find
from dshviz.workspace.web.reference_sources import read_source
from sessions_app.formatting.links import session_url


@dataclass
class ShownReference:
    reference: Reference
    freshness: Freshness
    source_url: str
    diff: str  # from the snapshot to today's text, if that has changed and can be found


def show_references(references: list[Reference]) -> list[ShownReference]:
    checker = SourceChecker()
    return [_show(checker.check(reference), checker) for reference in references]


def unsent_references(document: Document) -> list[ShownReference]:
    return show_references(list(document.unsent_references.select_related("version", "node")))


def _show(freshness: Freshness, checker: SourceChecker) -> ShownReference:
    reference = freshness.reference
    diff = ""
    document = checker.document(reference.document_id) if reference.document_id else None
    if document and freshness.place and freshness.state == SourceState.CHANGED:
        diff = diff_between(reference.text.strip(), document.text[slice(*freshness.place)].strip())
    return ShownReference(reference, freshness, _source_url(freshness), diff)


def _source_url(freshness: Freshness) -> str:
    reference = freshness.reference
    if freshness.state == SourceState.GONE:
        return ""
    if reference.document_id:
        start, end = freshness.place or (None, None)
        # The values are texts, because a number 0 would be left out of the address.
        return links.document_url(reference.document_id, **({"start": str(start), "end": str(end)} if end else {}))
    if reference.node:
        return links.node_url(reference.node)
    event = find_event(reference)
    return session_url(event.session, "story", e=reference.event_name, source=reference.session_source) if event else ""


@action
def add(request: HttpRequest, document_id: int) -> None:
    unsent.add(store.get_document(document_id), [read_source(request.POST)])


@action
def remove(request: HttpRequest, reference_id: int) -> None:
    unsent.remove(find(Reference.objects.all(), reference_id))


@action
def update(request: HttpRequest, reference_id: int) -> None:
    unsent.update(find(Reference.objects.all(), reference_id))


@action
def keep(request: HttpRequest, reference_id: int) -> None:
    unsent.keep(find(Reference.objects.all(), reference_id), request.POST.get("source_hash", ""))


@action
def discuss_today(request: HttpRequest, document_id: int, reference_id: int) -> str:
    """Prepare an independent discussion of what a sent reference says today."""
    unsent.add_today(store.get_document(document_id), find(Reference.objects.all(), reference_id))
    return links.document_url(document_id, ask="independent")
