import errno
import webbrowser
from argparse import ArgumentParser
from threading import Thread
from typing import Any

from django.core.management.base import CommandError
from django.core.servers.basehttp import get_internal_wsgi_application
from waitress.server import create_server

from dshviz.access import is_loopback
from sessions_app.management import reports
from sessions_app.management.base import StoreCommand
from sessions_app.store.folders import followed_folders
from sessions_app.store.ingest import Report
from sessions_app.store.watch import BackgroundImport

USUAL_PORT = 8765


class Command(StoreCommand):
    help = "Serve the site, import in the background and follow the logs as they change. This is what bare dshviz does."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
        parser.add_argument("--port", type=int, help=f"default: {USUAL_PORT}, or a free one if that is taken")
        parser.add_argument("--no-browser", action="store_true", help="do not open the browser")
        parser.add_argument("--no-watch", action="store_true", help="import nothing")

    def handle(self, *args: Any, host: str, port: int | None, no_browser: bool, no_watch: bool, **_: Any) -> None:
        if not is_loopback(host):
            raise CommandError(f"{host} is open to other machines, and dshviz serves only this one.")
        server = self.listen("127.0.0.1" if host == "localhost" else host, port)
        url = f"http://{f'[{host}]' if ':' in host else host}:{server.effective_port}/"
        self.told_once = False
        importer = BackgroundImport(self.tell)
        if not no_watch:
            if introduction := reports.introduction(followed_folders()):
                self.stdout.write(introduction)
            importer.start()
        self.stdout.write(f"dshviz is at {url}  (Ctrl-C stops it)")
        self.stdout.flush()
        if not no_browser:
            Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        try:
            server.run()
        finally:
            importer.stop.set()
            if importer.is_alive():
                importer.join(2)

    def listen(self, host: str, port: int | None) -> Any:
        try:
            # The access rule must see forwarding headers, which waitress would drop.
            return create_server(
                get_internal_wsgi_application(),
                host=host,
                port=USUAL_PORT if port is None else port,
                threads=8,
                clear_untrusted_proxy_headers=False,
            )
        except (OSError, ValueError, OverflowError) as error:
            if port is None and getattr(error, "errno", None) in (errno.EADDRINUSE, errno.EACCES):
                return self.listen(host, 0)
            raise CommandError(f"Cannot listen on {host} port {port or USUAL_PORT}: {error}") from error

    def tell(self, report: Report) -> None:
        if not self.told_once:
            self.told_once = True
            for line in (reports.totals(report), *reports.troubles(report)):
                self.stdout.write(line)
            self.stdout.flush()
