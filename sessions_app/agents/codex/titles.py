"""Read the names of sessions, which Codex keeps outside their logs."""

import logging
import sqlite3
import tomllib
from pathlib import Path

from sessions_app.agents.base import explain_error, folder_from_env
from sessions_app.agents.databases import read_database
from sessions_app.lib.json_values import as_object, as_text, parse_or_none
from sessions_app.lib.limits import OverLimitError
from sessions_app.lib.saved_files import read_document

logger = logging.getLogger(__name__)


def usual_home() -> Path:
    """Return Codex's home folder on this machine."""
    return folder_from_env("CODEX_HOME", Path.home() / ".codex")


def read_titles(home: Path) -> dict[str, str]:
    """Return the titles by session id, from Codex's database and then from its index file, which wins.

    A file that cannot be read is skipped, so the store keeps the titles that it has.
    """
    titles: dict[str, str] = {}
    for path, read in (
        (_database_folder(home) / "state_5.sqlite", _titles_in_database),
        (home / "session_index.jsonl", _titles_in_index),
    ):
        try:
            titles |= read(path)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except (OSError, OverLimitError, sqlite3.Error) as error:  # the logs are still imported
            logger.warning("The titles in %s could not be read and will be tried again: %s", path, explain_error(error))
    return titles


def _database_folder(home: Path) -> Path:
    """Return the folder of Codex's database, which its settings or a variable may have moved."""
    try:
        configured = as_text(tomllib.loads((home / "config.toml").read_text("utf-8")).get("sqlite_home"))
        folder = home / Path(configured).expanduser()
        if configured and folder.is_dir():
            return folder
    except (OSError, ValueError, RuntimeError):
        pass
    # The variable applies to this machine's own home, and not to one that was copied here.
    return folder_from_env("CODEX_SQLITE_HOME", home) if home == usual_home().resolve() else home


def _titles_in_database(path: Path) -> dict[str, str]:
    """Return the `name` of each session. The `title` column is not used, since it only holds a first prompt."""
    with read_database(path) as db:
        if not db.execute("SELECT 1 FROM pragma_table_info('threads') WHERE name = 'name'").fetchall():
            return {}
        return {row["id"]: as_text(row["name"]) for row in db.execute("SELECT id, name FROM threads WHERE name > ''")}


def _titles_in_index(path: Path) -> dict[str, str]:
    """Return the latest name of each session in the index file."""
    entries = (as_object(parse_or_none(line)) for line in read_document(path).splitlines())
    return {as_text(entry.get("id")): as_text(entry.get("thread_name")) for entry in entries}
