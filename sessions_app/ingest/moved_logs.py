"""Update stored sessions whose log is gone, or whose agent has given them a new key."""

from django.db import transaction

from sessions_app.db.changes import change_sessions
from sessions_app.db.errors import retry_on_deadlock
from sessions_app.ingest.jobs import agent_key
from sessions_app.ingest.scan import ChangedFile
from sessions_app.models import Session, SourceFile

# With more values than this, we read all sessions, because SQLite limits the parameters of a query.
MAX_FILTER_VALUES = 500


def update_renamed_keys(changed_files: list[ChangedFile], owner: str) -> None:
    """Give a stored session its new key if its agent has changed the key, so that it is not stored twice."""
    sessions = Session.objects.filter(owner=owner)
    for changed in changed_files:
        for log in changed.logs:
            key = agent_key(log.key)
            if log.renamed_start and not sessions.filter(source=changed.row.source, key=key).exists():
                under_old_key = sessions.filter(path=changed.row.path, started_at=log.renamed_start)
                Session.objects.filter(pk__in=under_old_key.values("pk")[:1]).update(key=key)


@retry_on_deadlock
def mark_missing_logs(deleted_paths: list[str], changed_files: list[ChangedFile]) -> None:
    """Mark a session as missing if its file is deleted or no longer contains it. Its stored data stays."""
    keys_by_path: dict[str, set[str]] = {path: set() for path in deleted_paths}
    for changed in changed_files:
        if not changed.has_failed:
            keys_by_path[changed.row.path] = {log.key for log in changed.logs}
    if not keys_by_path:
        return
    sessions = Session.objects.filter(missing=False)
    if len(keys_by_path) < MAX_FILTER_VALUES:
        sessions = sessions.filter(path__in=keys_by_path)
    missing_ids = [
        session_id
        for session_id, key, path in sessions.values_list("pk", "key", "path")
        if path in keys_by_path and agent_key(key) not in keys_by_path[path]
    ]
    if missing_ids or deleted_paths:
        with transaction.atomic():
            for session_id in missing_ids:
                change_sessions(Session.objects.filter(pk=session_id), missing=True)
            for path in deleted_paths:
                SourceFile.objects.filter(path=path).delete()
