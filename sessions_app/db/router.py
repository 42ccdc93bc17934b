"""Choose the tables that the store gets."""

from django.conf import settings


class OwnTablesOnly:
    """A database router that creates only our tables in SQLite, and none for Django's admin or accounts."""

    def allow_migrate(self, db: str, app_label: str, **hints: object) -> bool:
        return settings.USES_POSTGRES or app_label == "sessions_app"
