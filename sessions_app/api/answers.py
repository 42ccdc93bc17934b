"""Whole answers that both a route and a command give. Commands must start quickly, so nothing here loads ninja."""

from django.db.models import QuerySet
from typing_extensions import TypedDict

from sessions_app.api import shapes
from sessions_app.display import labels
from sessions_app.models import Session
from sessions_app.queries import library
from sessions_app.queries.notices import notices_of
from sessions_app.queries.paging import decode_cursor, encode_cursor
from sessions_app.queries.search import EventFilter, search
from sessions_app.queries.selection import fallen_silent, sessions_by_machine
from sessions_app.queries.sessions import SessionFilter, list_sessions
from sessions_app.queries.terms import Query
from sessions_app.store.changes import mark_changed
from sessions_app.store.folders import followed_folders


class UnreadFile(TypedDict):
    path: str
    state: str
    reason: str


class FolderOut(TypedDict):
    """`files` are the first 200 that failed or were skipped."""

    path: str
    source: str | None
    machine: str | None
    given: bool
    present: bool
    seen: int
    read: int
    skipped: int
    failed: int
    files: list[UnreadFile]


class MachineOut(TypedDict):
    """This machine has no name."""

    name: str | None
    sessions: int


class AbsentFolder(TypedDict):
    path: str
    source: str


class DamagedLog(TypedDict):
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


def session_list(chosen: SessionFilter, sort: str, cursor: str | None, limit: int) -> shapes.SessionList:
    if chosen.changed_after is not None:
        # Silence ends a session without any write to the store, and a poller has to hear of that too.
        mark_changed(fallen_silent())
    page, watermark = list_sessions(chosen, sort, cursor, limit)
    return shapes.SessionList(
        items=shapes.sessions_out(page.items),
        next_cursor=page.next_cursor,
        watermark=shapes.iso(watermark or 1) or "",
        total=chosen.sessions().count() if cursor or page.next_cursor else len(page.items),
    )


def hit_list(
    text: str, sessions: QuerySet[Session], only: EventFilter, cursor: str | None, limit: int, *, inherited: bool
) -> shapes.HitList:
    found = search(Query(text), sessions, only, cursor, limit, inherited=inherited)
    items = [shapes.hit_out(hit, text) for hit in found.items]
    return shapes.HitList(items=items, next_cursor=found.next_cursor, stopped_early=found.stopped_early)


def source_list(cursor: str | None, limit: int) -> SourceList:
    followed_folders()  # so that an agent's folder shows before its first import
    after = decode_cursor(cursor, str)[0] if cursor else ""
    folders = [_folder_out(report) for report in library.folder_reports() if report.folder.path > after]
    folders.sort(key=lambda folder: folder["path"])
    return SourceList(
        items=folders[:limit],
        next_cursor=encode_cursor(folders[limit - 1]["path"]) if len(folders) > limit else None,
        machines=[MachineOut(name=name or None, sessions=count) for name, count in sessions_by_machine()],
        absent=[AbsentFolder(path=path, source=source) for path, source in library.absent_folders().items()],
        damaged=[_damaged_out(session) for session in library.damaged_sessions()[: library.MOST_LISTED_FILES]],
    )


def _folder_out(report: library.FolderReport) -> FolderOut:
    folder, reasons = report.folder, labels.skip_reasons()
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
        files=[
            UnreadFile(path=file.path, state=file.state, reason=reasons.get(file.reason, file.reason))
            for file in report.troubled
        ],
    )


def _damaged_out(session: Session) -> DamagedLog:
    notices = [notice["message"] for notice in notices_of(session)]
    return DamagedLog(session_id=session.key, source=session.source, path=session.path, notices=notices)
