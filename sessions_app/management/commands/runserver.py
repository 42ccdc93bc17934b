from typing import Any

from django.core.management.commands import runserver

from sessions_app.store.database import prepare_store


class Command(runserver.Command):
    """Django's own server, with the store made ready first."""

    def handle(self, *args: Any, **options: Any) -> None:
        prepare_store()
        super().handle(*args, **options)
