"""Database commands that drop only scratch data, or only mention a drop."""

import re
from collections.abc import Sequence
from itertools import pairwise

from sessions_app.analysis.audit.routine.paths import is_temporary
from sessions_app.analysis.shell.environment import resolve
from sessions_app.analysis.shell.parsing import Command

SQL_CLIENTS = "psql|mysql|mariadb|sqlite3|duckdb|sqlcmd|Invoke-Sqlcmd|clickhouse-client|cockroach"
DROPPING_SQL = r"drop\s+(?:table|database|schema|column)|truncate(?:\s+table)?|delete\s+from"
SCRATCH_NAME = re.compile(r"(?<![a-z])(?:test(?:s|ing|db)?|te?mp|scratch|e2e|smoke|probe)(?![a-z])|:memory:", re.I)
_NAME = r"""\s+(?:if\s+(?:not\s+)?exists\s+)?["`\[]?([\w.$]+)"""
DROPPED = re.compile(rf"\b(?:{DROPPING_SQL}){_NAME}(\s*,)?", re.I)
CREATED = re.compile(rf"\bcreate\s+(?:temp\w*\s+)?(?:table|database|schema){_NAME}", re.I)
TEXT_OR_COMMENT = re.compile(r"'[^']*'|--\s[^\n]*")
ROLLED_BACK = re.compile(r"\brollback\s*;?\s*\Z", re.I)
LOGIN_OPTIONS = {"-U", "-u", "--user", "--username", "-P", "--password", "-a"}


def is_routine(command: Command, earlier: Sequence[Command]) -> bool:
    """Return whether a command that matched the rule for dropped data loses nothing but test or scratch data."""
    settings = _database_arguments(command)
    if any(map(SCRATCH_NAME.search, settings)):
        return True
    if command.program in ("sqlite3", "duckdb"):
        files = [word for word in settings if not word.startswith("-")]
        if not files or is_temporary(resolve(command.folder, files[0])):
            return True
    if command.program == "dropdb":
        return any(made.program == "createdb" and made.words[-1] == command.words[-1] for made in earlier)
    return bool(re.fullmatch(SQL_CLIENTS, command.program)) and _drops_only_scratch(command)


def _database_arguments(command: Command) -> list[str]:
    """Return the arguments that may name the database, without SQL, user names and passwords."""
    return [
        word.rpartition("@")[2]
        for before, word in pairwise(command.expanded)
        if " " not in word
        and before not in LOGIN_OPTIONS
        and not word.startswith(("-p", "-u", "-U", "--pass", "--user"))
    ]


def _drops_only_scratch(command: Command) -> bool:
    """Return whether the SQL is rolled back, or drops only what has a scratch name or was created earlier in it."""
    statements = [word for word in command.expanded if " " in word]
    sql = TEXT_OR_COMMENT.sub("", "\n".join([*statements, command.stdin]))
    if ROLLED_BACK.search(sql[-200:]):
        return True
    created_at = {found[1].lower(): found.start() for found in reversed(list(CREATED.finditer(sql)))}
    for found in DROPPED.finditer(sql):
        name, names_more = found.groups()
        is_scratch = SCRATCH_NAME.search(name) or created_at.get(name.lower(), len(sql)) < found.start()
        if names_more or not is_scratch:
            return False
    return True
