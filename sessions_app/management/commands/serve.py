import errno
import webbrowser
from argparse import ArgumentParser
from threading import Thread
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.core.servers.basehttp import get_internal_wsgi_application
from waitress.server import create_server

from dshviz.access import is_loopback, settings_fault
from sessions_app.ingest.folders import followed_folders
from sessions_app.ingest.run import Report
from sessions_app.ingest.watch import BackgroundImport
from sessions_app.management import reports
from sessions_app.management.base import StoreCommand

USUAL_PORT = 8765
EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # each with the address to open on this machine
SHORT_TOKEN = 16


class Command(StoreCommand):
    help = "Serve the site, import in the background and follow the logs as they change. This is what bare dshviz does."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s; beyond it, set DSHVIZ_TOKEN")
        parser.add_argument("--port", type=int, help=f"default: {USUAL_PORT}, or a free one if that is taken")
        parser.add_argument("--no-browser", action="store_true", help="do not open the browser")
        parser.add_argument("--no-watch", action="store_true", help="import nothing")

    def handle(self, *args: Any, host: str, port: int | None, no_browser: bool, no_watch: bool, **_: Any) -> None:
        host = host.strip("[]")
        self.check_access(host)
        server = self.listen("127.0.0.1" if host == "localhost" else host, port)
        name = EVERY_ADDRESS.get(host, host)
        name = f"[{name}]" if ":" in name else name
        settings.ALLOWED_HOSTS.append(name)  # the address that the user chose needs no second mention
        # A name with several addresses gets a server of several sockets.
        port = server.effective_listen[0][1] if hasattr(server, "effective_listen") else server.effective_port
        url = f"http://{name}:{port}/"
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

    def check_access(self, host: str) -> None:
        if fault := settings_fault():
            raise CommandError(fault)
        if not settings.TOKEN and not is_loopback(host):
            raise CommandError(f"{host} is open to other machines. Set DSHVIZ_TOKEN to a long random secret first.")
        if 0 < len(settings.TOKEN) < SHORT_TOKEN:
            self.stderr.write(f"DSHVIZ_TOKEN is short enough to guess. Use {SHORT_TOKEN} or more random characters.")
        if host in EVERY_ADDRESS and not settings.NAMED_HOSTS:
            self.stderr.write("Put the name or address that other machines will use in DSHVIZ_ALLOWED_HOSTS.")

    def listen(self, host: str, port: int | None) -> Any:
        try:
            # The access rule must see forwarding headers, which waitress would drop.
            return create_server(
                get_internal_wsgi_application(),
                host=host,
                port=USUAL_PORT if port is None else port,
                threads=8,
                max_request_body_size=4 << 20,  # a body is taken in before the token is looked at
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
