"""A folder's file tree, and the requests that open and make its documents."""

from pathlib import Path
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_POST

from dshviz.workspace.documents import file_tree, folders, paths, store
from dshviz.workspace.errors import WorkspaceError
from dshviz.workspace.models import Folder
from dshviz.workspace.web.common import find, handle_errors, page_view
from dshviz.workspace.web.links import address_of
from sessions_app.web.common import int_param, render_page


@page_view
def page(request: HttpRequest, folder_id: int) -> HttpResponse:
    """Go to the folder's first document, or show its tree alone if it has none."""
    folder = find(Folder.objects.all(), folder_id)
    document = folders.first_document(folder)
    if document:
        return redirect(address_of(document))
    return _render_folder(request, folder)


@require_GET
@handle_errors
def tree_level(request: HttpRequest, folder_id: int) -> HttpResponse:
    folder = find(Folder.objects.all(), folder_id)
    current = request.GET.get("current", "")
    level = file_tree.list_level(folder, request.GET.get("path", ""), int_param(request, "start") or 0, current)
    context = {"folder": folder, "level": level, "current_path": current}
    return render_page(request, "workspace/parts/tree_level.html", context)


@require_GET
@handle_errors
def file(request: HttpRequest, folder_id: int) -> HttpResponse:
    return go_to_file(request, find(Folder.objects.all(), folder_id), request.GET.get("path", ""))


@require_POST
@handle_errors
def new_document(request: HttpRequest, folder_id: int) -> HttpResponse:
    """Make a document that has only a title, and open it in the editor."""
    folder = find(Folder.objects.all(), folder_id)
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


def tree_context(folder: Folder, current_path: str = "") -> dict[str, Any]:
    """Return what `workspace/parts/file_tree.html` needs."""
    try:
        level = file_tree.list_level(folder, current=current_path)
    except WorkspaceError:  # the folder is closed, or is now a link to another place
        level = None
    return {"folder": folder, "level": level, "current_path": current_path}


def _render_folder(request: HttpRequest, folder: Folder, error: WorkspaceError | None = None) -> HttpResponse:
    context = tree_context(folder) | {"error": error and error.message, "is_gone": not Path(folder.path).is_dir()}
    return render_page(request, "workspace/folder.html", context, error.status if error else 200)
