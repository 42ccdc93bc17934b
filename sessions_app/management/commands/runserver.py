from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.core.management.commands import runserver

from dshviz.access import access_settings_error, is_loopback
from sessions_app.management.upgrade import open_store


class Command(runserver.Command):
    """Django's development server. It first checks the access settings and creates or upgrades the store."""

    def handle(self, *args: Any, **options: Any) -> None:
        if error := access_settings_error():
            raise CommandError(error)
        open_store(self.stderr)
        super().handle(*args, **options)

    def on_bind(self, server_port: int) -> None:
        super().on_bind(server_port)
        if not settings.TOKEN and not is_loopback(self.addr):  # type: ignore[attr-defined]
            self.stderr.write("Requests from other machines are refused, because DSHVIZ_TOKEN is not set.")
