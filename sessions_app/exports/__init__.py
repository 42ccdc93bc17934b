"""One session as a file to share. Each format is a module whose `write` yields the file's text."""

import re
from dataclasses import dataclass
from importlib import import_module
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

from sessions_app.db.sqlite.masked import mask_reads, snapshot
from sessions_app.models import Session
from sessions_app.queries.exports import learn_secrets

MOST_IN_MEMORY = 16 << 20


class Format(NamedTuple):
    module: str  # by name, so that a command loads only the one it needs
    suffix: str
    media_type: str


FORMATS = {
    "html": Format("report", ".html", "text/html"),
    "md": Format("markdown", ".md", "text/markdown"),
    "json": Format("document", ".json", "application/json"),
    "trace": Format("trace", ".trace.json", "application/json"),
}


@dataclass
class Export:
    file: IO[bytes]  # UTF-8, at its start; the caller closes it
    name: str
    masked: int | None  # None: masking was off


def export(session: Session, format: str, *, redact: bool = True) -> Export:
    """The file is whole before any of it is sent, so a failure sends nothing and a slow reader holds up nothing."""
    write = import_module(f"{__name__}.{FORMATS[format].module}").write
    file = SpooledTemporaryFile(MOST_IN_MEMORY)  # noqa: SIM115
    with snapshot():
        masker = learn_secrets(Session.objects.get(pk=session.pk)) if redact else None
        if masker:
            mask_reads(masker)
        session = Session.objects.get(pk=session.pk)
        masked = masker.count if masker else None
        for text in write(session, masked):
            file.write(text.encode())
    file.seek(0)
    stem = re.sub(r"[^A-Za-z0-9_-]+", "-", f"{session.source}-{session.key}")[:80]
    return Export(file, stem + FORMATS[format].suffix, masked)
