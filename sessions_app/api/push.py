"""The routes that members push to. Only a hub has them, and its access rule has named the member."""

from collections.abc import Callable
from functools import wraps
from itertools import accumulate, pairwise
from typing import TypeVar

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from django.views.decorators.http import require_POST
from pydantic import BaseModel, ValidationError

from sessions_app.lib.compression import compress_smaller
from sessions_app.sync.hub.copies import find_wanted
from sessions_app.sync.hub.pieces import delete_expired_pieces, keep_pieces
from sessions_app.sync.hub.receiving import receive
from sessions_app.sync.protocol import (
    MAX_REQUEST_BYTES,
    MAX_UNPACKED_REQUEST_BYTES,
    PUSH_ROOT,
    DamagedError,
    PushOffers,
    TooLargeError,
    Upload,
    UploadResult,
    Wanted,
    digest_of,
    unpack,
)
from sessions_app.web.common import View

Message = TypeVar("Message", bound=BaseModel)


def push_route(answer: Callable[[str, bytes], BaseModel]) -> View:
    """Make a view that gives the function the member's name and the unpacked request, and compresses its result."""

    @wraps(answer)
    def view(request: HttpRequest) -> HttpResponse:
        try:
            body = request.read(MAX_REQUEST_BYTES + 1)
            if len(body) > MAX_REQUEST_BYTES:
                raise TooLargeError(f"it has more than {MAX_REQUEST_BYTES >> 20} MB")
            result = answer(request.user.get_username(), unpack(body, MAX_UNPACKED_REQUEST_BYTES))
        except TooLargeError as error:
            return JsonResponse({"error": f"The request is too large: {error}."}, status=413)
        except DamagedError as error:
            return JsonResponse({"error": f"The request is damaged: {error}."}, status=422)
        return HttpResponse(compress_smaller(result.model_dump_json().encode()), content_type="application/zstd")

    return require_POST(view)


@push_route
def offers(owner: str, message: bytes) -> Wanted:
    """Say which of the offered sessions the hub wants, and how much of each it has."""
    offered = _parse(PushOffers, message).items
    delete_expired_pieces()
    return find_wanted(owner, offered)


@push_route
def upload(owner: str, message: bytes) -> UploadResult:
    """Import the sessions that the first line describes, or keep the pieces if it describes none."""
    first_line, _newline, data = message.partition(b"\n")
    described = _parse(Upload, first_line)
    if sum(described.piece_sizes) != len(data):
        raise DamagedError("its pieces do not have the sizes that it states")
    parts = (data[start:end] for start, end in pairwise(accumulate(described.piece_sizes, initial=0)))
    pieces = {digest_of(piece): piece for piece in parts}
    if described.sessions:
        return receive(owner, described.sessions, pieces)
    keep_pieces(owner, pieces)
    return UploadResult()


def _parse(message_type: type[Message], data: bytes) -> Message:
    try:
        return message_type.model_validate_json(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))[:200] or "its JSON"
        raise DamagedError(f"{place}: {first['msg']}") from None


urlpatterns = [
    path(f"{PUSH_ROOT}/offers", offers, name="push-offers"),
    path(f"{PUSH_ROOT}/upload", upload, name="push-upload"),
]
