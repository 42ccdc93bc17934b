"""Open and close folders. Opening one is what allows its Markdown files to be read and written."""

import os
import posixpath
from contextlib import suppress
from pathlib import Path

from django.utils.translation import gettext as _

from dshviz.workspace.database import atomic
from dshviz.workspace.documents import file_tree, paths, store
from dshviz.workspace.errors import NotFoundError, WorkspaceError
from dshviz.workspace.models import Document, Folder
from sessions_app.models import now_ms


def existing_path(typed: str) -> Path:
    """Return the real path that a user has typed or pasted. Raise NotFoundError if nothing is there."""
    # "Copy as path" on Windows adds quotes.
    for text in (typed, typed.strip().strip("\"'")):
        with suppress(OSError, ValueError, RuntimeError):
            path = paths.real_path(Path(text).expanduser())
            if text and path.exists() and str(path).encode():
                return path
    raise NotFoundError(_("There is no file or folder at %(path)s.") % {"path": typed})


def open_path(typed: str) -> Folder | Document:
    """Open a folder or a Markdown file. A file that is in no open folder opens the folder that holds it."""
    path = existing_path(typed)
    if path.is_dir():
        return _open_folder(path)
    # A file that is refused leaves no folder open.
    with atomic():
        holders = Folder.objects.filter(is_open=True, path__in=map(str, path.parents))
        holder = holders.order_by("-opened_at").first()
        folder = _open_folder(Path(holder.path) if holder else path.parent)
        return store.open_document(folder, path.relative_to(folder.path).as_posix())


def close_folder(folder: Folder) -> None:
    """Stop reading and writing a folder. Its documents and their discussions are kept."""
    Folder.objects.filter(id=folder.id).update(is_open=False)


def first_document(folder: Folder) -> Document | None:
    """Return the document that a folder opens with: the one used last, or its README, or its first."""
    last_used = folder.documents.defer("text").order_by("-opened_at")[:1]
    found = file_tree.list_directory(paths.path_inside(folder, ""))
    names = [item.name for item in found if not file_tree.is_directory(item)]
    names.sort(key=lambda name: not name.lower().startswith("readme."))
    for name in [*(document.name for document in last_used), *names[:1]]:
        with suppress(WorkspaceError):
            return store.open_document(folder, name)
    return None


def link_target(document: Document, link: str) -> str:
    """Return the path within the folder that a link in a document names. A leading slash means the folder itself."""
    joined = posixpath.join(posixpath.dirname(document.name), link.replace("\\", "/"))
    return posixpath.normpath(joined.lstrip("/"))


def drives() -> list[str]:
    """Return the drives of Windows, which no folder lists. Python 3.11 cannot tell, so there they must be typed."""
    return list(getattr(os, "listdrives", list)())


def _open_folder(path: Path) -> Folder:
    return Folder.objects.update_or_create(path=str(path), defaults={"is_open": True, "opened_at": now_ms()})[0]
