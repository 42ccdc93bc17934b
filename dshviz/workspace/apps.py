"""What the workspace does when Django starts."""

from django.apps import AppConfig
from django.db.backends.signals import connection_created

from dshviz.workspace.database import migrate_on_connect


class WorkspaceConfig(AppConfig):
    name = "dshviz.workspace"
    label = "workspace"

    def ready(self) -> None:
        connection_created.connect(migrate_on_connect)
