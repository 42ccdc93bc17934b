"""The references that wait for the next request about a document. They are stored, so every tab sees the same ones."""

from collections.abc import Iterable

from django.utils.translation import gettext as _

from dshviz.workspace.database import atomic
from dshviz.workspace.errors import ConflictError, TooLargeError, WorkspaceError
from dshviz.workspace.models import Document, Reference
from dshviz.workspace.references.freshness import SourceChecker
from dshviz.workspace.unused import delete_unused

MAX_REFERENCES = 24
MAX_TOTAL_LENGTH = 160_000


def add(document: Document, new_references: Iterable[Reference]) -> None:
    """Add all of these references or none. One that is there already is left out."""
    references = _unique_within_limits([*document.unsent_references.all(), *new_references])
    with atomic():
        for reference in references:
            if not reference.pk:
                reference.unsent_in = document
                reference.save()


def take(document: Document, source_answer: Reference | None = None) -> list[Reference]:
    """Return the unsent references as sent ones. Call it in the transaction that saves the request."""
    unsent = list(document.unsent_references.all())
    checker = SourceChecker()
    for reference in unsent:
        if checker.check(reference).needs_attention:
            message = _("The source of the reference “%(title)s” has changed. Update it, keep it or remove it.")
            raise ConflictError(message % {"title": reference.title})
    references = _unique_within_limits([source_answer, *unsent] if source_answer else unsent)
    for reference in references:
        reference.unsent_in = None
        reference.save()
    document.unsent_references.all().delete()  # only a copy of the source answer can be left
    return references


def remove(reference: Reference) -> None:
    _ensure_unsent(reference)
    reference.delete()
    delete_unused()


def update(reference: Reference) -> None:
    """Replace an unsent snapshot with today's text."""
    document = _ensure_unsent(reference)
    today = _today(reference)
    with atomic():
        reference.delete()
        add(document, [today])
        delete_unused()


def add_today(document: Document, reference: Reference) -> None:
    """Add today's text of a reference that was sent, so that the user can ask about what has changed."""
    add(document, [_today(reference)])


def keep(reference: Reference, source_hash: str) -> None:
    """Accept the old snapshot, until the source changes again."""
    reference.accepted_source_hash = source_hash
    reference.save(update_fields=["accepted_source_hash"])


def _today(reference: Reference) -> Reference:
    today = SourceChecker().today(reference)
    if not today:
        raise ConflictError(_("This passage is no longer in its document. Pick it again."))
    return today


def _ensure_unsent(reference: Reference) -> Document:
    if not reference.unsent_in:
        raise WorkspaceError(_("This reference was sent, so it stays as it is."))
    return reference.unsent_in


def _unique_within_limits(references: list[Reference]) -> list[Reference]:
    """Return the references without duplicates. Raise TooLargeError if they are past a limit; nothing is ever cut."""
    by_source: dict[tuple[object, ...], Reference] = {}
    for item in references:
        source = (item.kind, item.document_id, item.node_id, item.session_key, item.event_name, item.text)
        by_source.setdefault(source, item)
    unique = list(by_source.values())
    length = sum(len(item.text) for item in unique)
    if len(unique) > MAX_REFERENCES or length > MAX_TOTAL_LENGTH:
        message = _(
            "That makes %(count)s references with %(length)s characters."
            " The limits are %(max_count)s and %(max_length)s."
        )
        limits = {"max_count": MAX_REFERENCES, "max_length": f"{MAX_TOTAL_LENGTH:,}"}
        raise TooLargeError(message % {"count": len(unique), "length": f"{length:,}", **limits})
    return unique
