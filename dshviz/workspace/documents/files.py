"""Read and write a Markdown file, and keep its encoding, byte order mark, line ends and permissions."""

import codecs
import errno
import os
import re
import shutil
import stat
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from django.utils.translation import gettext as _
from rapidfuzz.distance import Levenshtein

from dshviz.workspace.errors import (
    ChangedElsewhereError,
    ConflictError,
    ForbiddenError,
    NotFoundError,
    TooLargeError,
    UnreadableError,
)

MAX_CHARACTERS = 1_000_000
# No character takes more than four bytes, and neither does a byte order mark.
MAX_BYTES = 4 * (MAX_CHARACTERS + 1)
ENCODING_BY_BOM = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
LINE_END = re.compile(r"\r\n?|\n")


@dataclass(frozen=True)
class TextFile:
    """A file as it was read. `text` has LF line ends, and `original` has the file's own."""

    path: Path
    text: str
    original: str
    bom: bytes
    encoding: str


def read(path: Path) -> TextFile:
    content = _read_bytes(path)
    bom = next((bom for bom in ENCODING_BY_BOM if content.startswith(bom)), b"")
    encoding = ENCODING_BY_BOM.get(bom, "utf-8")
    try:
        original = content[len(bom) :].decode(encoding)
    except UnicodeDecodeError as error:
        message = _("%(name)s is not UTF-8 text, so it is left untouched. Save it as UTF-8 in another editor.")
        raise UnreadableError(message % {"name": path.name}) from error
    if "\0" in original:  # UTF-16 without a byte order mark looks like this too
        message = _("%(name)s has a NUL character on line %(line)s, or is not UTF-8 text. It is left untouched.")
        line = len(LINE_END.findall(original, 0, original.index("\0"))) + 1
        raise UnreadableError(message % {"name": path.name, "line": line})
    text = _with_lf(original)
    _check_length(len(text), MAX_CHARACTERS)
    return TextFile(path, text, original, bom, encoding)


def clean_text(text: str) -> str:
    """Return text that is about to be saved, in the form that reading it again will give."""
    text = _with_lf(text).lstrip("\ufeff")
    _check_length(len(text), MAX_CHARACTERS)
    if re.search("[\0\ud800-\udfff]", text):
        raise UnreadableError(_("The text has a NUL or a broken character, so it cannot be saved."))
    return text


def replace(file: TextFile, text: str) -> None:
    """Give a file new text in one step. Raise ConflictError if the file has changed since it was read."""
    content = file.bom + _with_line_ends_of(file, text).encode(file.encoding)
    with _explain_errors(file.path):
        # Renaming would replace a read-only file too.
        if not os.access(file.path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        handle, name = tempfile.mkstemp(dir=file.path.parent, prefix=".dshviz-", suffix=".partial")
        try:
            with os.fdopen(handle, "wb") as partial:
                partial.write(content)
                partial.flush()
                os.fsync(handle)
            _copy_permissions(file.path, name)
            # Writing takes time, so this last look comes as late as possible.
            if read(file.path) != file:
                raise ChangedElsewhereError
            Path(name).replace(file.path)
        finally:
            Path(name).unlink(missing_ok=True)


def create(path: Path, text: str) -> None:
    """Write a new file, and any folders above it. Raise ConflictError if the file exists."""
    with _explain_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("xb") as file:
                file.write(text.encode())
        except FileExistsError as error:
            raise ConflictError(_("%(name)s exists already. Choose another name.") % {"name": path.name}) from error


def _read_bytes(path: Path) -> bytes:
    with _explain_errors(path):
        status = path.stat()
        # Reading a named pipe would wait forever.
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError(_("%(name)s is not a file.") % {"name": path.name})
        _check_length(status.st_size, MAX_BYTES)
        return path.read_bytes()


def _check_length(length: int, limit: int) -> None:
    if length > limit:
        message = _("The document is too long. The limit is %(limit)s characters.")
        raise TooLargeError(message % {"limit": f"{MAX_CHARACTERS:,}"})


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _with_line_ends_of(file: TextFile, text: str) -> str:
    """Give each unchanged line the end that it had, and other lines the file's most common one."""
    old_ends = LINE_END.findall(file.original)
    counts = Counter(old_ends)
    usual_end = max(counts, key=counts.__getitem__, default="\n")
    if len(counts) <= 1:
        return text.replace("\n", usual_end)
    *lines, last_line = text.split("\n")
    ends = [usual_end] * len(lines)
    for block in Levenshtein.opcodes(file.text.split("\n")[:-1], lines).as_matching_blocks():
        ends[block.b : block.b + block.size] = old_ends[block.a : block.a + block.size]
    for number in range(1, len(lines)):
        # CR, an empty line and LF would be read as one line end.
        if ends[number - 1] == "\r" and not lines[number] and ends[number] == "\n":
            ends[number] = "\r"
    return "".join(line + end for line, end in zip(lines, ends, strict=True)) + last_line


def _copy_permissions(source: Path, target: str) -> None:
    if hasattr(os, "chown"):
        status = source.stat()
        with suppress(PermissionError):  # only root may give a file to another user
            os.chown(target, status.st_uid, status.st_gid)
    shutil.copymode(source, target)


@contextmanager
def _explain_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise NotFoundError(_("%(name)s was deleted or moved.") % {"name": path.name}) from error
    except OSError as error:
        message = _("%(name)s cannot be used: %(reason)s.") % {"name": path.name, "reason": error.strerror or error}
        raise ForbiddenError(message) from error
