"""The Sources page, and the views that scan, add and remove folders."""

from pathlib import Path

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from sessions_app.formatting.failures import describe_unread_file
from sessions_app.formatting.links import with_query
from sessions_app.ingest.folders import drop_folder, followed_folders
from sessions_app.ingest.forget import undo_forget_in_files
from sessions_app.ingest.requested import RequestedImport, find_import, is_import_running, start_import
from sessions_app.ingest.run import ImportReport
from sessions_app.models import Folder, SourceFile
from sessions_app.queries import library
from sessions_app.queries.peers import peers_with_session_counts
from sessions_app.queries.stored_sessions import count_missing_logs, count_sessions
from sessions_app.sync.background import pull_progress
from sessions_app.web.common import render_page
from sessions_app.web.sources.folder_form import FolderForm

# An import that ends within this time shows its result at once, without a progress bar that only flashes.
QUICK_IMPORT_SECONDS = 0.5


@require_http_methods(["GET", "HEAD", "POST"])
def sources_page(request: HttpRequest) -> HttpResponse:
    """Show the imported folders, the files that could not be read, and the other machines. A POST adds a folder."""
    form = FolderForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        added = form.save()
        undo_forget_in_files(added)
        return _redirect_to_progress(_import(added))
    # These are read first, so that an import or a pull that has ended shows its result.
    is_scanning = is_import_running()
    pulls = pull_progress()
    scan = None if is_scanning else find_import(request.GET.get("scan", ""))
    folders = library.folder_reports()
    context = {
        "is_scanning": is_scanning,
        "has_scanned": scan is not None,
        "scan_counts": _session_counts(scan.report) if scan and scan.report else None,
        "folders": folders,
        "folder_form": form,
        "failed_files": [
            file for report in folders for file in report.troubled if file.state == SourceFile.State.FAILED
        ],
        "describe_unread_file": describe_unread_file,
        "pulls": pulls,
        "peers": peers_with_session_counts(),
        "absent_folders": library.absent_folders(),
        "damaged_sessions": list(library.damaged_sessions()[: library.MAX_LISTED_FILES]),
        "missing_log_count": count_missing_logs(),
    }
    return render_page(request, "sources.html", context, 400 if form.errors else 200)


@require_POST
def rescan(request: HttpRequest) -> HttpResponse:
    """Import what has changed, then go back to the Sources page, or to the home page if the request came from it."""
    scan = _import(followed_folders())
    found_no_failure = scan.is_alive() or (scan.report and not scan.report.failed)
    if "first" in request.POST and found_no_failure:
        return HttpResponseRedirect(reverse("sessions"))
    return _redirect_to_progress(scan)


@require_POST
def remove_folder(request: HttpRequest) -> HttpResponse:
    """Stop importing a folder. Its sessions stay."""
    if request.POST.get("path") in {folder.path for folder in followed_folders()}:
        drop_folder(Path(request.POST["path"]))
    return HttpResponseRedirect(reverse("sources"))


def _import(folders: list[Folder]) -> RequestedImport:
    scan = start_import(folders)
    scan.join(QUICK_IMPORT_SECONDS)
    return scan


def _redirect_to_progress(scan: RequestedImport) -> HttpResponse:
    """Go to the Sources page, which shows this import's progress and then its result."""
    return HttpResponseRedirect(with_query(reverse("sources"), scan=scan.key))


def _session_counts(report: ImportReport) -> dict[str, int]:
    new, updated = report.counts["new"], report.counts["updated"]
    # The report counts an unchanged file as one, although a database has many sessions.
    unchanged = max(count_sessions() - new - updated, 0)
    return {"new": new, "updated": updated, "unchanged": unchanged, "failed": len(report.failed)}
