"""Send requests to a peer or a hub, with limits on time and size.

It uses http.client, which follows no redirect and uses no proxy, so the token goes to only one address.
"""

import socket
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from threading import Timer
from typing import TypeVar
from urllib.parse import urlencode, urlsplit

from django.utils.translation import gettext as _
from pydantic import BaseModel, ValidationError

from sessions_app.models import Peer
from sessions_app.sync.protocol import URL_ROOT, CutOffError, DamagedError, TooLargeError, unpack
from sessions_app.sync.registry import PeerError, is_unencrypted_remote, load_token

CONNECT_TIMEOUT_SECONDS = 10
ANSWER_TIMEOUT_SECONDS = 120
MAX_JSON_BYTES = 32 << 20
MAX_BYTES_PER_PULL = 32 << 30  # after decompression
Answer = TypeVar("Answer", bound=BaseModel)


class SessionError(PeerError):
    """One session cannot be transferred, though others may be."""


class Connection:
    """A connection to another dshviz, whose answers are compressed."""

    def __init__(self, address: str, token: str, *, plain_http: bool) -> None:
        if is_unencrypted_remote(address) and not plain_http:
            raise PeerError(_("Plain HTTP to this address has not been allowed."))
        parts = urlsplit(address)
        connection_class = HTTPSConnection if parts.scheme == "https" else HTTPConnection
        self.connection = connection_class(parts.netloc, timeout=CONNECT_TIMEOUT_SECONDS)
        self.headers = {"Authorization": f"Bearer {token}".encode()}
        self.transferred_bytes = 0

    def close(self) -> None:
        """Close the connection. The next request opens a new one."""
        self.connection.close()

    def error_for_status(self, status: int) -> PeerError:
        """Return the error to raise for an HTTP status other than 200."""
        if 300 <= status < 400:
            return PeerError(_("It redirects elsewhere, and the token is not sent on. Enter the final address."))
        access_messages = {
            400: _("It does not accept this host name. Add the name to its DSHVIZ_ALLOWED_HOSTS."),
            401: _("It refused the token."),
            403: _("It does not let other machines in. Start it with DSHVIZ_TOKEN set."),
        }
        error_class = SessionError if status in (404, 414, 500) else PeerError
        return error_class(
            access_messages.get(status) or _("It answered with HTTP status %(status)s.") % {"status": status}
        )

    def request(self, target: str, max_bytes: int, seconds: float, body: bytes | None = None) -> bytes:
        """Send a GET, or a POST with a body. Return the decompressed answer, which may have `max_bytes` at most."""
        # Data that cannot be compressed becomes a little larger.
        compressed = self._exchange(target, body, max_bytes + max_bytes // 100 + 1024, seconds)
        try:
            data = unpack(compressed, max_bytes)
        except TooLargeError:
            raise SessionError(_too_large_message()) from None
        except CutOffError:
            raise PeerError(_("The connection was lost.")) from None
        except DamagedError:
            raise PeerError(_not_dshviz_message()) from None
        self.transferred_bytes += len(compressed) + len(body or b"")
        return data

    def _exchange(self, target: str, body: bytes | None, max_bytes: int, seconds: float) -> bytes:
        """Send one request and return the answer's body. Every failure closes the connection and raises a PeerError."""
        try:
            with self._time_limit(seconds):
                if body is None:
                    self.connection.request("GET", target, headers=self.headers)
                else:
                    self.connection.request("POST", target, body, self.headers | {"Content-Type": b"application/zstd"})
                with self.connection.getresponse() as response:
                    if response.status != 200:
                        raise self.error_for_status(response.status)
                    compressed = response.read(max_bytes + 1)
                    if len(compressed) > max_bytes:
                        raise SessionError(_too_large_message())
                    return compressed
        except PeerError:
            self.close()
            raise
        except (OSError, HTTPException) as error:
            self.close()
            raise PeerError(_explain_network_error(error)) from None

    @contextmanager
    def _time_limit(self, seconds: float) -> Iterator[None]:
        """Connect if needed, and raise TimeoutError if the request in the block takes too long.

        A socket's own timeout starts again with every byte, so it would never end a very slow answer. A timer does.
        """
        if not self.connection.sock:
            self.connection.connect()
        self.connection.sock.settimeout(seconds)
        timer = Timer(seconds, _shut_down, [self.connection.sock])
        started_at = time.monotonic()
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            if time.monotonic() - started_at >= seconds:
                raise TimeoutError


class PeerClient(Connection):
    """The requests of one pull. It refuses new requests after `seconds`."""

    def __init__(self, peer: Peer, seconds: float) -> None:
        super().__init__(peer.address, load_token(peer), plain_http=peer.plain_http)
        self.deadline = time.monotonic() + seconds
        self.decompressed_bytes = 0

    def get_json(self, answer_type: type[Answer], route: str, **query: object) -> Answer:
        return parse_answer(answer_type, self.get_bytes(route, MAX_JSON_BYTES, **query))

    def get_bytes(self, route: str, max_bytes: int, **query: object) -> bytes:
        """Request a route, and return its decompressed answer. An answer of more than `max_bytes` is an error."""
        if self.decompressed_bytes > MAX_BYTES_PER_PULL:
            raise PeerError(_("The size limit for one pull was reached. Pull again to go on."))
        seconds_left = self.deadline - time.monotonic()
        if seconds_left <= 0:
            raise PeerError(_("The time for one pull ran out. Pull again to go on."))
        seconds = min(seconds_left + CONNECT_TIMEOUT_SECONDS, ANSWER_TIMEOUT_SECONDS)
        data = self.request(f"/{URL_ROOT}{route}?{urlencode(query)}", max_bytes, seconds)
        self.decompressed_bytes += len(data)
        return data


def parse_answer(answer_type: type[Answer], data: bytes) -> Answer:
    """Return a JSON answer after checking that it has this type."""
    try:
        return answer_type.model_validate_json(data)
    except ValidationError:
        raise SessionError(_not_dshviz_message()) from None


def _shut_down(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


def _explain_network_error(error: OSError | HTTPException) -> str:
    """Return a message for the user that says why the request failed."""
    if isinstance(error, TimeoutError):
        return _("It did not answer in time.")
    if isinstance(error, ssl.SSLCertVerificationError):
        return _("Its certificate is not trusted: %(cause)s") % {"cause": error.verify_message}
    if isinstance(error, ssl.SSLError):
        return _("No TLS connection could be made. Does it serve HTTPS at this address?")
    if isinstance(error, ConnectionResetError | BrokenPipeError | HTTPException):
        return _("The connection was lost.")
    return _("It cannot be reached: %(cause)s.") % {"cause": error.strerror}


def _not_dshviz_message() -> str:
    return _("Its answer is not one that this dshviz understands.")


def _too_large_message() -> str:
    return _("It sent more than the size limit allows.")
