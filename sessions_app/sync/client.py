"""Asking a peer, within limits. http.client follows no redirect and uses no proxy, so the token goes to one address."""

import socket
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from threading import Timer
from typing import TypeVar
from urllib.parse import urlencode, urlsplit

import pyzstd
from django.utils.translation import gettext as _
from pydantic import BaseModel, ValidationError

from sessions_app.models import Peer
from sessions_app.sync.protocol import ROOT
from sessions_app.sync.registry import PeerError, is_exposed, token_for

CONNECT_SECONDS = 10
ANSWER_SECONDS = 120
MOST_JSON = 32 << 20
MOST_BYTES = 32 << 30  # in all, after decompression
Shape = TypeVar("Shape", bound=BaseModel)


class SessionError(PeerError):
    """One session cannot be fetched, though others may be."""


class Client:
    def __init__(self, peer: Peer, seconds: float) -> None:
        if is_exposed(peer.address) and not peer.plain_http:
            raise PeerError(_("Plain HTTP to this address has not been allowed."))
        address = urlsplit(peer.address)
        kind = HTTPSConnection if address.scheme == "https" else HTTPConnection
        self.connection = kind(address.netloc, timeout=CONNECT_SECONDS)
        self.headers = {"Authorization": f"Bearer {token_for(peer)}".encode()}
        self.deadline = time.monotonic() + seconds
        self.transferred = self.unpacked = 0

    def close(self) -> None:
        """The next request connects again."""
        self.connection.close()

    def ask(self, shape: type[Shape], route: str, **query: object) -> Shape:
        try:
            return shape.model_validate_json(self.get(route, MOST_JSON, **query))
        except ValidationError:
            raise SessionError(_not_dshviz()) from None

    def get(self, route: str, most: int, **query: object) -> bytes:
        if self.unpacked > MOST_BYTES:
            raise PeerError(_("The size limit for one pull was reached. Pull again to go on."))
        # Data that does not compress grows a little.
        packed = self._request(f"/{ROOT}{route}?{urlencode(query)}", most + most // 100 + 1024)
        unpacker = pyzstd.ZstdDecompressor()
        try:
            data = unpacker.decompress(packed, most + 1)
        except pyzstd.ZstdError:
            raise PeerError(_not_dshviz()) from None
        if len(data) > most:
            raise SessionError(_too_large())
        if not unpacker.eof:
            raise PeerError(_("The connection was lost."))
        self.transferred += len(packed)
        self.unpacked += len(data)
        return data

    def _request(self, target: str, most: int) -> bytes:
        try:
            with self._in_time():
                self.connection.request("GET", target, headers=self.headers)
                with self.connection.getresponse() as response:
                    if response.status != 200:
                        raise _refusal(response.status)
                    if len(packed := response.read(most + 1)) > most:
                        raise SessionError(_too_large())
                    return packed
        except PeerError:
            self.close()
            raise
        except (OSError, HTTPException) as error:
            self.close()
            raise PeerError(_explain(error)) from None

    @contextmanager
    def _in_time(self) -> Iterator[None]:
        """A socket's timeout starts again with every byte, so a timer ends an answer that only trickles."""
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise PeerError(_("The time for one pull ran out. Pull again to go on."))
        if not self.connection.sock:
            self.connection.connect()
            self.connection.sock.settimeout(ANSWER_SECONDS)
        seconds = min(left + CONNECT_SECONDS, ANSWER_SECONDS)
        timer, began = Timer(seconds, _hang_up, [self.connection.sock]), time.monotonic()
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            if time.monotonic() - began >= seconds:
                raise TimeoutError


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


def _refusal(status: int) -> PeerError:
    if 300 <= status < 400:
        return PeerError(_("It redirects elsewhere, and the token is not sent on. Enter the final address."))
    access = {
        400: _("It does not accept this host name. Add the name to its DSHVIZ_ALLOWED_HOSTS."),
        401: _("It refused the token."),
        403: _("It does not let other machines in. Start it with DSHVIZ_TOKEN set."),
    }
    kind = SessionError if status in (404, 414, 500) else PeerError
    return kind(access.get(status) or _("It answered with HTTP status %(status)s.") % {"status": status})


def _explain(error: OSError | HTTPException) -> str:
    if isinstance(error, TimeoutError):
        return _("It did not answer in time.")
    if isinstance(error, ssl.SSLCertVerificationError):
        return _("Its certificate is not trusted: %(cause)s") % {"cause": error.verify_message}
    if isinstance(error, ssl.SSLError):
        return _("No TLS connection could be made. Does it serve HTTPS at this address?")
    if isinstance(error, ConnectionResetError | BrokenPipeError | HTTPException):
        return _("The connection was lost.")
    return _("It cannot be reached: %(cause)s.") % {"cause": error.strerror}


def _not_dshviz() -> str:
    return _("Its answer is not one that this dshviz understands.")


def _too_large() -> str:
    return _("It sent more than the size limit allows.")
