"""Read which source a form names for a reference."""

from urllib.parse import parse_qs, unquote, urlsplit

from django.http import QueryDict
from django.urls import Resolver404, resolve
from django.utils.translation import gettext as _

from dshviz.workspace.documents import store
from dshviz.workspace.errors import NotFoundError, WorkspaceError
from dshviz.workspace.models import Node, Reference, ReferenceKind
from dshviz.workspace.references import sources
from dshviz.workspace.web.common import find
from dshviz.workspace.web.fields import range_fields
from sessions_app.queries.errors import AmbiguousSessionError, NoSuchSessionError
from sessions_app.queries.event_links import find_named_event
from sessions_app.queries.sessions import find_session
from sessions_app.web.common import whole_number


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
