"""Compare a reference's snapshot with what its source says today."""

from enum import StrEnum
from typing import NamedTuple

from dshviz.workspace.documents import store
from dshviz.workspace.documents.text_edit import Passage, TextEdit
from dshviz.workspace.errors import WorkspaceError
from dshviz.workspace.models import Document, Reference, ReferenceKind
from dshviz.workspace.references import sources
from sessions_app.models import Event, Session
from sessions_app.queries.event_links import find_named_event

# If fewer of its lines than this are left, the file at this path is another document.
MIN_SHARE_OF_LINES_KEPT = 0.1
MIN_LINES_TO_TELL = 10


class SourceState(StrEnum):
    CURRENT = "current"
    CHANGED = "changed"
    REPLACED = "replaced"
    GONE = "gone"


class Freshness(NamedTuple):
    reference: Reference
    state: SourceState
    source_hash: str = ""  # of the source's whole text today
    place: tuple[int, int] | None = None  # where the text is in today's document

    @property
    def needs_attention(self) -> bool:
        """Whether the user must update or keep the snapshot. If the source is gone, there is no such choice."""
        is_different = self.state in (SourceState.CHANGED, SourceState.REPLACED)
        return is_different and self.source_hash != self.reference.accepted_source_hash


class SourceChecker:
    """Checks references. It reads each document once, however many references it has."""

    def __init__(self) -> None:
        self._documents: dict[int, Document | None] = {}
        self._edits: dict[tuple[str, str], TextEdit] = {}

    def check(self, reference: Reference) -> Freshness:
        if reference.kind == ReferenceKind.DOCUMENT:
            return self._check_document(reference)
        # Questions, answers and events never change. They can only be deleted.
        source = find_event(reference) if reference.kind == ReferenceKind.EVENT else reference.node_id
        return Freshness(reference, SourceState.CURRENT if source else SourceState.GONE)

    def today(self, reference: Reference) -> Reference | None:
        """Return an unsaved reference to what a passage has become, or None if it cannot be found."""
        freshness = self.check(reference)
        if not reference.document or not freshness.place:
            return None
        return sources.from_document(reference.document, freshness.source_hash, *freshness.place)

    def document(self, document_id: int) -> Document | None:
        """Return the document as it is on the disk, or None if it cannot be read."""
        if document_id not in self._documents:
            try:
                self._documents[document_id] = store.refresh(store.get_document(document_id))
            except WorkspaceError:
                self._documents[document_id] = None
        return self._documents[document_id]

    def _check_document(self, reference: Reference) -> Freshness:
        document = self.document(reference.document_id) if reference.document_id else None
        if not document or not reference.version:
            return Freshness(reference, SourceState.GONE)
        if document.hash == reference.version.hash:
            return Freshness(reference, SourceState.CURRENT, document.hash, (reference.start, reference.end))
        old_text = reference.version.text
        if _is_another_document(old_text, document.text):
            return Freshness(reference, SourceState.REPLACED, document.hash)
        # Text that has only moved is still current. If it is there twice, its surroundings must tell which it is.
        passage = Passage.at(old_text, reference.start, reference.end)
        for before, after in (("", ""), (passage.before, passage.after)):
            searched = before + reference.text + after
            if document.text.count(searched) == 1 and (before or after or old_text.count(searched) == 1):
                start = document.text.index(searched) + len(before)
                return Freshness(reference, SourceState.CURRENT, document.hash, (start, start + len(reference.text)))
        hashes = (reference.version.hash, document.hash)
        if hashes not in self._edits:
            self._edits[hashes] = TextEdit(old_text, document.text)
        place = self._edits[hashes].follow(reference.start, reference.end)
        return Freshness(reference, SourceState.CHANGED, document.hash, place)


def find_event(reference: Reference) -> Event | None:
    session = Session.objects.filter(source=reference.session_source, key=reference.session_key).first()
    return find_named_event(session, reference.event_name, old_numbers=False) if session else None


def _is_another_document(old_text: str, new_text: str) -> bool:
    """Judge by the content, because an editor that saves atomically gives the file a new identity each time."""
    old_lines = set(old_text.split("\n")) - {""}
    kept_lines = old_lines.intersection(new_text.split("\n"))
    return len(old_lines) >= MIN_LINES_TO_TELL and len(kept_lines) <= MIN_SHARE_OF_LINES_KEPT * len(old_lines)
