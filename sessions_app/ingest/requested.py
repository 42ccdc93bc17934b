"""Run an import that a page has asked for in a thread of the server, so that the page can show its progress."""

import logging
import secrets
from threading import Thread

from django.db import connection

from sessions_app.ingest.progress import current_import
from sessions_app.ingest.run import ImportReport, ingest
from sessions_app.models import Folder

logger = logging.getLogger(__name__)


class RequestedImport(Thread):
    """One import of some folders. The server remembers only the latest."""

    latest: "RequestedImport | None" = None

    def __init__(self, folders: list[Folder]) -> None:
        super().__init__(daemon=True)
        self.folders = folders
        self.key = secrets.token_hex(4)
        self.report: ImportReport | None = None  # stays None if the import fails as a whole

    def run(self) -> None:
        current_import.progress = current_import.progress or (0, 0)
        try:
            self.report = ingest(self.folders, progress=current_import.advance)
        except Exception:  # no request is waiting for this error
            logger.exception("The import failed.")
        finally:
            current_import.progress = None
            connection.close()


def start_import(folders: list[Folder]) -> RequestedImport:
    started = RequestedImport(folders)
    started.start()
    RequestedImport.latest = started
    return started


def find_import(key: str) -> RequestedImport | None:
    """Return the latest import if it has this key."""
    latest = RequestedImport.latest
    return latest if latest and latest.key == key else None


def is_import_running() -> bool:
    return RequestedImport.latest is not None and RequestedImport.latest.is_alive()
