"""Find a session's working directory. The log itself holds only a hash of it."""

import hashlib
import re
from pathlib import Path

from sessions_app.agents.base import read_file_inside
from sessions_app.lib.json_values import as_object, as_text, dig, parse_or_none

ABSOLUTE_PATH = re.compile(r"(?:^|(?<=[ @]))(?:/|[A-Za-z]:\\)[^\n]{0,400}", re.MULTILINE)
DRIVE = re.compile(r"[a-z]:[\\/]")
END_OF_NAME = re.compile(r"(?=[/\\\s])|\Z")
MAX_PATHS_TRIED = 8


def project_folder(log: Path) -> Path | None:
    """Return the folder that contains `chats`. A subagent's log is one level deeper than the others."""
    return next((folder.parent for folder in log.parents[:2] if folder.name == "chats"), None)


def read_cwd(project: Path) -> str:
    """Return the working directory from the project's marker file or from projects.json, or an empty string."""
    if marker := read_file_inside(project, ".project_root"):
        return as_text(marker.decode("utf-8-sig", "replace")).strip()
    folder_by_cwd = dig(parse_or_none(read_file_inside(project.parent.parent, "projects.json") or b""), "projects")
    for cwd, folder_name in as_object(folder_by_cwd).items():
        if project.name in (folder_name, _hash(cwd)):  # old releases name the folder by the hash
            return as_text(cwd)
    return ""


def guess_cwd(text: str, project_hash: str) -> str:
    """Return the folder that has the project's hash, by trying each prefix of the paths in the text."""
    for path in ABSOLUTE_PATH.findall(text)[:MAX_PATHS_TRIED]:
        for end in END_OF_NAME.finditer(path):
            folder = path[: end.start()]
            if _hash(folder) == project_hash:
                return str(folder)
    return ""


def restore_case(directory: str, text: str) -> str:
    """Return the directory as the text spells it, because on Windows Gemini CLI records it in lower case."""
    if not (directory.islower() and DRIVE.match(directory)):
        return directory
    found = re.search(re.escape(directory), text, re.IGNORECASE)
    return found[0] if found else directory


def _hash(path: str) -> str:
    return hashlib.sha256(path.encode()).hexdigest()
