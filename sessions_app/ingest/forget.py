"""Remove a session so that none of its text stays in the store's files."""

from django.apps import apps
from django.db import transaction

from sessions_app.db.sqlite import index, writer
from sessions_app.db.sqlite.database import StoreError, store_path, vacuum, writer_lock
from sessions_app.ingest import links
from sessions_app.ingest.audit.refresh import refresh_audits
from sessions_app.models import Forgotten, Session, SourceFile


def forget(session: Session) -> None:
    """Delete a session, and record its key so that later imports skip it."""
    with writer_lock(), transaction.atomic():
        Forgotten.objects.get_or_create(source=session.source, key=session.key)
        # Without a stamp, the next import opens the file again and lists it as skipped.
        SourceFile.objects.filter(path=session.path).update(stamp="")
        Session.objects.filter(pk=session.parent_id or 0).update(audit_due=True)
        links.unlink_session(session.pk)
        writer.delete_derived(session.pk)
        index.remove_session(session.pk)
        # Most tables have no constraint on their session, so deleting the session would leave their rows.
        for model in apps.get_app_config("sessions_app").get_models():
            for field in model._meta.fields:
                if field.related_model is Session and model is not Session:
                    model._default_manager.filter(**{field.name: session.pk}).delete()
        Session.objects.filter(pk=session.pk).delete()
        refresh_audits()
    erase_deleted_text()


def erase_deleted_text() -> None:
    """Erase deleted text from the store's files: from the search index, free pages and the write-ahead log."""
    with writer_lock():
        index.remove_unused_words()
        cleared = vacuum()
    if not cleared:
        raise StoreError(
            f"The session is removed, but a program that is reading {store_path()} keeps its text in the file. "
            "Close that program and run the command again."
        )
