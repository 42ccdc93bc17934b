"""Read sessions from JSON files: an export, or the `storage` folder of releases before 1.2.

That folder has `session/PROJECT/SESSION.json`, `message/SESSION/MESSAGE.json` and `part/MESSAGE/PART.json`.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, ClassVar

from sessions_app.agents.base import Log, UnreadableError, json_lines, read_object_inside
from sessions_app.agents.opencode.lines import Message, session_lines
from sessions_app.lib.json_values import as_object, as_objects, parse_or_none
from sessions_app.lib.saved_files import plain_path, read_document
from sessions_app.transcript import Json

# The database is preferred to both, since it takes over the old files and leaves them in place.
STORAGE_GENERATION = 0
EXPORT_GENERATION = 1
PLAIN_ID = re.compile(r"[\w-]+", re.ASCII)  # only such an id may be used in a path
MESSAGES_IN_STAMP = 2


@dataclass(frozen=True)
class ExportLog(Log):
    resumable: ClassVar[bool] = False

    def open(self) -> IO[bytes]:
        export = read_object(self.path)
        messages = [
            Message(as_object(message.get("info")), as_objects(message.get("parts")))
            for message in as_objects(export.get("messages"))
        ]
        return json_lines(session_lines(as_object(export.get("info")), messages))


@dataclass(frozen=True)
class StorageLog(Log):
    """A session whose `path` is its small file in `storage/session`."""

    resumable: ClassVar[bool] = False

    def open(self) -> IO[bytes]:
        storage = storage_folder(self.path)
        messages = []
        for file in _list_files(storage / "message", self.key):
            parts = [_read_record(part) for part in _list_files(storage / "part", plain_path(file).stem)]
            messages.append(Message(_read_record(file), parts))
        return json_lines(session_lines(read_object(self.path), messages))


def read_object(path: Path) -> Json:
    """Return the JSON object in a file. Some releases print a line of text before an export."""
    content = read_document(path)
    document = parse_or_none(content[content.find(b"{") :])
    if not isinstance(document, dict):
        raise UnreadableError("its JSON is damaged or incomplete")
    return document


def storage_folder(session_file: Path) -> Path:
    return session_file.parent.parent.parent


def storage_stamp(session_file: Path) -> str:
    """Return a value that changes with a session's messages. Only the latest ones change, so only those are checked."""
    storage = storage_folder(session_file)
    messages = _list_files(storage / "message", session_file.stem)
    latest = messages[-MESSAGES_IN_STAMP:]
    parts = [part for message in latest for part in _list_files(storage / "part", message.stem)]
    stamps = [str(len(messages))]
    for file in latest + parts:
        with suppress(OSError):
            stat = file.stat()
            stamps.append(f"{stat.st_mtime_ns}:{stat.st_size}")
    return " ".join(stamps)


def _list_files(parent: Path, owner_id: str) -> list[Path]:
    """Return the files of a session's messages or of a message's parts, in the order of their ids."""
    if not PLAIN_ID.fullmatch(owner_id):
        return []
    try:
        files = [file for file in (parent / owner_id).iterdir() if plain_path(file).suffix == ".json"]
    except (FileNotFoundError, NotADirectoryError):
        return []
    return sorted(files, key=lambda file: file.name)


def _read_record(file: Path) -> Json:
    """Return a message or a part, or {} if its file is damaged or is just being written."""
    return read_object_inside(file.parent, plain_path(file).name)
