"""The apply_patch format, in which several agents let the model write its edits."""

import re

from sessions_app.sources.diffs import Change

FILE = re.compile(r"^\*\*\* ?(?:Add|Update|Delete) File: *(.+)(?:\n\*\*\* Move to: (.+))?\n?", re.MULTILINE)


def changes_asked(patch: str) -> list[Change]:
    _, *parts = FILE.split(patch.partition("\n*** End Patch")[0])
    files = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    return [Change((moved_to or path).strip(), _hunks(body)) for path, moved_to, body in files]


def _hunks(body: str) -> str:
    lines = "\n".join(line for line in body.split("\n") if not line.startswith("*** ")).rstrip("\n")
    return lines if lines.startswith("@@") else f"@@\n{lines}".rstrip("\n")
