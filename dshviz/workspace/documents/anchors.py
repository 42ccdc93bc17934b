"""Make anchors, and keep them on their text while the document changes."""

from django.utils.translation import gettext as _

from dshviz.workspace.database import atomic
from dshviz.workspace.documents.text_edit import Passage, TextEdit
from dshviz.workspace.errors import StaleSelectionError, WorkspaceError
from dshviz.workspace.models import Anchor, Document


def place(document: Document, base_hash: str, start: int, end: int, anchor: Anchor | None = None) -> Anchor:
    """Make an anchor on a range of the stored text, or move the given anchor there.

    Raise StaleSelectionError if the stored text is not the one that `base_hash` names.
    """
    with atomic():
        text = Document.objects.filter(id=document.id, hash=base_hash).values_list("text", flat=True).first()
        if text is None:
            raise StaleSelectionError
        if not 0 <= start < end <= len(text) or text[start:end].isspace():
            raise WorkspaceError(_("Select some text in the document first."))
        anchor = anchor or Anchor()
        anchor.document = document
        _set_range(anchor, text, start, end)
        anchor.save()
        return anchor


def follow_edit(document: Document, old_text: str) -> None:
    """Move a document's anchors from its old text to its present one. Lost anchors come back if their text has."""
    anchors = list(Anchor.objects.filter(document=document))
    if not anchors:
        return
    edit = TextEdit(old_text, document.text)
    for anchor in anchors:
        passage = Passage(anchor.quote, anchor.before, anchor.after)
        found = edit.find_added(passage) if anchor.is_lost else edit.follow(anchor.start, anchor.end)
        if found:
            _set_range(anchor, document.text, *found)
        else:
            anchor.is_lost = True
    Anchor.objects.bulk_update(anchors, ["start", "end", "quote", "before", "after", "is_lost"])


def _set_range(anchor: Anchor, text: str, start: int, end: int) -> None:
    anchor.start, anchor.end = start, end
    anchor.quote, anchor.before, anchor.after = Passage.at(text, start, end)
    anchor.is_lost = False
