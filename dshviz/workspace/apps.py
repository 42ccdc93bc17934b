"""What the workspace does when Django starts."""

from django.apps import AppConfig
from django.db.backends.signals import connection_created

from dshviz.workspace.database import migrate_on_connect


class WorkspaceConfig(AppConfig):
    name = "dshviz.workspace"
    label = "workspace"

    def ready(self) -> None:
        from dshviz.workspace.change_counter import count_saves_and_deletes  # it imports the models

        connection_created.connect(migrate_on_connect)
        count_saves_and_deletes()
