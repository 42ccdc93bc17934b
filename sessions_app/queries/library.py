"""Reads across all sessions: the values that menus offer, and the folders that the logs come from."""

import os
from dataclasses import dataclass
from pathlib import Path

from django.db.models import Count, QuerySet

from sessions_app.agents import usual_folders
from sessions_app.models import Folder, Session, SourceFile

MAX_LISTED_FILES = 200


def distinct_values(field: str) -> list[str]:
    """Return the values that sessions have in this field, sorted."""
    return list(Session.objects.order_by(field).values_list(field, flat=True).distinct())


def session_counts_by_machine() -> dict[str, int]:
    """Count each machine's sessions, in the order of the names. This machine's name is ""."""
    return dict(Session.objects.values_list("machine").annotate(sessions=Count("pk")).order_by("machine"))


@dataclass
class FolderReport:
    """A folder that imports look at, and what became of its files."""

    folder: Folder
    present: bool  # it exists on the disk now
    counts: dict[str, int]  # the number of files in each `SourceFile.State`
    troubled: list[SourceFile]  # the files that were not read: failed ones, then skipped ones

    @property
    def seen(self) -> int:
        """The number of files that imports have found in the folder."""
        return sum(self.counts.values())


def folder_reports() -> list[FolderReport]:
    """Report on each folder that imports look at, including an agent's usual folder before its first import."""
    stored = {folder.path: folder for folder in Folder.objects.all()}
    reports = [_folder_report(folder) for folder in stored.values() if not folder.dropped]
    for path, source in usual_folders().items():
        if path not in stored and os.path.exists(path):  # noqa: PTH110 (Path.exists raises if access is denied)
            reports.append(FolderReport(Folder(path=path, source=source), True, {}, []))
    return sorted(reports, key=lambda report: (report.folder.given, report.folder.path))


def _folder_report(folder: Folder) -> FolderReport:
    counts = dict(folder.files.values_list("state").annotate(files=Count("pk")))
    unread = folder.files.exclude(state=SourceFile.State.READ).order_by("state", "path")
    return FolderReport(folder, Path(folder.path).exists(), counts, list(unread[:MAX_LISTED_FILES]))


def absent_folders() -> dict[str, str]:
    """Return the agents' usual folders that do not exist here, each with its agent's name."""
    return {path: source for path, source in usual_folders().items() if not Path(path).exists()}


def damaged_sessions() -> QuerySet[Session]:
    return Session.objects.filter(damaged=True).order_by("-updated_at")


def count_import_problems() -> int:
    """Count the files that could not be read and the sessions whose logs are damaged."""
    return SourceFile.objects.filter(state=SourceFile.State.FAILED).count() + damaged_sessions().count()
