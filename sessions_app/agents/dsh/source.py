"""Where DSH keeps logs, and which session a file or an export holds."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, ClassVar

from sessions_app.agents.base import (
    ZIP_MAGIC,
    Label,
    Log,
    Probe,
    Source,
    UnreadableError,
    first_records,
    folder_from,
    read_inside,
)
from sessions_app.agents.dsh.events import group_of
from sessions_app.agents.dsh.reader import DshReader
from sessions_app.lib.json_values import as_int, as_list, as_text, as_time, dig
from sessions_app.lib.limits import MAX_SIDE_FILE, MAX_ZIP_MEMBERS, OverLimitError, check_expansion
from sessions_app.transcript import Json

LOG_NAME = re.compile(r"session(?:\.v([1-9][0-9]{0,5}))?\.jsonl(?:\.zstd)?")
EXPORTED = re.compile(rf"(?:.*/)?{LOG_NAME.pattern}")
ATTACHMENT = re.compile(r"sha256:([0-9a-f]{64})")
ENCRYPTED = 1  # among the flags of a ZIP member


@dataclass(frozen=True)
class FileLog(Log):
    def side_file(self, name: str) -> bytes | None:
        if not (match := ATTACHMENT.fullmatch(name)):
            return None
        digest = match[1]
        # <home>/sessions/<project>/<id>/<log>, or an unpacked export, whose file names lose the colon on Windows.
        for folder in self.path.parents[:4]:
            names = [Path("attachments/v1/objects", digest[:2], digest), *folder.glob(f"media/sha256?{digest}.*")]
            for candidate in names:
                if (data := read_inside(folder, candidate)) is not None:
                    return data
        return None


@dataclass(frozen=True)
class ExportedLog(Log):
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
    version = 3
    patterns = ("*.jsonl", "*.zstd", "session*.json", "*.zip")
    reader = DshReader

    def folders(self) -> list[Path]:
        usual = folder_from("DSH_HOME", Path.home() / ".dsh") / "sessions"
        return list({usual: None, folder_from("DSH_SESSION_ROOT", usual): None})

    def logs(self, probe: Probe) -> Iterable[Log] | None:
        if probe.start.startswith(ZIP_MAGIC):
            return list(_exported(probe.path)) or None
        if identity := _identify(probe.records):
            return [FileLog(probe.path, *identity)]
        if not (named := LOG_NAME.fullmatch(probe.path.name)):
            return None
        # A damaged header costs only itself, since the folder is named after the session.
        if any("seq" in record and "data" in record for record in probe.records):
            return [FileLog(probe.path, probe.path.parent.name, int(named[1] or 0))]
        if not probe.records and not probe.unfinished:
            raise UnreadableError(probe.why_not_json())
        return None

    def label(self, record: Json) -> Label:
        type = as_text(record.get("type"))
        time = record.get("time", record.get("time0", record.get("createdAt")))
        packed = as_list(dig(record, "data", "texts") or dig(record, "data", "args")) if "seq0" in record else ()
        seq = as_int(record.get("seq", record.get("seq0")))
        return Label(type, group_of(type), as_time(time), seq, len(packed) or 1)


def _identify(records: list[Json]) -> tuple[str, int] | None:
    header = records[0] if records else {}
    if header.get("type") == "session" and "createdAt" in header and (key := as_text(header.get("id"))):
        return key, as_int(header.get("version")) or 0
    return None


def _check_contents(members: list[zipfile.ZipInfo], size: int) -> None:
    """The sizes that a ZIP declares can be trusted, since reading a member stops there."""
    if len(members) > MAX_ZIP_MEMBERS:
        raise OverLimitError(f"the ZIP holds more than the limit of {MAX_ZIP_MEMBERS:,} files")
    check_expansion(size, sum(member.file_size for member in members))
    if any(member.flag_bits & ENCRYPTED for member in members):
        raise UnreadableError("the ZIP has a password; unpack it first")
    # zipfile unpacks the other methods without a bound on memory.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise UnreadableError("the ZIP uses another compression than deflate; unpack it first")


def _exported(path: Path) -> Iterator[Log]:
    try:
        with zipfile.ZipFile(path) as export:
            if members := list(filter(EXPORTED.fullmatch, export.namelist())):
                _check_contents(export.infolist(), path.stat().st_size)
            for member in members:
                with export.open(member) as file:
                    identity = _identify(first_records(io.BytesIO(file.read(1 << 18))))
                if identity:
                    yield ExportedLog(path, *identity, member=member)
    except zipfile.BadZipFile as error:
        if path.name.startswith("dsh-session"):
            raise UnreadableError(f"the ZIP is damaged or incomplete: {error}") from error
