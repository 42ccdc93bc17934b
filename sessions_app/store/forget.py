"""Remove a session so that none of its text stays in the store's files."""

from django.apps import apps
from django.db import transaction

from sessions_app.models import Forgotten, Session, SourceFile
from sessions_app.store import links
from sessions_app.store.sqlite import writer
from sessions_app.store.sqlite.database import StoreError, raw_connection, store_path, writer_lock

# The index holds on to deleted words until its segments are merged. It cuts words at 32,768 bytes.
PURGE_WORDS = """
INSERT INTO search_index (search_index) VALUES ('optimize');
CREATE VIRTUAL TABLE IF NOT EXISTS temp.indexed_words USING fts5vocab(main, search_index, row);
DELETE FROM search_word
WHERE CAST(substr(CAST(word AS BLOB), 1, 32768) AS TEXT) NOT IN (SELECT term FROM temp.indexed_words);
"""


def forget(session: Session) -> None:
    with writer_lock(), transaction.atomic():
        Forgotten.objects.get_or_create(source=session.source, key=session.key)
        # The next import then lists the file as skipped, and says why.
        SourceFile.objects.filter(path=session.path).update(stamp="")
        links.unlink(session.pk)
        writer.delete_derived(session.pk)
        # Most tables have no constraint on their session, so nothing would cascade to them.
        for model in apps.get_app_config("sessions_app").get_models():
            for field in model._meta.fields:
                if field.related_model is Session and model is not Session:
                    model._default_manager.filter(**{field.name: session.pk}).delete()
        Session.objects.filter(pk=session.pk).delete()
    scrub()


def scrub() -> None:
    """Clear what deleting leaves behind: words in the index, free pages and the write-ahead log."""
    with writer_lock():
        db = raw_connection()
        db.executescript(f"{PURGE_WORDS} VACUUM;")
        busy, _, _ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if busy:
        raise StoreError(
            f"The session is removed, but a program that is reading {store_path()} keeps its text in the file. "
            "Close that program and run the command again."
        )
