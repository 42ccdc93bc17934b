"""An import, told on the terminal."""

from collections.abc import Iterator

from django.conf import settings

from sessions_app.agents import usual_folders
from sessions_app.ingest.run import Report
from sessions_app.lib.escapes import printable
from sessions_app.models import Folder, Session
from sessions_app.queries.notices import notice_text


def introduction(folders: list[Folder]) -> str:
    """For the first run, which copies private logs and should say so."""
    if Session.objects.exists():
        return ""
    if not folders:
        looked = "".join(f"\n  {path}" for path in usual_folders())
        return f"No agent's logs were found. dshviz looked in:{looked}\nImport another folder with: dshviz ingest PATH"
    listed = "".join(f"\n  {folder.path}" for folder in folders)
    return f"Copying the logs in:{listed}\ninto the store in {settings.DATA_DIR}. The logs themselves are only read."


def totals(report: Report) -> str:
    counts = report.counts
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    told = ", ".join(f"{counts[name]} {name}" for name in ("new", "updated", "unchanged"))
    return f"{told}{skipped}, {len(report.failed)} failed"


def troubles(report: Report) -> Iterator[str]:
    for path, cause in report.failed:
        yield printable(f"Failed: {path}: {cause}")
    damaged = Session.objects.filter(damaged=True).values_list("pk", "path", "notices") if report.written else ()
    for session_id, path, notices in damaged:
        if session_id in report.written:
            more = f" (and {len(notices) - 1} more)" if len(notices) > 1 else ""
            yield printable(f"Damaged: {path}: {notice_text(notices[0])}{more}")
