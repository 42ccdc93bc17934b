"""What this release expects a store to record: its format and its migrations."""

from pathlib import Path

# A release refuses a store with a higher number, or with a migration that it does not have. So a migration needs no
# new number. Raise it for any other change that would make earlier releases misread data.
STORE_FORMAT = 3
MIGRATIONS = Path(__file__).parents[1] / "migrations"


def known_migrations(folder: Path = MIGRATIONS) -> set[str]:
    return {path.stem for path in folder.glob("[0-9]*.py")}
