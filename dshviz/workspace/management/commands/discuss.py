import webbrowser
from argparse import ArgumentParser
from typing import Any
from urllib.parse import urljoin

from django.conf import settings
from django.core.management.base import CommandError
from django.urls import reverse

from dshviz.access import link_with_key
from dshviz.workspace.documents import folders
from dshviz.workspace.errors import WorkspaceError
from dshviz.workspace.web.links import address_of
from sessions_app.management.commands import serve
from sessions_app.management.running_server import running_server_url


class Command(serve.Command):
    help = "Open a Markdown file or a folder in the workspace. This serves the site, unless dshviz is serving already."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", nargs="?", metavar="PATH", help="default: choose one in the page")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if settings.IS_HUB:
            raise CommandError("A team hub has no workspace. Unset DSHVIZ_DATABASE_URL first.", returncode=2)
        try:
            path = options["path"]
            self.first_page = address_of(folders.open_path(path)) if path else reverse("workspace:home")
        except WorkspaceError as error:
            raise CommandError(error.message) from error
        site = running_server_url()
        if site is None or (options["port"] and not site.endswith(f":{options['port']}/")):
            super().handle(*args, **options)
            return
        url = urljoin(site, self.first_page)
        self.stdout.write(f"dshviz is running already. The workspace is at {link_with_key(url)}")
        if not options["no_browser"]:
            webbrowser.open(url)
