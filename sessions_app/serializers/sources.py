"""The JSON for the folders and machines that logs come from."""

from typing_extensions import TypedDict

from sessions_app.formatting import labels
from sessions_app.models import Session
from sessions_app.queries import library
from sessions_app.queries.notices import notices_of
from sessions_app.queries.paging import decode_cursor, encode_cursor
from sessions_app.serializers.common import WithOwner, owner_out


class UnreadFile(TypedDict):
    path: str
    state: str
    reason: str


class FolderOut(TypedDict):
    """`files` are the first 200 that failed or were skipped. `passed_over` files were not opened, for their name."""

    path: str
    source: str | None
    machine: str | None
    given: bool
    present: bool
    seen: int
    read: int
    skipped: int
    failed: int
    passed_over: int
    files: list[UnreadFile]


class MachineOut(TypedDict):
    """`name` is null for this machine."""

    name: str | None
    sessions: int


class AbsentFolder(TypedDict):
    path: str
    source: str


class DamagedLog(WithOwner):
    session_id: str
    source: str
    path: str
    notices: list[str]


class SourceList(TypedDict):
    items: list[FolderOut]
    next_cursor: str | None
    machines: list[MachineOut]
    absent: list[AbsentFolder]
    damaged: list[DamagedLog]


def source_list(cursor: str | None, limit: int) -> SourceList:
    """Return one page of the folders, sorted by path, with the machines and the damaged logs."""
    last_path = decode_cursor(cursor, str)[0] if cursor else ""
    folders = [_folder_out(report) for report in library.folder_reports() if report.folder.path > last_path]
    folders.sort(key=lambda folder: folder["path"])
    session_counts = library.session_counts_by_machine()
    return SourceList(
        items=folders[:limit],
        next_cursor=encode_cursor(folders[limit - 1]["path"]) if len(folders) > limit else None,
        machines=[MachineOut(name=name or None, sessions=count) for name, count in session_counts.items()],
        absent=[AbsentFolder(path=path, source=source) for path, source in library.absent_folders().items()],
        damaged=[_damaged_out(session) for session in library.damaged_sessions()[: library.MAX_LISTED_FILES]],
    )


def _folder_out(report: library.FolderReport) -> FolderOut:
    folder = report.folder
    reasons = labels.skip_reasons()
    return FolderOut(
        path=folder.path,
        source=folder.source or None,
        machine=folder.machine or None,
        given=folder.given,
        present=report.present,
        seen=report.seen,
        read=report.counts.get("read", 0),
        skipped=report.counts.get("skipped", 0),
        failed=report.counts.get("failed", 0),
        passed_over=folder.passed_over,
        files=[
            UnreadFile(path=file.path, state=file.state, reason=reasons.get(file.reason, file.reason))
            for file in report.troubled
        ],
    )


def _damaged_out(session: Session) -> DamagedLog:
    notices = [notice["message"] for notice in notices_of(session)]
    return DamagedLog(
        session_id=session.key, source=session.source, **owner_out(session), path=session.path, notices=notices
    )
