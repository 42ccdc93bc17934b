"""Bring the store up to date with this code before a command uses it."""

from django.core.management.base import OutputWrapper

from sessions_app.db.sql.row_version import has_current_rows, mark_rows_current
from sessions_app.db.sqlite import read_only, store_format
from sessions_app.db.sqlite.database import prepare_store, raw_connection, store_path
from sessions_app.db.store import database
from sessions_app.ingest.run import ingest
from sessions_app.lib.escapes import printable
from sessions_app.management.progress import progress_bar
from sessions_app.queries.stored_sessions import has_sessions


def open_store(messages: OutputWrapper) -> None:
    """Create or migrate the store, and rebuild what another version of dshviz derived."""
    if database.is_read_only():
        _open_read_only(messages)
        return
    if backup := database.prepare_store():
        messages.write(f"The store as it was before this upgrade is in {backup}. Delete that file when all is well.")
    _derive_again(messages)


def _open_read_only(messages: OutputWrapper) -> None:
    """Open a SQLite file that cannot be written."""
    if read_only.can_read_in_place():
        read_only.connect_read_only()
        if store_format.has_current_format(raw_connection()) and has_current_rows():
            return
    messages.write(f"{store_path()} is read-only and cannot be used as it is, so dshviz reads a temporary copy.")
    read_only.switch_to_temporary_copy()
    prepare_store(back_up=False)
    _derive_again(messages)
    # A change to the copy would be lost without notice, so it is refused.
    read_only.connect_read_only()


def _derive_again(messages: OutputWrapper) -> None:
    """Derive and audit the sessions from their raw lines. If this is interrupted, the next command goes on with it."""
    if has_current_rows():
        return
    if has_sessions():
        messages.write("dshviz has changed, so the stored sessions are derived again. This happens once.")
        with progress_bar("Upgrading") as progress:
            report = ingest([], progress=progress)
        for path, cause in report.failed:
            messages.write(printable(f"Failed: {path}: {cause}"))
    mark_rows_current()
