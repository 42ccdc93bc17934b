"""Find DSH's logs, and the sessions in a log file or an exported ZIP."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, ClassVar

from sessions_app.agents.base import (
    ZIP_MAGIC,
    LineLabel,
    Log,
    Match,
    Probe,
    Source,
    UnreadableError,
    first_records,
    folder_from_env,
    read_file_inside,
)
from sessions_app.agents.dsh.events import group_of
from sessions_app.agents.dsh.reader import DshReader
from sessions_app.lib.json_values import as_int, as_list, as_text, as_time, dig
from sessions_app.lib.limits import MAX_SIDE_FILE, MAX_ZIP_MEMBERS, OverLimitError, check_expansion
from sessions_app.transcript import Json

LOG_NAME = re.compile(r"session(?:\.v([1-9][0-9]{0,5}))?\.jsonl(?:\.zstd)?")
LOG_IN_ZIP = re.compile(rf"(?:.*/)?{LOG_NAME.pattern}")
ATTACHMENT = re.compile(r"sha256:([0-9a-f]{64})")
ENCRYPTED_FLAG = 1  # of a ZIP member


@dataclass(frozen=True)
class FileLog(Log):
    """A log in a file of its own. Its attachments are in a folder above it."""

    def side_file(self, name: str) -> bytes | None:
        match = ATTACHMENT.fullmatch(name)
        if not match:
            return None
        digest = match[1]
        # The log is <home>/sessions/<project>/<id>/<log>, or it is in an unpacked export. The `?` stands for a colon,
        # which Windows replaces in file names.
        for folder in self.path.parents[:4]:
            names = [Path("attachments/v1/objects", digest[:2], digest), *folder.glob(f"media/sha256?{digest}.*")]
            for candidate in names:
                data = read_file_inside(folder, candidate)
                if data is not None:
                    return data
        return None


@dataclass(frozen=True)
class ExportedLog(Log):
    """A log inside an exported ZIP."""

    resumable: ClassVar[bool] = False
    member: str = ""

    def open(self) -> IO[bytes]:
        with zipfile.ZipFile(self.path) as export:
            return export.open(self.member)

    def side_file(self, name: str) -> bytes | None:
        with zipfile.ZipFile(self.path) as export:
            for member in export.infolist():
                if name.removeprefix("sha256:") in member.filename and member.file_size <= MAX_SIDE_FILE:
                    with export.open(member) as file:
                        return file.read(member.file_size)
        return None


class Dsh(Source):
    name = "dsh"
    title = "DSH"
    patterns = ("*.jsonl", "*.zstd", "session*.json", "*.zip")
    reader = DshReader

    def folders(self) -> list[Path]:
        usual = folder_from_env("DSH_HOME", Path.home() / ".dsh") / "sessions"
        return list({usual: None, folder_from_env("DSH_SESSION_ROOT", usual): None})

    def match(self, probe: Probe) -> Match:
        if probe.start.startswith(ZIP_MAGIC) or _key_and_version(probe.records):
            return Match.HEADER
        if not LOG_NAME.fullmatch(probe.path.name):
            return Match.NONE
        return Match.NAME_AND_RECORDS if _has_dsh_records(probe) else Match.NAME

    def logs(self, probe: Probe) -> Iterable[Log] | None:
        if probe.start.startswith(ZIP_MAGIC):
            return list(_logs_in_zip(probe.path)) or None
        if identity := _key_and_version(probe.records):
            return [FileLog(probe.path, *identity)]
        name = LOG_NAME.fullmatch(probe.path.name)
        if not name:
            return None
        # The folder is named after the session, so a log with a damaged header can still be read.
        if _has_dsh_records(probe):
            return [FileLog(probe.path, probe.path.parent.name, int(name[1] or 0))]
        if not probe.records and not probe.unfinished:
            raise UnreadableError(probe.why_not_json())
        return None

    def label(self, record: Json) -> LineLabel:
        type = as_text(record.get("type"))
        time = record.get("time", record.get("time0", record.get("createdAt")))
        packed = as_list(dig(record, "data", "texts") or dig(record, "data", "args")) if "seq0" in record else ()
        seq = as_int(record.get("seq", record.get("seq0")))
        return LineLabel(type, group_of(type), as_time(time), seq, len(packed) or 1)


def _has_dsh_records(probe: Probe) -> bool:
    return any("seq" in record and "data" in record for record in probe.records)


def _key_and_version(records: list[Json]) -> tuple[str, int] | None:
    """Return the session's id and format version, or None if the first record is not a DSH header."""
    header = records[0] if records else {}
    key = as_text(header.get("id"))
    if key and header.get("type") == "session" and "createdAt" in header:
        return key, as_int(header.get("version")) or 0
    return None


def _check_zip(members: list[zipfile.ZipInfo], size: int) -> None:
    """Raise an error if a ZIP is too large, is encrypted or cannot be unpacked safely.

    The sizes that a ZIP declares can be trusted, because reading a member stops at its declared size.
    """
    if len(members) > MAX_ZIP_MEMBERS:
        raise OverLimitError(f"the ZIP holds more than the limit of {MAX_ZIP_MEMBERS:,} files")
    check_expansion(size, sum(member.file_size for member in members))
    if any(member.flag_bits & ENCRYPTED_FLAG for member in members):
        raise UnreadableError("the ZIP has a password; unpack it first")
    # zipfile unpacks the other methods without a bound on memory.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise UnreadableError("the ZIP uses another compression than deflate; unpack it first")


def _logs_in_zip(path: Path) -> Iterator[Log]:
    """Yield the DSH logs in a ZIP. A damaged ZIP is an error only if it is named like a DSH export."""
    try:
        with zipfile.ZipFile(path) as export:
            if members := list(filter(LOG_IN_ZIP.fullmatch, export.namelist())):
                _check_zip(export.infolist(), path.stat().st_size)
            for member in members:
                with export.open(member) as file:
                    identity = _key_and_version(first_records(io.BytesIO(file.read(1 << 18))))
                if identity:
                    yield ExportedLog(path, *identity, member=member)
    except zipfile.BadZipFile as error:
        if path.name.startswith("dsh-session"):
            raise UnreadableError(f"the ZIP is damaged or incomplete: {error}") from error
