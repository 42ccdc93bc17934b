"""The messages that commands print before and after an import."""

from collections.abc import Iterator

from django.conf import settings

from sessions_app.agents import usual_folders
from sessions_app.ingest.run import ImportReport
from sessions_app.lib.escapes import printable
from sessions_app.models import Folder
from sessions_app.queries.notices import notice_text
from sessions_app.queries.stored_sessions import damaged_logs_among, has_sessions
from sessions_app.transcript import Damage


def first_import_message(folders: list[Folder]) -> str:
    """Return a message that says which logs are about to be copied, or an empty string if the store has sessions.

    Logs are private, so the user should know that the first import copies them.
    """
    if has_sessions():
        return ""
    if not folders:
        searched = "".join(f"\n  {path}" for path in usual_folders())
        return (
            f"No agent's logs were found. dshviz looked in:{searched}\nImport another folder with: dshviz ingest PATH"
        )
    listed = "".join(f"\n  {folder.path}" for folder in folders)
    return f"Copying the logs in:{listed}\ninto the store in {settings.DATA_DIR}. The logs themselves are only read."


def counts_line(report: ImportReport) -> str:
    """Return a line such as "2 new, 1 updated, 40 unchanged, 0 failed"."""
    parts = [f"{report.counts[name]} {name}" for name in ("new", "updated", "unchanged")]
    if report.counts["skipped"]:
        parts.append(f"{report.counts['skipped']} skipped")
    parts.append(f"{len(report.failed)} failed")
    return ", ".join(parts)


def problem_lines(report: ImportReport) -> Iterator[str]:
    """Yield a line for each file that the import could not read, and for each damaged log that it imported."""
    for path, cause in report.failed:
        yield printable(f"Failed: {path}: {cause}")
    if not report.written:
        return
    for path, notices in damaged_logs_among(report.written):
        more = f" (and {len(notices) - 1} more)" if len(notices) > 1 else ""
        # Pages leave the exception out, but a bug report needs it.
        cause = f" ({notices[0]['detail']})" if notices[0]["code"] == Damage.BAD_RECORD else ""
        yield printable(f"Damaged: {path}: {notice_text(notices[0])}{cause}{more}")
