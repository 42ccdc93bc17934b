"""Keep the store open and up to date while the server runs."""

import threading
from collections.abc import Callable

from django.db import connection
from mcp.server.mcpserver.exceptions import ToolError

from sessions_app.db.errors import is_unreachable
from sessions_app.db.store import database
from sessions_app.ingest.folders import followed_folders
from sessions_app.ingest.run import ingest
from sessions_app.ingest.watch import BackgroundImport
from sessions_app.queries.stored_sessions import count_log_files

# A client gives up on a call after about a minute.
FIRST_IMPORT_WAIT_SECONDS = 20
SCAN_WAIT_SECONDS = 3
STOP_WAIT_SECONDS = 1
# With more files, a scan before each answer would be too slow. The watch finds their changes within about a second.
MAX_FILES_TO_SCAN = 1000


class FreshStore:
    """Opens the store and imports in the background, because a client waits only seconds for a server to start."""

    def __init__(self, open_store: Callable[[], None], *, watch: bool) -> None:
        self._open_store = open_store
        self._watch = watch
        self._error: Exception | None = None
        self._is_open = threading.Event()
        self._has_imported = threading.Event()
        self._importer = BackgroundImport(lambda _report: self._has_imported.set())
        self._scan: threading.Thread | None = None
        self._has_waited = False

    def start(self) -> None:
        threading.Thread(target=self._open, daemon=True).start()

    def stop(self) -> None:
        self._importer.stop.set()
        if self._importer.is_alive():
            self._importer.join(STOP_WAIT_SECONDS)

    def _open(self) -> None:
        try:
            self._watch = self._watch and not database.is_read_only()
            self._open_store()
            self._error = None
            if self._watch and not self._importer.is_alive():
                self._importer.start()
        except Exception as error:  # each call reports it, because nobody sees a server's standard error
            self._error = error
        finally:
            connection.close()
            self._is_open.set()

    def catch_up(self) -> bool:
        """Wait a moment for the store to have what the logs have. Return False if an import is still running."""
        if not self._is_open.wait(FIRST_IMPORT_WAIT_SECONDS):
            raise ToolError("dshviz is upgrading its store. Try again in a minute.")
        if is_unreachable(self._error):
            self._open()  # the database may be back by now
        if self._error:
            raise ToolError(f"dshviz cannot open its store: {self._error}")
        if not self._watch:
            return True
        if not self._has_imported.is_set():
            seconds = 0 if self._has_waited else FIRST_IMPORT_WAIT_SECONDS
            self._has_waited = True
            return self._has_imported.wait(seconds)
        return count_log_files() > MAX_FILES_TO_SCAN or self._scan_now()

    def _scan_now(self) -> bool:
        # Another process may hold the writer's lock for minutes, so the scan has a thread of its own.
        scan = self._scan
        if not (scan and scan.is_alive()):
            scan = threading.Thread(target=_import_changes, daemon=True)
            scan.start()
            self._scan = scan
        scan.join(SCAN_WAIT_SECONDS)
        return not scan.is_alive()


def _import_changes() -> None:
    try:
        ingest(followed_folders())
    finally:
        connection.close()
