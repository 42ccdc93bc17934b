from argparse import ArgumentParser
from functools import partial
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from sessions_app.management.base import StoreCommand
from sessions_app.management.running_server import site_url
from sessions_app.management.upgrade import open_store


class Command(BaseCommand):
    help = "Serve past sessions to a coding agent, by MCP on standard input and output. Its tools only read."
    requires_system_checks = []
    suppressed_base_arguments = StoreCommand.suppressed_base_arguments

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--no-watch", action="store_true", help="import nothing, and serve what the store has")

    def handle(self, *args: Any, no_watch: bool, **options: Any) -> None:
        # The SDK is slow to load, and `dshviz --help` loads every command.
        from sessions_app.mcp.fresh_store import FreshStore
        from sessions_app.mcp.server import build_server

        store = FreshStore(partial(open_store, self.stderr), watch=not no_watch and not settings.IS_HUB)
        build_server(store, site_url).run()
