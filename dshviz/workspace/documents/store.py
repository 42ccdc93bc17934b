"""Keep the stored documents in step with their files.

Each change happens in a transaction, which also makes threads and processes take turns at the files.
"""

import hashlib
from pathlib import Path, PureWindowsPath

from django.utils.translation import gettext as _

from dshviz.workspace.database import atomic
from dshviz.workspace.documents import anchors, files, paths
from dshviz.workspace.errors import ChangedElsewhereError, ForbiddenError, NotFoundError
from dshviz.workspace.models import Document, Folder
from sessions_app.models import now_ms


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def get_document(document_id: int) -> Document:
    """Return a document as it is stored, without reading its file."""
    document = Document.objects.select_related("folder").filter(id=document_id).first()
    if document is None:
        raise NotFoundError(_("There is no such document."))
    return document


def open_document(folder: Folder, relative_path: str) -> Document:
    """Return the document for a file in an open folder. A file inside two folders belongs to the one used last."""
    path = paths.markdown_path(folder, relative_path)
    with atomic():
        text = files.read(path).text
        opened = {"folder": folder, "opened_at": now_ms()}
        document, _is_new = Document.objects.update_or_create(
            path=str(path), defaults=opened, create_defaults={**opened, "text": text, "hash": text_hash(text)}
        )
        return _store_text(document, text)


def refresh(document: Document) -> Document:
    """Read the file, and if its text has changed, store it and move the anchors. The given object is updated too.

    Raise a WorkspaceError if the file is gone or cannot be read. The stored text and the anchors then stay.
    """
    text = _read(document).text
    # Most calls find no change, and they need not wait for the write lock.
    if Document.objects.filter(id=document.id, hash=text_hash(text)).exists():
        document.text, document.hash = text, text_hash(text)
        return document
    with atomic():
        return _store_text(document, _read(document).text)


def save(document: Document, text: str, base_hash: str) -> Document:
    """Write the file in one step. Raise ConflictError if its text is not the one that `base_hash` names."""
    text = files.clean_text(text)
    with atomic():
        file = _read(document)
        _store_text(document, file.text)
        if text == file.text:
            return document
        if document.hash == base_hash:
            files.replace(file, text)
            return _store_text(document, text)
    raise ChangedElsewhereError


def create(folder: Folder, relative_path: str, text: str) -> Document:
    """Write a new Markdown file in an open folder, and return its document."""
    files.create(new_document_path(folder, relative_path), files.clean_text(text))
    return open_document(folder, relative_path)


def restore(document: Document, text: str) -> Document:
    """Write a deleted file again. Raise ConflictError if another file has taken its place."""
    files.create(paths.markdown_path(document.folder, document.name), files.clean_text(text))
    return refresh(document)


def new_document_path(folder: Folder, relative_path: str) -> Path:
    """Return where a new document would be written. Raise ForbiddenError if none may be written there."""
    path = paths.markdown_path(folder, relative_path)
    if paths.has_hidden_part(PureWindowsPath(relative_path)) or paths.has_hidden_part(path.relative_to(folder.path)):
        raise ForbiddenError(_("A new document cannot be hidden, or inside a hidden folder."))
    return path


def _read(document: Document) -> files.TextFile:
    # The path is checked each time, because the folder may have been closed, or the file replaced with a link.
    document.folder = Folder.objects.get(documents=document.id)
    return files.read(paths.markdown_path(document.folder, document.name))


def _store_text(document: Document, text: str) -> Document:
    """Call this in a transaction. The given object may be out of date, so the anchors move from the stored text."""
    stored = Document.objects.filter(id=document.id)
    old_text = stored.values_list("text", flat=True).get()
    document.text, document.hash = text, text_hash(text)
    if text != old_text:
        stored.update(text=text, hash=document.hash)
        anchors.follow_edit(document, old_text)
    return document
