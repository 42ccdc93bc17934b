"""Parse the apply_patch format, in which several agents let the model write its edits."""

import ntpath
import posixpath
import re

from sessions_app.lib.file_identity import is_windows
from sessions_app.recorder.diffs import Change
from sessions_app.transcript import Operation

FILE_HEADER = re.compile(r"^\*\*\* ?(Add|Update|Delete) File: *(.+)(?:\n\*\*\* Move to: (.+))?\n?", re.MULTILINE)


def parse_patch(patch: str, folder: str = "") -> list[Change]:
    """Return the file changes that a patch asks for. `folder` is the call's own working folder, if it has one."""
    text = patch.replace("\r\n", "\n").partition("\n*** End Patch")[0]
    _, *parts = FILE_HEADER.split(text)  # four parts for each file
    changes = []
    for verb, name, new_name, body in zip(parts[::4], parts[1::4], parts[2::4], parts[3::4], strict=True):
        path = join_path(folder, name.strip())
        new_path = join_path(folder, new_name.strip()) if new_name else path
        if verb == "Delete":
            changes.append(Change(path, _hunks(body), Operation.DELETE))
        elif new_path != path:
            changes.append(Change(new_path, _hunks(body), Operation.RENAME, path))
        else:
            changes.append(Change(path, _hunks(body)))
    return changes


def join_path(folder: str, path: str) -> str:
    """Join a folder and a path by the rules of the system that wrote the log."""
    if not folder or not path or is_windows(path):
        return path or folder
    rules = ntpath if is_windows(folder) else posixpath
    return str(rules.normpath(rules.join(folder, path)))


def _hunks(body: str) -> str:
    """Return one file's part of a patch as diff hunks, which start with `@@`."""
    lines = "\n".join(line for line in body.split("\n") if not line.startswith("*** ")).rstrip("\n")
    return lines if lines.startswith("@@") else f"@@\n{lines}".rstrip("\n")
