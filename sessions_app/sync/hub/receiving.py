"""Import the sessions of one upload as their member's own."""

from collections.abc import Mapping, Sequence

from sessions_app.db.errors import retry_on_deadlock
from sessions_app.db.store import locks
from sessions_app.ingest.run import ingest_received
from sessions_app.ingest.scan import ChangedFile
from sessions_app.ingest.worktrees import remember_projects
from sessions_app.models import Folder, KeptLog, PushedVersion, SourceFile
from sessions_app.sync.client import SessionError
from sessions_app.sync.hub.assembly import Assembler
from sessions_app.sync.hub.copies import find_logs, find_renamed_ids, find_withdrawn_ids, path_of
from sessions_app.sync.hub.pieces import delete_pieces
from sessions_app.sync.protocol import PushedSession, UploadResult


def receive(owner: str, sessions: Sequence[PushedSession], pieces: Mapping[str, bytes]) -> UploadResult:
    """Import each session that has arrived whole. One that fails stops no other."""
    assembler = Assembler(owner, pieces)
    # This lock is shared with other pushes. It keeps a session from being withdrawn in the middle.
    with locks.import_lock():
        withdrawn_ids = find_withdrawn_ids(owner, sessions)
        wanted = [session for session in sessions if session.id not in withdrawn_ids]
        files, failed = _assemble(assembler, wanted)
        report = ingest_received(list(files.values()), owner)
        failed |= {pk: file.row.reason for pk, file in files.items() if file.has_failed}
        imported = [session for session in wanted if session.id not in failed]
        logs = find_logs(owner, imported)
        stored = [(session, logs[session.id]) for session in imported if session.id in logs]
        remember_projects(owner, {log.session: session.project for session, log in stored})
        # This comes last, so that the next push repeats all steps if one of them was interrupted.
        _save_versions(owner, stored)
        delete_pieces(owner, {digest for session in sessions for digest in session.digests} - pieces.keys())
    report.counts["skipped"] += len(withdrawn_ids)
    return UploadResult(counts={str(name): count for name, count in report.counts.items()}, failed=failed)


def _assemble(assembler: Assembler, sessions: list[PushedSession]) -> tuple[dict[int, ChangedFile], dict[int, str]]:
    """Return each whole session as a changed file, which the import expects, and the cause for each other one."""
    logs = find_logs(assembler.owner, sessions)
    renamed_ids = find_renamed_ids(assembler.owner, sessions)
    files = {}
    failed = {}
    for session in sessions:
        try:
            log = assembler.build(session, logs.get(session.id), has_new_key=session.id in renamed_ids)
        except SessionError as error:
            failed[session.id] = str(error)
        else:
            row = SourceFile(path=path_of(session), source=session.source, folder=Folder(machine=session.machine))
            files[session.id] = ChangedFile(row, session.size - session.start, [log])
    return files, failed


@retry_on_deadlock
def _save_versions(owner: str, stored: list[tuple[PushedSession, KeptLog]]) -> None:
    versions = [
        PushedVersion(
            owner=owner,
            path=path_of(session),
            source=session.source,
            key=session.key,
            changed_at=session.changed_at,
            session_id=log.pk,
        )
        for session, log in stored
    ]
    PushedVersion.objects.bulk_create(
        versions,
        update_conflicts=True,
        update_fields=["source", "key", "changed_at", "session"],
        unique_fields=["owner", "path"],
    )
