"""The apply_patch format, in which several agents let the model write its edits."""

import ntpath
import posixpath
import re

from sessions_app.recorder.diffs import Change
from sessions_app.transcript import Operation

FILE = re.compile(r"^\*\*\* ?(Add|Update|Delete) File: *(.+)(?:\n\*\*\* Move to: (.+))?\n?", re.MULTILINE)
WINDOWS_PATH = re.compile(r"[A-Za-z]:[/\\]|\\\\")


def changes_asked(patch: str, folder: str = "") -> list[Change]:
    """`folder` is the call's own working folder, where it has one."""
    _, *parts = FILE.split(patch.replace("\r\n", "\n").partition("\n*** End Patch")[0])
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
    """By the rules of the machine that wrote the log, which need not be this one."""
    if not folder or not path or WINDOWS_PATH.match(path):
        return path or folder
    rules = ntpath if WINDOWS_PATH.match(folder) else posixpath
    return str(rules.normpath(rules.join(folder, path)))


def _hunks(body: str) -> str:
    lines = "\n".join(line for line in body.split("\n") if not line.startswith("*** ")).rstrip("\n")
    return lines if lines.startswith("@@") else f"@@\n{lines}".rstrip("\n")
