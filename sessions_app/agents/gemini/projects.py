"""A session's working directory, of which its log holds only a hash."""

import hashlib
import re
from pathlib import Path

from sessions_app.agents.base import read_inside
from sessions_app.lib.json_values import as_object, as_text, dig, parse_or_none

ABSOLUTE_PATH = re.compile(r"(?:^|(?<=[ @]))(?:/|[A-Za-z]:\\)[^\n]{0,400}", re.MULTILINE)
DRIVE = re.compile(r"[a-z]:[\\/]")
END_OF_NAME = re.compile(r"(?=[/\\\s])|\Z")
MOST_GUESSES = 8


def project_folder(log: Path) -> Path | None:
    """The folder that holds `chats`. A subagent's log lies one level deeper than the others."""
    return next((folder.parent for folder in log.parents[:2] if folder.name == "chats"), None)


def recorded_directory(project: Path) -> str:
    """From the marker in the project's folder, or the list of projects. Old folders are named by the hash."""
    if marker := read_inside(project, ".project_root"):
        return as_text(marker.decode("utf-8-sig", "replace")).strip()
    listed = dig(parse_or_none(read_inside(project.parent.parent, "projects.json") or b""), "projects")
    return next((as_text(path) for path, name in as_object(listed).items() if project.name in (name, _hash(path))), "")


def guessed_directory(text: str, project_hash: str) -> str:
    """The start of a path in the text that has the project's hash."""
    for path in ABSOLUTE_PATH.findall(text)[:MOST_GUESSES]:
        for end in END_OF_NAME.finditer(path):
            if _hash(folder := path[: end.start()]) == project_hash:
                return str(folder)
    return ""


def spelled_as_in(text: str, directory: str) -> str:
    """On Windows the directory is recorded in lower case. A path in the text may show its real letters."""
    if not (directory.islower() and DRIVE.match(directory)):
        return directory
    found = re.search(re.escape(directory), text, re.IGNORECASE)
    return found[0] if found else directory


def _hash(path: str) -> str:
    return hashlib.sha256(path.encode()).hexdigest()
