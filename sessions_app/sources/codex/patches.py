"""File changes, from the patch that the model wrote or from Codex's account of applying it."""

import re
from typing import Any

from sessions_app.sources.diffs import Change, replacement, unified
from sessions_app.sources.values import as_object, as_text

FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)(?:\n\*\*\* Move to: (.+))?\n?", re.MULTILINE)


def changes_asked(patch: str) -> list[Change]:
    _, *parts = FILE.split(patch.partition("\n*** End Patch")[0])
    changes = []
    for path, moved_to, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        hunks = body.replace("*** End of File", "").rstrip("\n")
        changes.append(Change((moved_to or path).strip(), hunks if hunks.startswith("@@") else f"@@\n{hunks}".strip()))
    return changes


def changes_made(changes: Any) -> list[Change]:
    return [_change(path, as_object(change)) for path, change in as_object(changes).items()]


def _change(path: str, change: dict[str, Any]) -> Change:
    content = as_text(change.get("content"))
    if change.get("type") == "add":
        return replacement(path, "", content)
    if change.get("type") == "delete":
        return replacement(path, content, "")
    return unified(as_text(change.get("move_path")) or path, as_text(change.get("unified_diff")))
