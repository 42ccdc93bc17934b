"""Choose the tables that the store gets."""


class OwnTablesOnly:
    """A database router that creates only our tables, and none for Django's admin or accounts."""

    def allow_migrate(self, db: str, app_label: str, **hints: object) -> bool:
        return app_label in ("sessions_app", "postgres")
