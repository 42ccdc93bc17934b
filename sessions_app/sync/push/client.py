"""The two requests of a push."""

from collections.abc import Sequence
from contextlib import closing

from sessions_app.lib.compression import compress_with_checksum
from sessions_app.sync.client import MAX_JSON_BYTES, Connection, SessionError, parse_answer
from sessions_app.sync.protocol import (
    MAX_REQUEST_BYTES,
    MAX_UNPACKED_REQUEST_BYTES,
    PUSH_ROOT,
    PushedSession,
    PushOffer,
    PushOffers,
    Upload,
    UploadResult,
    Wanted,
)
from sessions_app.sync.registry import PeerError

# A hub answers an upload only when it has imported it, and any request may have to queue behind other uploads.
ANSWER_TIMEOUT_SECONDS = 900
TOO_LARGE = "It is over the size limit of the hub, or of a proxy in front of it, which must allow requests of 4 MB."
STATUS_MESSAGES = {
    401: "It refused the token, which is wrong or has been revoked. Put a new one in DSHVIZ_HUB_TOKEN.",
    **dict.fromkeys([403, 404, 405], "It is not a team hub that accepts pushes."),
    422: "It found the request damaged, and kept nothing of it. Push again; if that fails too, upgrade dshviz.",
    500: "It failed, and its terminal shows the cause. Push again to go on.",
    503: "It cannot reach its database. Push again to go on.",
}
LASTING_STATUSES = (*range(300, 402), 403, 404, 405)


class RefusedError(PeerError):
    """The address or the token is wrong, so it would not help to try again."""


class HubClient(Connection):
    def offer(self, offers: list[PushOffer]) -> Wanted:
        """Ask the hub which of these sessions it wants, and what it has of them."""
        message = PushOffers(items=offers).model_dump_json().encode()
        return parse_answer(Wanted, self._post("offers", message))

    def upload(self, pieces: Sequence[bytes], sessions: Sequence[PushedSession] = ()) -> UploadResult:
        """Have the hub import the sessions, or keep the pieces if there are no sessions."""
        upload = Upload(piece_sizes=[len(piece) for piece in pieces], sessions=list(sessions))
        message = b"".join([upload.model_dump_json().encode(), b"\n", *pieces])
        return parse_answer(UploadResult, self._post("upload", message))

    def error_for_status(self, status: int) -> PeerError:
        if status == 413:
            return SessionError(TOO_LARGE)
        error_class = RefusedError if status in LASTING_STATUSES else PeerError
        return error_class(STATUS_MESSAGES.get(status) or str(super().error_for_status(status)))

    def _post(self, route: str, message: bytes) -> bytes:
        body = compress_with_checksum(message)
        # A server closes the connection on a request that is too large, so its answer might never be read.
        if len(body) >= MAX_REQUEST_BYTES or len(message) > MAX_UNPACKED_REQUEST_BYTES:
            raise SessionError("Its facts and the names of its side files do not fit one request.")
        # Each request has its own connection, because the hub would close one that is idle while we read the store.
        with closing(self):
            return self.request(f"/{PUSH_ROOT}/{route}", MAX_JSON_BYTES, ANSWER_TIMEOUT_SECONDS, body)
