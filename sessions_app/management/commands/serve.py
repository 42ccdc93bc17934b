import errno
import socket
import sys
import webbrowser
from argparse import ArgumentParser
from threading import Thread
from typing import Any
from urllib.parse import urljoin

from django.conf import settings
from django.contrib.auth import get_user_model
from django.core.management.base import CommandError
from django.core.servers.basehttp import get_internal_wsgi_application
from waitress.server import create_server

from dshviz.access import access_settings_error, is_loopback, link_with_key, needs_login
from dshviz.credentials import UNGUESSABLE_LENGTH
from sessions_app.ingest.folders import followed_folders
from sessions_app.ingest.run import ImportReport
from sessions_app.ingest.watch import BackgroundImport
from sessions_app.management import import_messages
from sessions_app.management.arguments import DEFAULT_PORT
from sessions_app.management.base import StoreCommand
from sessions_app.management.running_server import announce_server

MAX_PORT = 65535
# A server on one of these hosts listens on every address. The browser opens the loopback address for it.
LOOPBACK_BY_WILDCARD_HOST = {"0.0.0.0": "127.0.0.1", "::": "::1"}
MIN_TOKEN_LENGTH = 16


class Command(StoreCommand):
    help = "Serve the site, import in the background and follow the logs as they change. This is what bare dshviz does."
    first_page = "/"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s; beyond it, set DSHVIZ_TOKEN")
        parser.add_argument("--port", type=int, help=f"default: {DEFAULT_PORT}, or a free one if that is taken")
        parser.add_argument("--no-browser", action="store_true", help="do not open the browser")
        parser.add_argument("--no-watch", action="store_true", help="import nothing")

    def handle(self, *args: Any, host: str, port: int | None, no_browser: bool, no_watch: bool, **_: Any) -> None:
        host = host.strip("[]")
        self.check_access(host)
        server = self.listen("127.0.0.1" if host == "localhost" else host, port)
        url_host = _host_for_url(host)
        # The user does not have to repeat the value of --host in DSHVIZ_ALLOWED_HOSTS.
        settings.ALLOWED_HOSTS.append(url_host)
        site = f"http://{url_host}:{_port_of(server)}/"
        url = urljoin(site, self.first_page)
        self.has_printed_report = False
        importer = BackgroundImport(self.print_first_report)
        if not no_watch and not settings.IS_HUB:
            if message := import_messages.first_import_message(followed_folders()):
                self.stdout.write(message)
            importer.start()
        self.stdout.write(f"dshviz is at {link_with_key(url)}  (Ctrl-C stops it)")
        self.stdout.flush()
        if not no_browser and not settings.IS_HUB:
            # The key is left out, because other users can read a program's arguments.
            Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        try:
            with announce_server(site):
                server.run()
        finally:
            importer.stop.set()
            if importer.is_alive():
                importer.join(2)

    def check_access(self, host: str) -> None:
        """Raise CommandError if it is unsafe to serve on this host, and warn about weak settings."""
        if error := access_settings_error():
            raise CommandError(error)
        if not needs_login() and not is_loopback(host):
            raise CommandError(f"{host} is open to other machines. Set DSHVIZ_TOKEN to a long random secret first.")
        if 0 < len(settings.TOKEN) < MIN_TOKEN_LENGTH:
            self.stderr.write(
                f"DSHVIZ_TOKEN is short enough to guess. Use {UNGUESSABLE_LENGTH} or more random characters."
            )
        if settings.IS_HUB and not get_user_model().objects.exists():
            self.stderr.write("This team hub has no members, so nobody can log in. Add one with: dshviz team add NAME")
        if host in LOOPBACK_BY_WILDCARD_HOST and not settings.NAMED_HOSTS:
            self.stderr.write("Put the name or address that other machines will use in DSHVIZ_ALLOWED_HOSTS.")

    def listen(self, host: str, port: int | None) -> Any:
        """Return a server that listens on the port. If no port is given and the default is taken, use a free one."""
        try:
            return create_server(
                get_internal_wsgi_application(),
                sockets=_bind(host, DEFAULT_PORT if port is None else port),
                threads=8,
                max_request_body_size=4 << 20,  # waitress reads the body before the token is checked
                # The access middleware must see a proxy's headers, which waitress would remove.
                clear_untrusted_proxy_headers=False,
            )
        except (OSError, ValueError, OverflowError) as error:
            if port is None and getattr(error, "errno", None) in (errno.EADDRINUSE, errno.EACCES):
                return self.listen(host, 0)
            raise CommandError(f"Cannot listen on {host} port {port or DEFAULT_PORT}: {error}") from error

    def print_first_report(self, report: ImportReport) -> None:
        """Print the result of the first import. Later imports are silent."""
        if not self.has_printed_report:
            self.has_printed_report = True
            for line in (import_messages.counts_line(report), *import_messages.problem_lines(report)):
                self.stdout.write(line)
            self.stdout.flush()


def _bind(host: str, port: int) -> list[socket.socket]:
    """Bind each address of the host. Waitress would do it in a way that lets two servers share a port on Windows."""
    if not 0 <= port <= MAX_PORT:
        raise ValueError(f"a port is a number from 0 to {MAX_PORT}")
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    sockets = []
    for family, address in dict.fromkeys((family, address) for family, _, _, _, address in found):
        sockets.append(socket.socket(family))
        if sys.platform == "win32":
            sockets[-1].setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
        else:
            sockets[-1].setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        if family == socket.AF_INET6:
            sockets[-1].setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1)
        sockets[-1].bind(address)
    return sockets


def _host_for_url(host: str) -> str:
    """Return the host as a browser on this machine writes it. An IPv6 address needs brackets."""
    host = LOOPBACK_BY_WILDCARD_HOST.get(host, host)
    return f"[{host}]" if ":" in host else host


def _port_of(server: Any) -> Any:
    # For a host name with several addresses, waitress makes another kind of server, which has several sockets.
    return server.effective_listen[0][1] if hasattr(server, "effective_listen") else server.effective_port
