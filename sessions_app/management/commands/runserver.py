import sys
from typing import Any

from django.core.management.base import CommandError
from django.core.management.commands import runserver
from django.core.servers.basehttp import WSGIRequestHandler, WSGIServer

from dshviz.access import access_settings_error, is_loopback, link_with_key, needs_login
from dshviz.socket_owner import SOCKET
from sessions_app.lib.escapes import printable
from sessions_app.management.upgrade import open_store


class RequestHandler(WSGIRequestHandler):
    def get_environ(self) -> dict[str, Any]:
        """Add the socket, which the access rule needs to find the user who connected."""
        return {**super().get_environ(), SOCKET: self.connection}

    def log_message(self, format: str, *args: Any) -> None:
        """Remove control characters, because any client can put them in the request line that is printed."""
        super().log_message(format, *(printable(part) if isinstance(part, str) else part for part in args))


class Server(WSGIServer):
    def __init__(self, address: Any, _handler: Any, **options: Any) -> None:
        # On Windows, reusing an address would let a second server take a port that is in use.
        super().__init__(address, RequestHandler, allow_reuse_address=sys.platform != "win32", **options)


class Command(runserver.Command):
    """Django's development server. It first checks the access settings and creates or upgrades the store."""

    server_cls = Server

    def handle(self, *args: Any, **options: Any) -> None:
        if error := access_settings_error():
            raise CommandError(error)
        open_store(self.stderr)
        super().handle(*args, **options)

    def on_bind(self, server_port: int) -> None:
        super().on_bind(server_port)
        host = "[::1]" if self.use_ipv6 else "127.0.0.1"  # type: ignore[attr-defined]
        self.stdout.write(f"dshviz is at {link_with_key(f'http://{host}:{server_port}/')}")
        self.stdout.flush()
        if not needs_login() and not is_loopback(self.addr):  # type: ignore[attr-defined]
            self.stderr.write("Requests from other machines are refused, because DSHVIZ_TOKEN is not set.")
