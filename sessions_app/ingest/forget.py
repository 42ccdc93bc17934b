"""Remove sessions so that none of their text stays in the store's files, and let imports bring them back."""

import os
from contextlib import closing
from pathlib import Path

from django.apps import apps
from django.db import transaction
from django.db.models import Q

from sessions_app.db.batches import BRANCH_MARK
from sessions_app.db.sql import writer
from sessions_app.db.store import database, index, locks
from sessions_app.ingest import links
from sessions_app.ingest.audit.refresh import refresh_audits
from sessions_app.ingest.jobs import agent_key
from sessions_app.ingest.scan import Scanner
from sessions_app.models import Derived, Folder, Forgotten, Session, SourceFile


def forget(*sessions: Session) -> None:
    """Delete the sessions, and record their keys so that later imports skip them."""
    with locks.writer_lock(), transaction.atomic():
        forgotten_at = writer.next_changed_at()
        for session in sessions:
            Forgotten.objects.update_or_create(
                {"forgotten_at": forgotten_at}, owner=session.owner, source=session.source, key=session.key
            )
            _delete_session(session)
        refresh_audits()
    erase_deleted_text()


def _delete_session(session: Session) -> None:
    # Without a stamp, the next import opens the file again and lists it as skipped.
    SourceFile.objects.filter(path=session.path).update(stamp="")
    Session.objects.filter(pk=session.parent_id or 0).update(audit_due=True)
    links.unlink_session(session.pk)
    writer.delete_derived(session.pk)
    index.remove_session(session.pk)
    # Most tables have no constraint on their session, so deleting the session would leave their rows.
    for model in apps.get_app_config("sessions_app").get_models():
        if model is Session or issubclass(model, Derived):  # derived rows are gone, and a search for more is slow
            continue
        for field in model._meta.fields:
            if field.related_model is Session:
                model._default_manager.filter(**{field.name: session.pk}).delete()
    Session.objects.filter(pk=session.pk).delete()


def undo_forget(forgotten: Forgotten) -> None:
    """Let the next import or pull bring a forgotten session back."""
    with locks.writer_lock(), transaction.atomic():
        # The store no longer knows which file has the session, so all files of its agent are opened again.
        SourceFile.objects.filter(source=forgotten.source).update(stamp="")
        of_same_agent = Forgotten.objects.filter(owner=forgotten.owner, source=forgotten.source)
        of_same_agent.filter(key__startswith=forgotten.key + BRANCH_MARK).delete()
        forgotten.delete()


def undo_forget_in_files(named: list[Folder]) -> list[str]:
    """Let the next import bring back the forgotten sessions in the files that the user named. Return their keys.

    A named folder brings nothing back, because people import the same folder again and again.
    """
    files = [folder for folder in named if Path(folder.path).is_file()]
    if not files or not Forgotten.objects.exists():
        return []
    with locks.writer_lock(), closing(Scanner()) as scanner:
        for file in files:
            itself_or_inside = Q(path=file.path) | Q(path__startswith=file.path + os.sep)  # it may be an archive
            SourceFile.objects.filter(itself_or_inside).update(stamp="")
        found = {(file.row.source, log.key) for file in scanner.scan(files).changed for log in file.logs}
        restored = [row for row in Forgotten.objects.filter(owner="") if (row.source, agent_key(row.key)) in found]
        for forgotten in restored:
            forgotten.delete()
    return [forgotten.key for forgotten in restored]


def erase_deleted_text() -> None:
    """Erase deleted text from the store's files: from the search index, free pages and the write-ahead log."""
    with locks.writer_lock():
        database.erase_free_space()
