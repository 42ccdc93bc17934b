"""Open, migrate and back up a store in PostgreSQL."""

import os
import shutil
import subprocess
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any

import psycopg
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection, transaction
from psycopg import errors
from psycopg.conninfo import make_conninfo
from psycopg.pq import TransactionStatus

from sessions_app.db.backups import complete_file
from sessions_app.db.batches import StoreAddress
from sessions_app.db.derivation import derivation_version
from sessions_app.db.interface import ErrorKind, StoreError
from sessions_app.db.postgres.locks import migration_lock, writer_lock
from sessions_app.db.postgres.statements import execute, raw_connection
from sessions_app.db.store_format import STORE_FORMAT, known_migrations

ERRORS: tuple[type[Exception], ...] = (psycopg.Error,)
RESTORE_ADVICE = "To restore it, load it into an empty database with pg_restore --no-owner."
# These are the first digits of the codes for a failed connection, and for a server that is stopping or starting.
UNREACHABLE_CODES = ("08", "57P", errors.TooManyConnections.sqlstate or "")


def store_address() -> StoreAddress:
    address = make_conninfo(**_connection_options())
    return StoreAddress(data_folder(), address, is_postgres=True, masks_secrets=settings.IS_HUB)


def _connection_options() -> dict[str, Any]:
    given = connection.settings_dict
    named = {name.lower(): given[name] for name in ("HOST", "PORT", "USER", "PASSWORD") if given[name]}
    return {**given["OPTIONS"], **named, "dbname": given["NAME"], "client_encoding": "UTF8"}


def _name() -> str:
    given = connection.settings_dict
    server = ":".join(filter(None, [given["HOST"] or "this machine", given["PORT"]]))
    return f"The database {given['NAME']} on {server}"


def data_folder() -> Path:
    return settings.DATA_DIR


def is_read_only() -> bool:
    return False


def prepare_store() -> None:
    data_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    if _needs_migration():
        _migrate()
    if execute("SELECT is_hub FROM store") != [(settings.IS_HUB,)]:
        _switch_between_hub_and_single_user()


def _migrate() -> None:
    with migration_lock():
        if not _needs_migration():  # another process migrated it while we waited
            return
        _check_server()
        is_new = not _has_table("store")
        with writer_lock():
            call_command("migrate", verbosity=0, skip_checks=True)
        if is_new:
            execute("UPDATE derivation SET version = ?", [derivation_version()])
        execute("UPDATE store SET format = ?", [STORE_FORMAT])


def _switch_between_hub_and_single_user() -> None:
    """Have all sessions derived again, because a hub stores them masked and a single user does not."""
    if not settings.IS_HUB and execute("SELECT 1 FROM auth_user LIMIT 1"):
        raise StoreError(f"{_name()} is a team hub with members. Unset DSHVIZ_SINGLE_USER to use it.")
    with writer_lock(), transaction.atomic():
        execute("UPDATE store SET is_hub = ?", [settings.IS_HUB])
        execute("UPDATE sessions_app_keptlog SET version = '', state = ''")
        execute("UPDATE derivation SET version = '' WHERE EXISTS (SELECT FROM sessions_app_keptlog)")


def _needs_migration() -> bool:
    """Return whether the store is new or older than this release. Raise StoreError if a newer release wrote it."""
    if not _has_table("store"):
        return True
    ((stored_format,),) = execute("SELECT format FROM store")
    applied = set(execute("SELECT app, name FROM django_migrations WHERE app <> 'workspace'"))
    known = {
        (app.label, name)
        for app in apps.get_app_configs()
        if app.label != "workspace"  # it has a database of its own
        for name in known_migrations(Path(app.path, "migrations"))
    }
    if stored_format > STORE_FORMAT or not applied <= known:
        raise StoreError(f"{_name()} was written by a newer dshviz. Upgrade dshviz to open it.")
    return stored_format < STORE_FORMAT or applied != known


def _has_table(name: str) -> bool:
    return bool(execute("SELECT 1 WHERE to_regclass(?) IS NOT NULL", [name]))


def _check_server() -> None:
    encoding = raw_connection().info.parameter_status("server_encoding")
    if encoding != "UTF8":
        raise StoreError(f"{_name()} has the encoding {encoding}. Create it with: createdb -E UTF8 -T template0")


def secret_key() -> str:
    """Return the key that all processes of this store share, so that each accepts the others' cookies."""
    return str(execute("SELECT secret_key FROM store")[0][0])


def store_version() -> Hashable | None:
    db = raw_connection()
    if connection.in_atomic_block or db.info.transaction_status != TransactionStatus.IDLE:
        return None
    # The snapshot lists the transactions that have ended, so it changes with every commit.
    return tuple(execute("SELECT current_database(), pg_current_snapshot()::text")[0])


def prepare_fork() -> None:
    """The connection stays open, because it holds the import's locks. A forked process leaves it alone."""


def error_kind(error: Exception) -> ErrorKind:
    cause = error if isinstance(error, psycopg.Error) else error.__cause__ or error
    if isinstance(cause, errors.DeadlockDetected):
        return ErrorKind.DEADLOCK
    if isinstance(cause, errors.ProgramLimitExceeded | psycopg.DataError):
        return ErrorKind.REFUSED_VALUE
    code = getattr(cause, "sqlstate", None)
    if isinstance(cause, psycopg.OperationalError | OperationalError) and (
        not code or code.startswith(UNREACHABLE_CODES)
    ):
        return ErrorKind.UNREACHABLE
    return ErrorKind.OTHER


def explain_failure(error: Exception) -> str:
    # Later lines can quote a statement or a row.
    reason = str(error).partition("\n")[0].rstrip(".")
    message = f"{_name()} cannot be used: {reason}."
    if error_kind(error) is ErrorKind.UNREACHABLE:
        return f"{message} Check that PostgreSQL is running, and that DSHVIZ_DATABASE_URL is right."
    if isinstance(error.__cause__ or error, errors.InsufficientPrivilege):
        return f"{message} The user in DSHVIZ_DATABASE_URL must own the database."
    return message


def erase_free_space() -> None:
    """The server reuses that space by itself. Only VACUUM FULL clears it at once, and that would stop every reader."""


def upgrade_backups() -> list[Path]:
    return []


def write_backup(target: Path, other_databases: Iterable[Path] = ()) -> None:
    """Write the store in pg_dump's own format. It cannot hold the other databases, which are SQLite files."""
    program = shutil.which("pg_dump")
    if program is None:
        raise StoreError("A backup needs pg_dump, which is not on the PATH. Install PostgreSQL's client programs.")
    options = _connection_options()
    # Other users can read a program's arguments, but not its environment.
    password = {"PGPASSWORD": options.pop("password")} if "password" in options else {}
    with complete_file(target) as partial:
        command = [program, "--format=custom", "--no-password", f"--file={partial}", make_conninfo(**options)]
        done = subprocess.run(command, env=os.environ | password, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise StoreError(f"{target} was not written: {done.stderr.strip()}")
