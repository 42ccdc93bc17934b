"""The version of the code that last finished deriving and auditing all stored sessions."""

from sessions_app.db.derivation import derivation_version
from sessions_app.db.store import statements


def has_current_rows() -> bool:
    return statements.execute("SELECT version FROM derivation") == [(derivation_version(),)]


def mark_rows_current() -> None:
    statements.execute("UPDATE derivation SET version = ?", (derivation_version(),))
