"""The workspace's first page, where folders are opened and closed, and a folder's file tree."""

from pathlib import Path
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from dshviz.workspace.documents import folders, paths, store, tree
from dshviz.workspace.errors import WorkspaceError
from dshviz.workspace.models import Document, Folder
from dshviz.workspace.web.common import handle_errors
from sessions_app.web.common import int_param, render_page

MAX_RECENT_DOCUMENTS = 8
MAX_CLOSED_FOLDERS = 8


@require_GET
@handle_errors
def home(request: HttpRequest) -> HttpResponse:
    return _render_home(request)


@require_POST
@handle_errors
def open_path(request: HttpRequest) -> HttpResponse:
    typed = request.POST.get("path", "")
    try:
        return redirect(address_of(folders.open_path(typed)))
    except WorkspaceError as error:
        return _render_home(request, error.status, typed=typed, error=error.message)


@require_POST
@handle_errors
def browse(request: HttpRequest) -> HttpResponse:
    """List a directory to choose from. This is a POST, so that no other site can make dshviz look at a path."""
    try:
        path = folders.existing_path(request.POST.get("path") or "~")
    except WorkspaceError as error:
        return render_page(request, "workspace/parts/browser.html", {"error": error.message})
    directory = path if path.is_dir() else path.parent
    found = [item for item in tree.list_directory(directory) if not item.name.startswith(".")]
    context = {
        "directory": directory,
        "ancestors": list(reversed(directory.parents)),
        "drives": folders.drives() if directory == directory.parent else [],
        "entries": [tree.Entry(item.name, item.path, tree.is_directory(item)) for item in found[: tree.PAGE_SIZE]],
        "more_count": max(len(found) - tree.PAGE_SIZE, 0),
    }
    return render_page(request, "workspace/parts/browser.html", context)


@require_POST
@handle_errors
def close(request: HttpRequest, folder_id: int) -> HttpResponse:
    folders.close_folder(folders.get_folder(folder_id))
    return redirect("workspace:home")


@require_GET
@handle_errors
def page(request: HttpRequest, folder_id: int) -> HttpResponse:
    """Go to the folder's first document, or show its tree alone if it has none."""
    folder = folders.get_folder(folder_id)
    document = folders.first_document(folder)
    if document:
        return redirect(address_of(document))
    return _render_folder(request, folder)


@require_GET
@handle_errors
def tree_level(request: HttpRequest, folder_id: int) -> HttpResponse:
    folder = folders.get_folder(folder_id)
    current = request.GET.get("current", "")
    level = tree.list_level(folder, request.GET.get("path", ""), int_param(request, "start") or 0, current)
    context = {"folder": folder, "level": level, "current_path": current}
    return render_page(request, "workspace/parts/tree_level.html", context)


@require_GET
@handle_errors
def file(request: HttpRequest, folder_id: int) -> HttpResponse:
    return go_to_file(request, folders.get_folder(folder_id), request.GET.get("path", ""))


@require_POST
@handle_errors
def new_document(request: HttpRequest, folder_id: int) -> HttpResponse:
    """Make a document that has only a title, and open it in the editor."""
    folder = folders.get_folder(folder_id)
    typed = request.POST.get("name", "").strip()
    name = typed if paths.is_markdown(typed) else f"{typed}.md"
    try:
        document = store.create(folder, name, f"# {Path(name).stem}\n\n")
    except WorkspaceError as error:
        return _render_folder(request, folder, error)
    return redirect(f"{address_of(document)}?mode=edit")


def go_to_file(request: HttpRequest, folder: Folder, relative_path: str) -> HttpResponse:
    """Redirect to a file's document. If it cannot be opened, say why beside the folder's tree."""
    try:
        return redirect(address_of(store.open_document(folder, relative_path)))
    except WorkspaceError as error:
        return _render_folder(request, folder, error)


def address_of(opened: Folder | Document) -> str:
    return reverse("workspace:folder" if isinstance(opened, Folder) else "workspace:document", args=[opened.id])


def tree_context(folder: Folder, current_path: str = "") -> dict[str, Any]:
    """Return what `workspace/parts/file_tree.html` needs."""
    try:
        level = tree.list_level(folder, current=current_path)
    except WorkspaceError:  # the folder is closed, or is now a link to another place
        level = None
    return {"folder": folder, "level": level, "current_path": current_path}


def _render_folder(request: HttpRequest, folder: Folder, error: WorkspaceError | None = None) -> HttpResponse:
    context = tree_context(folder) | {"error": error and error.message, "is_gone": not Path(folder.path).is_dir()}
    return render_page(request, "workspace/folder.html", context, error.status if error else 200)


def _render_home(request: HttpRequest, status: int = 200, **context: object) -> HttpResponse:
    known = Folder.objects.order_by("-opened_at")
    documents = Document.objects.filter(folder__is_open=True).select_related("folder").defer("text")
    context |= {
        "open_folders": list(known.filter(is_open=True)),
        "closed_folders": list(known.filter(is_open=False)[:MAX_CLOSED_FOLDERS]),
        "recent_documents": list(documents.order_by("-opened_at")[:MAX_RECENT_DOCUMENTS]),
    }
    return render_page(request, "workspace/home.html", context, status)
