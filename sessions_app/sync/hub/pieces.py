"""Keep the pieces of a large session until its last request, so that an interrupted push can go on."""

from collections.abc import Collection, Mapping

from django.db.models import Sum

from sessions_app.db.errors import retry_on_deadlock
from sessions_app.lib.compression import compress, decompress
from sessions_app.lib.durations import DAY
from sessions_app.models import UploadPiece, now_ms
from sessions_app.sync.protocol import MAX_BYTES_PER_UPLOAD, TooLargeError

KEEP_MS = DAY
MAX_BYTES_PER_MEMBER = 2 * MAX_BYTES_PER_UPLOAD
MAX_PIECES_PER_MEMBER = 100_000


@retry_on_deadlock
def keep_pieces(owner: str, pieces: Mapping[str, bytes]) -> None:
    kept = UploadPiece.objects.filter(owner=owner)
    size = (kept.aggregate(size=Sum("size"))["size"] or 0) + sum(map(len, pieces.values()))
    if size > MAX_BYTES_PER_MEMBER or kept.count() + len(pieces) > MAX_PIECES_PER_MEMBER:
        raise TooLargeError("your unfinished uploads are over the limit; they are deleted after a day")
    rows = [
        UploadPiece(owner=owner, digest=digest, received_at=now_ms(), size=len(piece), data=compress(piece))
        for digest, piece in pieces.items()
    ]
    UploadPiece.objects.bulk_create(rows, ignore_conflicts=True)


def kept_digests(owner: str) -> list[str]:
    return list(UploadPiece.objects.filter(owner=owner).values_list("digest", flat=True))


def load_piece(owner: str, digest: str) -> bytes | None:
    data = UploadPiece.objects.filter(owner=owner, digest=digest).values_list("data", flat=True).first()
    return None if data is None else decompress(data)


def delete_pieces(owner: str, digests: Collection[str]) -> None:
    UploadPiece.objects.filter(owner=owner, digest__in=digests).delete()


def delete_expired_pieces() -> None:
    UploadPiece.objects.filter(received_at__lt=now_ms() - KEEP_MS).delete()
