from pathlib import Path

from dshviz.workspace.database import database_path
from sessions_app.management.commands import backup


class Command(backup.Command):
    help = "Write a consistent copy of the store and the workspace to one file, even while dshviz is running."

    def other_databases(self) -> list[Path]:
        return [database_path()] if database_path().exists() else []
