"""References as pages show them, and the requests that add and change them."""

from dataclasses import dataclass
from urllib.parse import parse_qs, unquote, urlsplit

from django.http import HttpRequest, QueryDict
from django.urls import Resolver404, resolve
from django.utils.translation import gettext as _

from dshviz.workspace.documents import store
from dshviz.workspace.documents.versions import diff_between
from dshviz.workspace.errors import NotFoundError, WorkspaceError
from dshviz.workspace.models import Document, Node, Reference, ReferenceKind
from dshviz.workspace.references import sources, waiting
from dshviz.workspace.references.freshness import Freshness, SourceChecker, SourceState, find_event
from dshviz.workspace.web import links
from dshviz.workspace.web.actions import action, find, range_fields, whole_number
from sessions_app.formatting.links import session_url
from sessions_app.queries.errors import AmbiguousSessionError, NoSuchSessionError
from sessions_app.queries.event_links import find_named_event
from sessions_app.queries.sessions import find_session


@dataclass
class ShownReference:
    reference: Reference
    freshness: Freshness
    source_url: str
    diff: str  # from the snapshot to today's text, if that has changed and can be found


def show_references(references: list[Reference]) -> list[ShownReference]:
    checker = SourceChecker()
    return [_show(checker.check(reference), checker) for reference in references]


def waiting_references(document: Document) -> list[ShownReference]:
    return show_references(list(document.waiting_references.select_related("version", "node")))


def _show(freshness: Freshness, checker: SourceChecker) -> ShownReference:
    reference = freshness.reference
    diff = ""
    document = checker.document(reference.document_id) if reference.document_id else None
    if document and freshness.place and freshness.state == SourceState.CHANGED:
        diff = diff_between(reference.text, document.text[slice(*freshness.place)])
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


def read_source(fields: QueryDict) -> Reference:
    """Return an unsaved reference to the source that a form names."""
    kind = fields.get("kind", "")
    start, end = range_fields(fields)
    if kind == ReferenceKind.EVENT:
        return _from_link(fields.get("link", ""))
    if kind == ReferenceKind.DOCUMENT:
        document = store.get_document(whole_number(fields.get("document")) or 0)
        return sources.from_document(document, fields.get("hash", ""), start, end)
    node = find(Node.objects.select_related("run"), whole_number(fields.get("node")))
    return sources.from_message(node, kind, start, end or None)


def _from_link(link: str) -> Reference:
    """Read the event that a link to one of this site's pages names. Nothing is fetched."""
    try:
        address = urlsplit(link.strip())
        params = {name: values[0] for name, values in parse_qs(address.query).items()}
        session = find_session(resolve(unquote(address.path)).kwargs["key"], params.get("source"))
    except (ValueError, KeyError, Resolver404, NoSuchSessionError, AmbiguousSessionError) as error:
        raise WorkspaceError(_("That is not a link to an imported session.")) from error
    event = find_named_event(session, params.get("e", ""), old_numbers=True)
    if not event:
        raise NotFoundError(_("That link names no event. Select one in the session, and copy the link again."))
    return sources.from_event(session, event)


@action
def add(request: HttpRequest, document_id: int) -> None:
    waiting.add(store.get_document(document_id), [read_source(request.POST)])


@action
def remove(request: HttpRequest, reference_id: int) -> None:
    waiting.remove(find(Reference.objects.all(), reference_id))


@action
def update(request: HttpRequest, reference_id: int) -> None:
    waiting.update(find(Reference.objects.all(), reference_id))


@action
def keep(request: HttpRequest, reference_id: int) -> None:
    waiting.keep(find(Reference.objects.all(), reference_id), request.POST.get("source_hash", ""))


@action
def discuss_today(request: HttpRequest, document_id: int, reference_id: int) -> str:
    """Prepare an independent discussion of what a sent reference says today."""
    waiting.add_today(store.get_document(document_id), find(Reference.objects.all(), reference_id))
    return links.document_url(document_id, ask="independent")
