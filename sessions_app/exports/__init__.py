"""One session as a file to share. Each format has a module whose `write` function yields the file's text."""

import re
from dataclasses import dataclass
from importlib import import_module
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

from django.conf import settings

from sessions_app.db.store import snapshots
from sessions_app.models import Session
from sessions_app.queries.exports import build_masker
from sessions_app.queries.session_frame import reload_session

MAX_BYTES_IN_MEMORY = 16 << 20  # a larger export moves to a temporary file
MAX_NAME_LENGTH = 80
UNSAFE_IN_FILE_NAME = re.compile(r"[^A-Za-z0-9_-]+")


class ExportFormat(NamedTuple):
    module: str  # given by name, so that a command imports only the module that it needs
    suffix: str
    media_type: str


FORMATS = {
    "html": ExportFormat("report", ".html", "text/html"),
    "md": ExportFormat("markdown", ".md", "text/markdown"),
    "json": ExportFormat("document", ".json", "application/json"),
    "trace": ExportFormat("trace", ".trace.json", "application/json"),
}


@dataclass
class Export:
    file: IO[bytes]  # UTF-8 and ready to read; the caller closes it
    name: str
    masked: int | None  # how many secrets were masked, or None if masking was off


def export(session: Session, format: str, *, redact: bool = True) -> Export:
    """Write a session to a temporary file.

    The file is complete before it is sent. So a failure sends nothing, and a slow download keeps no transaction open.
    """
    export_format = FORMATS[format]
    write = import_module(f"{__name__}.{export_format.module}").write
    file = SpooledTemporaryFile(MAX_BYTES_IN_MEMORY)  # noqa: SIM115
    with snapshots.read_transaction():
        masker = build_masker(reload_session(session)) if redact or settings.IS_HUB else None
        if masker:
            snapshots.mask_reads(masker)
        # Reading the session masks its own fields, which can add to the count.
        session = reload_session(session)
        masked_count = masker.count if masker else None
        for text in write(session, masked_count):
            file.write(text.encode())
    file.seek(0)
    name = UNSAFE_IN_FILE_NAME.sub("-", f"{session.source}-{session.key}")[:MAX_NAME_LENGTH]
    return Export(file, name + export_format.suffix, masked_count)
