"""The names of sessions, which Codex keeps outside their logs."""

import logging
import sqlite3
import tomllib
from pathlib import Path

from sessions_app.agents.base import explain, folder_from
from sessions_app.agents.databases import read_database
from sessions_app.lib.json_values import as_object, as_text, parse_or_none
from sessions_app.lib.limits import OverLimitError, read_whole

logger = logging.getLogger(__name__)


def usual_home() -> Path:
    return folder_from("CODEX_HOME", Path.home() / ".codex")


def read_titles(home: Path) -> dict[str, str]:
    """By session id. A name that cannot be read is left out, so the store keeps the one it has."""
    titles: dict[str, str] = {}
    for path, read in ((_database_folder(home) / "state_5.sqlite", _named), (home / "session_index.jsonl", _indexed)):
        try:
            titles |= read(path)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except (OSError, OverLimitError, sqlite3.Error) as error:  # no reason to hold back the logs themselves
            logger.warning("The titles in %s could not be read and will be tried again: %s", path, explain(error))
    return titles


def _database_folder(home: Path) -> Path:
    try:
        configured = as_text(tomllib.loads((home / "config.toml").read_text("utf-8")).get("sqlite_home"))
        if configured and (folder := home / Path(configured).expanduser()).is_dir():
            return folder
    except (OSError, ValueError, RuntimeError):
        pass
    # The variable speaks of this machine's home, not of one copied here.
    return folder_from("CODEX_SQLITE_HOME", home) if home == usual_home().resolve() else home


def _named(path: Path) -> dict[str, str]:
    """The `title` column is no use: it holds a first prompt, in a fork even the parent's."""
    with read_database(path) as db:
        if not db.execute("SELECT 1 FROM pragma_table_info('threads') WHERE name = 'name'").fetchall():
            return {}
        return {row["id"]: as_text(row["name"]) for row in db.execute("SELECT id, name FROM threads WHERE name > ''")}


def _indexed(path: Path) -> dict[str, str]:
    namings = (as_object(parse_or_none(line)) for line in read_whole(path).splitlines())
    return {as_text(naming.get("id")): as_text(naming.get("thread_name")) for naming in namings}
