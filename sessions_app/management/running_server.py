"""Lets a command find the server that is running on the same data folder."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from sessions_app.db.store import database
from sessions_app.management.arguments import DEFAULT_PORT


@contextmanager
def announce_server(url: str) -> Iterator[None]:
    """Record a server's address for as long as it runs. The system frees the lock even if the server is killed."""
    with ExitStack() as stack:
        # Another server may hold the lock, or the data folder may be read-only.
        with suppress(Timeout, OSError):
            stack.enter_context(_lock())
            _url_file().write_text(url, encoding="utf-8")
        yield


def running_server_url() -> str | None:
    with suppress(OSError):
        try:
            with _lock():
                return None
        except Timeout:
            return _url_file().read_text(encoding="utf-8") or None
    return None


def site_url() -> str:
    """Return the running server's address, or the default one if none is running."""
    return running_server_url() or f"http://127.0.0.1:{DEFAULT_PORT}/"


def _lock() -> FileLock:
    return FileLock(database.data_folder() / "server.lock", timeout=0)


def _url_file() -> Path:
    return database.data_folder() / "server-url"
