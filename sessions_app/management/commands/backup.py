from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from sessions_app.db.store import database
from sessions_app.management.base import StoreCommand

WRITE_ERRORS: tuple[type[Exception], ...] = (OSError, *database.ERRORS)


class Command(StoreCommand):
    help = "Write a consistent copy of the store to one file, even while dshviz is serving or importing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="the file to create")

    def other_databases(self) -> list[Path]:
        """Return the databases that the backup holds besides the store. Another app may name its own."""
        return []

    def handle(self, *args: Any, file: Path, **_: Any) -> None:
        file = file.expanduser()
        if file.exists():
            raise CommandError(f"{file} exists already. Name a new file.")
        if not file.parent.is_dir():
            raise CommandError(f"There is no folder {file.parent}.")
        try:
            database.write_backup(file, self.other_databases())
        except WRITE_ERRORS as error:
            raise CommandError(f"{file} was not written: {getattr(error, 'strerror', None) or error}.") from error
        self.stdout.write(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB).")
        self.stdout.write(database.RESTORE_ADVICE)
