"""The workspace's first page, where folders are opened and closed."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from dshviz.workspace.documents import file_tree, folders
from dshviz.workspace.errors import WorkspaceError
from dshviz.workspace.models import Document, Folder
from dshviz.workspace.web.common import find, handle_errors, page_view
from dshviz.workspace.web.links import address_of
from sessions_app.web.common import render_page

MAX_RECENT_DOCUMENTS = 8
MAX_CLOSED_FOLDERS = 8


@page_view
def page(request: HttpRequest) -> HttpResponse:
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
    found = [item for item in file_tree.list_directory(directory) if not item.name.startswith(".")]
    listed = found[: file_tree.PAGE_SIZE]
    context = {
        "directory": directory,
        "ancestors": list(reversed(directory.parents)),
        "drives": folders.drives() if directory == directory.parent else [],
        "entries": [file_tree.Entry(item.name, item.path, file_tree.is_directory(item)) for item in listed],
        "more_count": len(found) - len(listed),
    }
    return render_page(request, "workspace/parts/browser.html", context)


@require_POST
@handle_errors
def close(request: HttpRequest, folder_id: int) -> HttpResponse:
    folders.close_folder(find(Folder.objects.all(), folder_id))
    return redirect("workspace:home")


def _render_home(request: HttpRequest, status: int = 200, **context: object) -> HttpResponse:
    known = Folder.objects.order_by("-opened_at")
    documents = Document.objects.filter(folder__is_open=True).select_related("folder").defer("text")
    context |= {
        "open_folders": list(known.filter(is_open=True)),
        "closed_folders": list(known.filter(is_open=False)[:MAX_CLOSED_FOLDERS]),
        "recent_documents": list(documents.order_by("-opened_at")[:MAX_RECENT_DOCUMENTS]),
    }
    return render_page(request, "workspace/home.html", context, status)
